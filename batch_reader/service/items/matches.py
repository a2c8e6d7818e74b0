"""The matches past a cursor, some at a time, for a listing or a search."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from batch_reader.service import arguments
from batch_reader.service.db.snapshot import Snapshot, snapshot_of
from batch_reader.service.db.visible import Visible
from batch_reader.service.errors import NotFound
from batch_reader.service.query import built_in
from batch_reader.service.query.query import Query
from batch_reader.service.table.counting_notes import notes_on
from batch_reader.service.table.run import load, run
from batch_reader.service.values.bounds import ORDERINGS
from batch_reader.service.values.stored import Numbers, Times
from batches.statuses import ItemStatus

_FIRST_ITEMS = 64  # A page may need no more.
_MOST_ITEMS = 2_000
_MOST_REPORTS = 500


@dataclass
class Matches:
    snapshot: Snapshot
    query: Query
    after: int
    stopped_at: int | None = None  # The last position looked at, if the scan's bound ended it.

    def __iter__(self) -> Iterator[Sequence[int]]:
        snapshot, query, after = self.snapshot, self.query, self.after
        if self._needs_the_whole_batch:
            positions = run(query, load(snapshot, query)).positions
            for start in range(bisect_right(positions, after), len(positions), _MOST_REPORTS):
                yield positions[start : start + _MOST_REPORTS]
            return
        reads_reports = any(column.reads_reports for column in query.counted)
        count, items = _FIRST_ITEMS, self._narrowed()
        while True:
            snapshot.scan.wait_if_overdue()
            batch = load(snapshot, query, only=items.filter(position__gt=after)[:count])
            yield run(query, batch).positions
            if len(batch.store) < count:
                return
            after = batch.store.positions[-1]
            count = min(4 * count, _MOST_REPORTS if reads_reports else _MOST_ITEMS)
            if snapshot.scan.is_spent:
                self.stopped_at = after
                return

    def hint(self) -> str | None:
        """A list has no notes. But where its conditions leave nothing, they may be mistyped."""
        if self.after >= 0 or self.stopped_at is not None or "where" not in self.query.given:
            return None
        return notes_on(run(self.query, load(self.snapshot, self.query))).hint

    @property
    def _needs_the_whole_batch(self) -> bool:
        """Only all the items decide a field, form a cause, or show that a phrase is two."""
        for comparison in self.query.comparisons:
            sources = [column.built_in for column in comparison.columns]
            is_decided = comparison.operator.test in ORDERINGS and not all(
                source and isinstance(source.kind, Numbers | Times) for source in sources
            )
            if comparison.doubts or is_decided or None in sources or built_in.GROUP in sources:
                return True
        return False

    def _narrowed(self) -> QuerySet[Any]:
        """SQL only narrows, by the status that it has an index for."""
        status = self.query.given.get(arguments.STATUS.name)
        items = self.snapshot.items
        return items.filter(status=status) if status in list(ItemStatus) else items


@contextmanager
def matches_of(visible: Visible, batch_id: str, query: Query, after: int) -> Iterator[Matches]:
    """A cursor past the host's highest position passes only if an item stands there."""
    with (
        arguments.AFTER_POSITION.refused_if_not_found(after),
        snapshot_of(visible, batch_id) as snapshot,
    ):
        if after > arguments.MAX_POSITION and not snapshot.items_at([after]).exists():
            raise NotFound
        yield Matches(snapshot, query, after)
