"""All that a query matches, a page at a time. A slow consumer holds no connection between pages."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Protocol, TypeVar

from batch_reader.service.columns.built_in import sources_of
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.db.stored_item import PUBLIC_FIELDS
from batch_reader.service.language.query import Query
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.page import cell, rows_at
from batch_reader.service.table.selection import Selection, Tally
from batches.expressions import ByteLength

# A page ends at whichever comes first, so memory is flat with the longest reports too.
MAX_PAGE_ITEMS = 500
MAX_PAGE_BYTES = 2 * 2**20

_T = TypeVar("_T")
_ITEMS_BESIDE_BASELINE_REPORTS = 20  # Their sizes are not measured beforehand.


class BatchRead(Protocol):
    def __call__(self, read: Callable[[Snapshot], _T], /) -> _T:
        """Run `read` as one call."""


@dataclass
class Export:
    """Not bounded by the scan's limit: it goes on in as many calls as it takes."""

    query: Query
    read_batch: BatchRead
    on_progress: Callable[[int], None] = lambda position: None

    def __post_init__(self) -> None:
        self._stamp = self.find(_stamp)
        tally = self.find(self._scan_after(-1))
        while tally.scanned_to is not None:
            self.on_progress(tally.scanned_to)
            tally.merge(self.find(self._scan_after(tally.scanned_to)))
        self.selection: Selection = self.find(tally.selection)

    def find(self, read: Callable[[Matcher], _T]) -> _T:
        return self.read_batch(lambda snapshot: read(Matcher(snapshot, self.query)))

    def keep_first(self, rows: int) -> None:
        del self.selection.positions[rows:], self.selection.groups[rows:]

    def row_pages(self) -> Iterator[list[list[Any]]]:
        """The table's rows, uncut. At least one page."""
        if self.query.is_grouped:
            yield [list(map(cell, row)) for row in self.selection.groups]
            return
        texts = {text for source in sources_of(self.query.shown) for text in source.texts}
        for positions in self._pages(tuple(texts)):
            yield self.find(partial(self._rows, positions))

    def record_pages(self) -> Iterator[list[dict[str, Any]]]:
        """Whole items. At least one page."""
        for positions in self._pages(("result", "error")):
            yield self.find(partial(self._records, positions))

    def _scan_after(self, position: int) -> Callable[[Matcher], Tally]:
        return lambda matcher: Tally(self.query).scan(matcher, position)

    def _pages(self, texts: tuple[str, ...]) -> Iterator[list[int]]:
        positions, step = self.selection.positions, MAX_PAGE_ITEMS
        if self.query.baseline_batch_id and any(it.reads_reports for it in self.query.shown):
            step = _ITEMS_BESIDE_BASELINE_REPORTS
        for start in range(0, len(positions) or 1, step):
            block = positions[start : start + step].tolist()
            sizes = self.find(partial(_sizes, block, texts)) if texts else {}
            page, page_bytes = list[int](), 0
            for position in block:
                if page_bytes >= MAX_PAGE_BYTES:
                    yield page
                    page, page_bytes = [], 0
                page.append(position)
                page_bytes += sizes.get(position, 0)
            yield page

    def _may_have_changed(self, matcher: Matcher) -> bool:
        return bool(self.selection.notes.unfinished) or _stamp(matcher) != self._stamp

    def _rows(self, positions: Sequence[int], matcher: Matcher) -> list[list[Any]]:
        recheck = self._may_have_changed(matcher)
        return list(rows_at(matcher, positions, self.query.shown, recheck=recheck).values())

    def _records(self, positions: Sequence[int], matcher: Matcher) -> list[dict[str, Any]]:
        if self.query.conditions and self._may_have_changed(matcher):
            positions = list(rows_at(matcher, positions, (), recheck=True))
        records = matcher.snapshot.items_at(positions).values(*PUBLIC_FIELDS)
        found = {record["position"]: record for record in records}
        return [found[position] for position in positions if position in found]


def _stamp(matcher: Matcher) -> object:
    return matcher.snapshot.stamp, matcher.baseline and matcher.baseline.stamp


def _sizes(positions: Sequence[int], texts: tuple[str, ...], matcher: Matcher) -> dict[int, int]:
    size = reduce(operator.add, map(ByteLength, texts))
    return dict(matcher.snapshot.items_at(positions).values_list("position", size))
