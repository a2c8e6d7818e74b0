"""Finding the items that meet a query. SQL only narrows, and Python decides."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import Any

from django.db.models import QuerySet

from batch_reader.service import arguments
from batch_reader.service.causes.membership import Members, Membership, membership_of
from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import Column, sources_of
from batch_reader.service.db.scan import MAX_FETCH_REPORTS, MAX_FETCH_ROWS, Chunk, Source
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.conditions import Condition
from batch_reader.service.language.query import Query
from batch_reader.service.table.checks import require_known_groups, require_known_words
from batch_reader.service.table.replies import Replies
from batches.statuses import ItemStatus

NOT_COMPARED = object()  # In a chunk: whether a row was left undecided by a baseline's condition.

_POSITIONS_AT_ONCE = 500


@dataclass
class Supplies:
    """What a query needs beyond the rows. An export keeps it from one read to the next."""

    only: Sequence[int] | None = None  # The positions, in order, to which the query is limited.
    replies: Replies | None = None
    membership: Membership | None = None


class Matcher:
    def __init__(self, snapshot: Snapshot, query: Query, supplies: Supplies | None = None) -> None:
        self.snapshot, self.query, self.supplies = snapshot, query, supplies or Supplies()
        self.baseline = snapshot.of(query.baseline_batch_id) if query.baseline_batch_id else None
        self.not_compared = 0
        self._group_ids = {
            value
            for it in query.comparisons
            if built_in.GROUP in it.subjects
            for value in it.values
        } - {""}
        self._members: Members = {}

    def matching(
        self,
        wanted: Iterable[Column] = (),
        *,
        after: int = -1,
        extra: Sequence[Source] = (),
        before_any: Callable[[Chunk], None] = lambda chunk: None,
        before_reports: Callable[[Chunk], None] = lambda chunk: None,
    ) -> Iterator[Chunk]:
        """The matches past a position, in its order, until the scan's bound.

        `before_any` sees each chunk before any condition applies, and `before_reports` before those
        that read reports.
        """
        self._prepare()
        early = [each for each in self.query.conditions if not each.reads_reports]
        late = [each for each in self.query.conditions if each.reads_reports]
        wanted = [*wanted, *_columns_of(late)]
        # Reports are fetched only for the items that the early conditions leave.
        in_two_steps = early and (extra or any(column.reads_reports for column in wanted))
        first = (
            (_columns_of(early), ()) if in_two_steps else ([*wanted, *_columns_of(early)], extra)
        )
        for chunk in self._read(self._narrowed(after), *first):
            before_any(chunk)
            if not (left := _kept(chunk, early)):
                continue
            for part in self._with_reports(left, wanted, extra) if in_two_steps else [left]:
                before_reports(part)
                if matches := self._decided(_kept(part, late)):
                    yield matches

    def at(
        self, positions: Sequence[int], wanted: Iterable[Column], *, recheck: bool = False
    ) -> Iterator[Chunk]:
        """These items, in position order. With `recheck`, only those that still match."""
        conditions = self.query.conditions if recheck else ()
        if conditions and (membership := self.supplies.membership):
            self._members = membership.members_now(self.snapshot, positions, self._group_ids)
        wanted = [*wanted, *_columns_of(conditions)]
        items = self.snapshot.items_at(positions)
        for chunk in self.snapshot.scan.whole(items, sources_of(wanted)):
            yield self._decided(_kept(self._supplied(chunk, wanted), conditions))

    def _prepare(self) -> None:
        require_known_words(self.query, self.snapshot, self.baseline)
        if self._group_ids:
            self.supplies.membership = self.supplies.membership or membership_of(self.snapshot)
            self._members = self.supplies.membership.members(self._group_ids)
            require_known_groups(self.query, self._group_ids, self._members)
        self.snapshot.scan.start_over()

    def _read(
        self, stretches: Iterable[QuerySet[Any]], wanted: Sequence[Column], extra: Sequence[Source]
    ) -> Iterator[Chunk]:
        scan = self.snapshot.scan
        most = MAX_FETCH_REPORTS if any(it.reads_reports for it in wanted) else MAX_FETCH_ROWS
        for items in stretches:
            for chunk in scan.bounded(items, [*sources_of(wanted), *extra], most):
                yield self._supplied(chunk, wanted)
            if scan.stopped_at is not None:
                return

    def _with_reports(
        self, left: Chunk, wanted: Sequence[Column], extra: Sequence[Source]
    ) -> Iterator[Chunk]:
        undecided = dict(zip(left.positions, left.columns.get(NOT_COMPARED, ()), strict=False))
        for chunk in self._read([self.snapshot.items_at(left.positions)], wanted, extra):
            if undecided:
                chunk.columns[NOT_COMPARED] = [undecided[each] for each in chunk.positions]
            yield chunk

    def _decided(self, chunk: Chunk) -> Chunk:
        if NOT_COMPARED not in chunk:
            return chunk
        self.not_compared += sum(chunk.columns[NOT_COMPARED])
        return chunk.keep([not each for each in chunk.columns[NOT_COMPARED]])

    def _supplied(self, chunk: Chunk, wanted: Iterable[Column]) -> Chunk:
        """With the values that its rows do not hold."""
        if self._group_ids:
            chunk.columns[built_in.GROUP] = list(map(self._members.get, chunk.positions))
        if self.supplies.replies is not None:
            _add_replies(chunk, self.supplies.replies)
        joined = {it: it.in_baseline for column in wanted for it in column.joined if it.in_baseline}
        if self.baseline and joined:
            _join(chunk, self.baseline, joined)
        return chunk

    def _narrowed(self, after: int) -> Iterator[QuerySet[Any]]:
        if (only := self.supplies.only) is not None:
            left = [position for position in only if position > after]
            for start in range(0, len(left), _POSITIONS_AT_ONCE):
                yield self.snapshot.items_at(left[start : start + _POSITIONS_AT_ONCE])
            return
        lowest, highest = float(after + 1), float(arguments.MAX_STORED_INTEGER)
        items = self.snapshot.items
        for condition in self.query.conditions:
            comparison, *others = condition.comparisons
            if others:
                continue
            if span := comparison.positions:
                lowest, highest = max(lowest, span[0]), min(highest, span[1])
            if comparison.columns == (built_in.STATUS,):
                items = items.exclude(
                    status__in=[it for it in ItemStatus if not comparison.test(it)]
                )
            if comparison.columns == (built_in.GROUP,) and not comparison.test(None):
                lowest = max(lowest, min(self._members, default=highest + 1))
        if lowest <= highest:
            yield items.filter(position__range=(floor(lowest), ceil(highest)))


def _add_replies(chunk: Chunk, replies: Replies) -> None:
    found = chunk.columns[built_in.REPLY] = list(map(replies.by_position.get, chunk.positions))
    if all(source in chunk for source in sources_of([built_in.CUT_SHORT])):
        pairs = zip(built_in.CUT_SHORT.values(chunk), found, strict=True)
        chunk.columns[built_in.CUT_SHORT] = [
            was or bool(it and it.is_cut_short) for was, it in pairs
        ]


def _join(chunk: Chunk, baseline: Snapshot, joined: Mapping[Column, Column]) -> None:
    """Adds the baseline's values for the same keys."""
    keys = built_in.ITEM_KEY.values(chunk)
    items = baseline.items.filter(item_key__in=keys).order_by()
    found: dict[Column, dict[str, Any]] = {column: {} for column in joined}
    for theirs in baseline.scan.whole(items, sources_of([built_in.ITEM_KEY, *joined.values()])):
        their_keys = built_in.ITEM_KEY.values(theirs)
        for column, source in joined.items():
            found[column].update(zip(their_keys, source.values(theirs), strict=True))
    for column, by_key in found.items():
        chunk.columns[column] = list(map(by_key.get, keys))


def _columns_of(conditions: Iterable[Condition]) -> list[Column]:
    return [column for condition in conditions for column in condition.columns]


def _kept(chunk: Chunk, conditions: Iterable[Condition]) -> Chunk:
    """An undecided row stays, so that it is counted only if it meets all the other conditions."""
    for condition in conditions:
        verdicts = condition.verdicts(chunk)
        if None in verdicts:
            earlier = chunk.columns.get(NOT_COMPARED) or [False] * len(chunk)
            pairs = zip(earlier, verdicts, strict=True)
            chunk.columns[NOT_COMPARED] = [was or verdict is None for was, verdict in pairs]
            verdicts = [verdict is not False for verdict in verdicts]
        chunk = chunk.keep(verdicts)
    return chunk
