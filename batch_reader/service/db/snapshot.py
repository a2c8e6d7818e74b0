"""One read of one batch: its row, its items and a scan, all in one snapshot."""

import pickle
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from django.db.models import QuerySet

from batch_reader.service.arguments import MAX_STORED_INTEGER
from batch_reader.service.db.batch_info import BatchInfo, get_batch
from batch_reader.service.db.memory import Memory
from batch_reader.service.db.scan import LIGHT_ROWS, Scan
from batch_reader.service.db.visible import Visible
from batches.statuses import ACTIVE_ITEM, ENDED_ITEM

if TYPE_CHECKING:
    from batches.models import BatchItem

_T = TypeVar("_T")

# Pickled, which gives each entry an exact size and each caller a copy of its own.
answers = Memory[bytes]()


@contextmanager
def snapshot_of(visible: Visible, batch_id: str) -> Iterator["Snapshot"]:
    with Scan(visible.database) as scan:
        yield Snapshot(visible, scan, get_batch(visible, batch_id))


class Snapshot:
    """A batch as its scan sees it. When that takes its next turn, this moves on with it."""

    def __init__(self, visible: Visible, scan: Scan, batch: BatchInfo) -> None:
        self.visible = visible
        self.scan = scan
        self._batch = batch  # Read through the scope, so whoever holds a snapshot may see it.
        self._turn = scan.turns_taken
        self._unfinished: int | None = None
        self._columns: dict[Any, Sequence[Any]] = {}

    @property
    def batch(self) -> BatchInfo:
        self._move_on_with_the_scan()
        return self._batch

    @property
    def columns(self) -> dict[Any, Sequence[Any]]:
        """Those that were fetched for all the items in this turn."""
        self._move_on_with_the_scan()
        return self._columns

    def _move_on_with_the_scan(self) -> None:
        if self._turn != self.scan.turns_taken:
            self._batch = get_batch(self.visible, self._batch.id)
            self._turn, self._unfinished, self._columns = self.scan.turns_taken, None, {}

    def of(self, batch_id: str) -> "Snapshot":
        """Another batch, through the same scope."""
        return Snapshot(self.visible, self.scan, get_batch(self.visible, batch_id))

    @cached_property
    def _all_items(self) -> "QuerySet[BatchItem]":
        return self.visible.items(self.batch.id)

    @cached_property
    def items(self) -> "QuerySet[BatchItem]":
        # SQLite can hold text as a position, which no cursor could name.
        return self._all_items.filter(position__lte=MAX_STORED_INTEGER)

    @property
    def counted_items(self) -> "QuerySet[BatchItem]":
        """For counting: with no condition on the position, the status index alone can do it."""
        return self._all_items.order_by()

    def items_at(self, positions: Sequence[int]) -> "QuerySet[BatchItem]":
        items = self._all_items  # With the bound that `items` has, SQLite would walk the index.
        if positions and max(positions) - min(positions) + 1 == len(positions):
            return items.filter(position__range=(min(positions), max(positions)))
        return items.filter(position__in=positions)

    def scan_if_large(self) -> None:
        """Before one statement that reads all the items."""
        if self.batch.total_items > LIGHT_ROWS:
            self.scan.wait_for_a_scans_turn()

    @property
    def unfinished(self) -> int:
        """How many items may still change."""
        self._move_on_with_the_scan()
        if self._unfinished is None:
            self._unfinished = self.remembered("unfinished", self._count_unfinished, unless=bool)
        return self._unfinished

    def _count_unfinished(self) -> int:
        self.scan_if_large()
        if self.batch.is_finished:  # Then a status that we do not know is final.
            return self.counted_items.filter(status__in=ACTIVE_ITEM).count()
        return self.counted_items.exclude(status__in=ENDED_ITEM).count()

    @property
    def stamp(self) -> Hashable:
        """Whatever the host does to a finished batch also changes its row."""
        return self.visible.database, self.batch

    @property
    def identity(self) -> Hashable:
        """Of the batch, whatever becomes of its items."""
        return self.visible.database, self.batch.id, self.batch.user_id, self.batch.row_created_at

    def remembered(
        self, question: Hashable, answer: Callable[[], _T], unless: Callable[[_T], object]
    ) -> _T:
        """`answer()`. A finished batch keeps it until its row changes, `unless` it is not final."""
        if not self.batch.is_finished:
            return answer()
        stamp = self.stamp
        key = (stamp, question)
        if kept := answers.get(key):
            return pickle.loads(kept)  # type: ignore[no-any-return]  # noqa: S301 - our own
        found = answer()
        if not unless(found) and self.stamp == stamp:
            kept = pickle.dumps(found)
            answers.put(key, kept, len(kept) + len(repr(key)))
        return found
