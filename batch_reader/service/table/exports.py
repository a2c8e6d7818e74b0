"""All that a query matches, a page at a time. A slow consumer holds no connection between pages."""

import operator
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from typing import Any, Protocol, TypeVar

from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import Column, sources_of
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.db.stored_item import PUBLIC_FIELDS
from batch_reader.service.language.query import Query
from batch_reader.service.table.matching import Matcher, Supplies
from batch_reader.service.table.notes import COUNTED
from batch_reader.service.table.page import PageRequest, Table, page_of
from batch_reader.service.table.selection import Selection, selection_of
from batch_reader.service.table.spool import Spool
from batch_reader.service.table.tally import Tally, tally_of
from batches.expressions import ByteLength

# A page ends at whichever comes first, so memory is flat with the longest reports too.
MAX_PAGE_ITEMS = 500
MAX_PAGE_BYTES = 2 * 2**20
STEP_SECONDS = 1  # Of scanning, after which an export queues again behind whoever waits.

_ITEMS_BESIDE_BASELINE_REPORTS = 20  # Their sizes are not measured beforehand.

_T = TypeVar("_T")


class BatchRead(Protocol):
    def __call__(self, read: Callable[[Snapshot], _T], /) -> _T:
        """Run `read` as one call."""


@dataclass
class Exporter:
    """Scans without the scan's bound: it goes on in as many calls as it takes."""

    query: Query
    read_batch: BatchRead
    on_progress: Callable[[int], None] = lambda position: None
    supplies: Supplies = field(default_factory=Supplies)

    def export(self, scan: Callable[[], Tally] | None = None) -> "Export":
        """`scan` stands in for the query's own, and must use `scanning` for its last."""
        batch, stamp = self.matching(lambda matcher: (matcher.snapshot.batch, _stamp(matcher)))
        tally = scan() if scan else tally_of(self.query, self.supplies, self.scanning)
        selection = self.matching(lambda matcher: selection_of(matcher, tally))
        return Export(self, batch, selection, stamp)

    def check(self, tally: Tally) -> None:
        """Raises the refusals that a part of the query's scan already shows."""
        self.read_batch(lambda it: selection_of(Matcher(it, tally.query, self.supplies), tally))

    def matching(self, read: Callable[[Matcher], _T]) -> _T:
        return self.read_batch(lambda snapshot: read(Matcher(snapshot, self.query, self.supplies)))

    @cached_property
    def spool(self) -> Spool:
        """The scan parses each report for its notes, so the pages need not parse it again."""
        parsed = [column for column in self.query.shown if column.depends_on(built_in.PARSED)]
        return Spool([] if self.query.is_grouped else parsed)

    def scanning(self, query: Query, supplies: Supplies) -> Tally:
        def step(after: int, snapshot: Snapshot) -> Tally:
            snapshot.scan.pause_at = time.monotonic() + STEP_SECONDS
            spool = self.spool if query.shown else None
            return Tally(query, COUNTED).scan(Matcher(snapshot, query, supplies), after, spool)

        tally = self.read_batch(partial(step, -1))
        while tally.scanned_to is not None:
            self.on_progress(tally.scanned_to)
            tally.merge(self.read_batch(partial(step, tally.scanned_to)))
        return tally


@dataclass(frozen=True)
class Export:
    _exporter: Exporter
    batch: BatchInfo
    selection: Selection
    _stamp: object

    @property
    def query(self) -> Query:
        return self._exporter.query

    @property
    def row_count(self) -> int:
        return len(self.selection.groups if self.query.is_grouped else self.selection.positions)

    def page(self, request: PageRequest) -> Table:
        return self._exporter.matching(lambda matcher: page_of(matcher, self.selection, request))

    def keep_first(self, rows: int) -> None:
        del self.selection.positions[rows:], self.selection.groups[rows:]

    def row_pages(self) -> Iterator[list[list[Any]]]:
        """The table's rows, uncut, with times as times. At least one page."""
        if self.query.is_grouped:
            yield self.selection.groups
            return
        spooled = () if self.selection.notes.unfinished else self._exporter.spool.columns
        fetched = [column for column in self.query.shown if column not in spooled]
        for positions in self._pages(fetched):
            yield self._exporter.matching(partial(self._rows, positions))

    def record_pages(self) -> Iterator[list[dict[str, Any]]]:
        """Whole items. At least one page."""
        for positions in self._pages([built_in.REPORT, built_in.ERROR]):
            yield self._exporter.matching(partial(self._records, positions))

    def _pages(self, fetched: Sequence[Column]) -> Iterator[list[int]]:
        positions, step = self.selection.positions, MAX_PAGE_ITEMS
        if any(column.joined and column.reads_reports for column in fetched):
            step = _ITEMS_BESIDE_BASELINE_REPORTS
        texts = tuple({text for source in sources_of(fetched) for text in source.texts})
        for start in range(0, len(positions) or 1, step):
            block = positions[start : start + step].tolist()
            sizes = self._exporter.matching(partial(_sizes, block, texts)) if texts else {}
            page, page_bytes = list[int](), 0
            for position in block:
                if page_bytes >= MAX_PAGE_BYTES:
                    yield page
                    page, page_bytes = [], 0
                page.append(position)
                page_bytes += sizes.get(position, 0) + self._exporter.spool.size_of(position)
            yield page

    def _may_have_changed(self, matcher: Matcher) -> bool:
        return bool(self.selection.notes.unfinished) or _stamp(matcher) != self._stamp

    def _rows(self, positions: Sequence[int], matcher: Matcher) -> list[list[Any]]:
        shown, spool = self.query.shown, self._exporter.spool
        changed = self._may_have_changed(matcher)
        fetched = [column for column in shown if changed or column not in spool.columns]
        rows: dict[int, list[Any]] = {}
        for chunk in matcher.at(positions, fetched, recheck=changed):
            if not changed:
                spool.restore(chunk)
            values = (column.values(chunk) for column in shown)
            rows |= {at: row for at, *row in zip(chunk.positions, *values, strict=True)}
        return [rows[position] for position in positions if position in rows]

    def _records(self, positions: Sequence[int], matcher: Matcher) -> list[dict[str, Any]]:
        matching = positions
        if self.query.conditions and self._may_have_changed(matcher):
            matching = [at for it in matcher.at(positions, (), recheck=True) for at in it.positions]
        records = matcher.snapshot.items_at(matching).values(*PUBLIC_FIELDS)
        found = {record["position"]: record for record in records}
        return [found[position] for position in positions if position in found]


def _stamp(matcher: Matcher) -> object:
    return matcher.snapshot.stamp, matcher.baseline and matcher.baseline.stamp


def _sizes(positions: Sequence[int], texts: tuple[str, ...], matcher: Matcher) -> dict[int, int]:
    size = reduce(operator.add, map(ByteLength, texts))
    return dict(matcher.snapshot.items_at(positions).values_list("position", size))
