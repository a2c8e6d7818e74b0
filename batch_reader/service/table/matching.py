"""Finding the items that meet a query. SQL only narrows, and Python decides."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from math import ceil, floor
from typing import Any

from django.db.models import QuerySet

from batch_reader.service import arguments
from batch_reader.service.causes.ledger import members_of
from batch_reader.service.columns import built_in
from batch_reader.service.columns.built_in import Column, sources_of
from batch_reader.service.db.scan import MAX_FETCH_REPORTS, MAX_FETCH_ROWS, Chunk, Source
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.language import operators
from batch_reader.service.language.conditions import Condition
from batch_reader.service.language.query import Query
from batches.statuses import ItemStatus


class Matcher:
    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self.snapshot, self.query = snapshot, query
        self.baseline = snapshot.of(query.baseline_batch_id) if query.baseline_batch_id else None

    def matching(
        self,
        wanted: Iterable[Column] = (),
        *,
        after: int = -1,
        extra: Sequence[Source] = (),
        observe: Callable[[Chunk], None] = lambda chunk: None,
    ) -> Iterator[Chunk]:
        """The matches past a position, in its order, until the scan's bound.

        `observe` sees each chunk before the conditions on reports apply.
        """
        self._require_possible_words()
        early = [each for each in self.query.conditions if not each.reads_reports]
        late = [each for each in self.query.conditions if each.reads_reports]
        wanted = [*wanted, *_columns_of(late)]
        items = self._narrowed(after)
        if (early or self.query.groups) and (extra or any(it.reads_reports for it in wanted)):
            # Reports are fetched only for the items that are left.
            chunks: Iterable[Chunk] = (
                chunk
                for left in self._meeting(items, early, [], ())
                for chunk in self._read(self.snapshot.items_at(left.positions), wanted, extra)
            )
        else:
            chunks = self._meeting(items, early, wanted, extra)
        for chunk in chunks:
            observe(chunk)
            if chunk := _kept(chunk, late):
                yield chunk

    def at(
        self, positions: Sequence[int], wanted: Iterable[Column], *, recheck: bool = False
    ) -> Iterator[Chunk]:
        """These items, in position order. With `recheck`, only those that still match."""
        conditions = self.query.conditions if recheck else ()
        wanted = [*wanted, *_columns_of(conditions)]
        for chunk in self.snapshot.scan.whole(
            self.snapshot.items_at(positions), sources_of(wanted)
        ):
            yield _kept(self._joined(chunk, wanted), conditions)

    def only_in_baseline(self) -> int:
        if self.baseline is None:
            return 0
        return len(_keys(self.baseline) - _keys(self.snapshot))

    def _meeting(
        self,
        items: QuerySet[Any],
        conditions: Sequence[Condition],
        wanted: Sequence[Column],
        extra: Sequence[Source],
    ) -> Iterator[Chunk]:
        for chunk in self._read(items, [*wanted, *_columns_of(conditions)], extra):
            for members, negated in self._groups:
                chunk = chunk.keep([(each in members) != negated for each in chunk.positions])
            if chunk := _kept(chunk, conditions):
                yield chunk

    def _read(
        self, items: QuerySet[Any], wanted: Sequence[Column], extra: Sequence[Source]
    ) -> Iterator[Chunk]:
        most = MAX_FETCH_REPORTS if any(it.reads_reports for it in wanted) else MAX_FETCH_ROWS
        for chunk in self.snapshot.scan.bounded(items, [*sources_of(wanted), *extra], most):
            yield self._joined(chunk, wanted)

    def _joined(self, chunk: Chunk, wanted: Iterable[Column]) -> Chunk:
        """With the baseline's values for the same keys."""
        parts = (part for column in wanted for part in column.parts() if isinstance(part, Column))
        joined = {part: part.in_baseline for part in parts if part.in_baseline}
        if self.baseline is None or not joined:
            return chunk
        keys, inner = built_in.ITEM_KEY.values(chunk), [built_in.ITEM_KEY, *joined.values()]
        items = self.baseline.items.filter(item_key__in=keys).order_by()
        found: dict[Column, dict[str, Any]] = {column: {} for column in joined}
        for theirs in self.snapshot.scan.whole(items, sources_of(inner)):
            their_keys = built_in.ITEM_KEY.values(theirs)
            for column, source in joined.items():
                found[column].update(zip(their_keys, source.values(theirs), strict=True))
        for column, by_key in found.items():
            chunk.columns[column] = list(map(by_key.get, keys))
        return chunk

    @cached_property
    def _groups(self) -> list[tuple[set[int], bool]]:
        found = []
        for condition in self.query.groups:
            members = members_of(self.snapshot, condition.ids)
            if condition.must_exist and (gone := set(condition.ids) - members.keys()):
                raise InvalidRequest(
                    "where",
                    f"valid conditions. This batch has no group {min(gone)} now: take the id from "
                    "a new summary, and write group = ID",
                )
            found.append((set().union(*members.values()), condition.negated))
        return found

    def _narrowed(self, after: int) -> QuerySet[Any]:
        lowest, highest = float(after + 1), float(arguments.MAX_STORED_INTEGER)
        items = self.snapshot.items
        for condition in self.query.conditions:
            if span := condition.positions:
                lowest, highest = max(lowest, span[0]), min(highest, span[1])
            if condition.columns == (built_in.STATUS,):
                items = items.exclude(status__in=[s for s in ItemStatus if not condition.test(s)])
        for members, negated in self._groups:
            if not negated:
                lowest = max(lowest, min(members, default=highest + 1))
        if lowest > highest:
            return items.none()
        return items.filter(position__range=(floor(lowest), ceil(highest)))

    def _require_possible_words(self) -> None:
        """A word that we do not know is a later host's if a row has it."""
        for condition in self.query.conditions:
            column = condition.columns[0]
            snapshot = (column.in_baseline and self.baseline) or self.snapshot
            for text in condition.words:
                if (choice := column.choice) is None:
                    continue
                word = operators.word_of(column, text)
                stored = {f"{choice.name}__in": (word, text)}
                if word in choice.values or (
                    choice.open_ended and snapshot.items.filter(**stored).exists()
                ):
                    continue
                if self.query.given.get(choice.name) == text:
                    raise choice.refusal()
                raise InvalidRequest(
                    "where",
                    f"valid conditions. {choice.name} is {choice.accepts}, never {text[:40]}. For "
                    f"a label in the reports, write report.{choice.name.capitalize()}",
                )


def _columns_of(conditions: Iterable[Condition]) -> list[Column]:
    return [column for condition in conditions for column in condition.columns]


def _kept(chunk: Chunk, conditions: Iterable[Condition]) -> Chunk:
    for condition in conditions:
        chunk = chunk.keep(condition.mask(chunk))
    return chunk


def _keys(snapshot: Snapshot) -> set[str]:
    chunks = snapshot.scan.whole(snapshot.items.order_by(), sources_of([built_in.ITEM_KEY]))
    return {key for chunk in chunks for key in built_in.ITEM_KEY.values(chunk)}
