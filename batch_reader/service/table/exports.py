"""All that a query matches, a page at a time. A slow consumer holds no connection between pages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, Protocol, TypeVar

from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.calls import patient
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.db.stored_item import exported_records, exported_sizes
from batch_reader.service.query.query import Query
from batch_reader.service.table.counting_notes import notes_on
from batch_reader.service.table.lines import Line, lines_of
from batch_reader.service.table.notes import Notes
from batch_reader.service.table.page import PageRequest, Table, page_of, shown_lines
from batch_reader.service.table.replies import Replies
from batch_reader.service.table.run import Result, load, run

# A page ends at whichever comes first, so memory is flat with the longest reports too.
MAX_PAGE_ITEMS = 500
MAX_PAGE_BYTES = 2 * 2**20

_T = TypeVar("_T")


class BatchRead(Protocol):
    def __call__(self, read: Callable[[Snapshot], _T], /) -> _T:
        """Run `read` as one call."""


@dataclass
class Export:
    read_batch: BatchRead
    result: Result
    notes: Notes
    replies: Replies | None = None
    rows_left_out: int = 0

    @classmethod
    def of(cls, read_batch: BatchRead, query: Query, replies: Replies | None = None) -> "Export":
        def export(snapshot: Snapshot) -> Export:
            result = run(query, load(snapshot, query, replies), replies)
            return cls(read_batch, result, notes_on(result, replies), replies)

        return read_batch(export)

    @property
    def batch(self) -> BatchInfo:
        return self.result.batch.store.snapshot.batch

    @property
    def query(self) -> Query:
        return self.result.query

    @property
    def row_count(self) -> int:
        return self.result.row_count

    def page(self, request: PageRequest) -> Table:
        return self.read_batch(
            lambda snapshot: page_of(snapshot, self.result, self.notes, request, self.replies)
        )

    def keep_first(self, count: int) -> None:
        result, self.rows_left_out = self.result, max(self.row_count - count, 0)
        self.result = replace(result, rows=result.rows[:count], groups=result.groups[:count])

    def row_pages(self) -> Iterator[list[list[Any]]]:
        """The table's rows, uncut, with times as times. At least one page."""
        return self._pages(_Pager.groups if self.query.is_grouped else _Pager.rows)

    def record_pages(self) -> Iterator[list[dict[str, Any]]]:
        """Whole items. At least one page."""
        return self._pages(_Pager.records)

    def _pages(self, read: "Callable[[_Pager, Snapshot], list[_T]]") -> Iterator[list[_T]]:
        pager = _Pager(self.result, self.replies)
        while True:
            with patient():
                page = self.read_batch(partial(read, pager))
            yield page
            if pager.done >= pager.result.row_count:
                return


@dataclass
class _Pager:
    """Each of its reads can be repeated: it moves on only once it has the page."""

    result: Result
    replies: Replies | None
    done: int = 0

    def groups(self, snapshot: Snapshot) -> list[list[Any]]:
        lines = shown_lines(snapshot, self.result, self.done, self.done + MAX_PAGE_ITEMS)
        page = [line.values for line in _a_page(lines)]
        self.done += len(page)
        return page

    def rows(self, snapshot: Snapshot) -> list[list[Any]]:
        lines = list(
            _a_page(shown_lines(snapshot, self.result, self.done, self.done + MAX_PAGE_ITEMS))
        )
        if any(line.is_stale for line in lines):
            self._catch_up(snapshot)
            return self.rows(snapshot)
        self.done += len(lines)
        return [line.values for line in lines]

    def records(self, snapshot: Snapshot) -> list[dict[str, Any]]:
        rows = self.result.rows[self.done : self.done + MAX_PAGE_ITEMS]
        positions = [self.result.batch.store.positions[row] for row in rows]
        sizes = exported_sizes(snapshot.items_at(positions))
        before = accumulate((sizes.get(position, 0) for position in positions), initial=0)
        positions = [
            at for at, size in zip(positions, before, strict=False) if size < MAX_PAGE_BYTES
        ]
        lines = lines_of(snapshot, self.result, (), rows[: len(positions)])
        if self.result.query.conditions and any(line.is_stale for line in lines):
            self._catch_up(snapshot)
            return self.records(snapshot)
        records = exported_records(snapshot.items_at(positions))
        found = {record["position"]: record for record in records}
        self.done += len(positions)
        return [found[position] for position in positions if position in found]

    def _catch_up(self, snapshot: Snapshot) -> None:
        """An item has changed. The rest keep their order, if they still match."""
        query = replace(self.result.query, sample=0, sort=None)
        now = run(query, load(snapshot, query, self.replies), self.replies)
        matches, rest = set(now.rows), self.result.positions[self.done :]
        rows = [row for row in now.batch.store.rows_at(rest) if row in matches]
        self.result, self.done = replace(now, rows=rows), 0


def _a_page(lines: Iterator[Line]) -> Iterator[Line]:
    chars = 0
    for line in lines:
        yield line
        chars += sum(len(value) for value in line.values if isinstance(value, str))
        if chars >= MAX_PAGE_BYTES:
            return
