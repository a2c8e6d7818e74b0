"""What has been read of a batch: short columns, and the results of readings, for each item."""

import sys
from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from django.db.models import Case, Q, QuerySet, When

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.memory import Memory
from batch_reader.service.db.scan import POSITION, Source
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.query.plan import Reading
from batch_reader.service.query.stored import BuiltIn, sources_of
from batch_reader.service.values.mentions import Mention
from batch_reader.service.values.stored import FLAG, NUMBER
from batches.expressions import HasText

_BYTES_AN_ITEM = 80
_BYTES_A_VALUE = 80
_BYTES_A_MENTION = 300  # With its amount, and without its texts.

_digest_of = attrgetter("digest")

# Columns of finished batches, and decided cells. They are quickly worked out again.
columns_in_memory = Memory[Any](64 * 2**20)


def _flag(name: str, condition: Q) -> BuiltIn:
    return BuiltIn(name, FLAG, (Source(Case(When(condition, then=1), default=0)),))


def _version(position: int, updated_at: object) -> int:
    return hash((position, updated_at))


# Every write to an item sets its `updated_at`.
VERSION = BuiltIn("version", NUMBER, (POSITION, Source("updated_at")), _version)
CUT_SHORT = _flag(
    "cut_short", (Q(result_truncated=True) | Q(stop_reason__gt="")) & Q(HasText("result"))
)
HAS = {
    built_in.REPORT: _flag("has_a_report", Q(HasText("result"))),
    built_in.ERROR: _flag("has_an_error", Q(HasText("error"))),
}
_ALWAYS = (built_in.POSITION, VERSION, CUT_SHORT, *HAS.values())


@dataclass
class Results:
    """Of one reading, by the version of the item. A running batch reads only its new reports."""

    key: Hashable
    by_version: dict[int, Any] = field(default_factory=dict)
    size: int = 0  # In bytes, roughly.
    has_long_values: bool = False
    whole_store: Hashable = None  # The identity of the last one whose texts it has all of.

    def add(self, version: int, result: Any, seen: dict[Any, Any]) -> None:
        """Equal results share one object through `seen`, which serves no other reading."""
        if result and result is not True:
            known = len(seen)
            result = seen.setdefault(result, result)
            if len(seen) > known:
                self.size += _size_of(result)
                self.has_long_values = self.has_long_values or _has_a_long_value(result)
        self.by_version[version] = result
        self.size += _BYTES_AN_ITEM

    def may_have_a_long_value(self, version: int) -> bool:
        """For the results of a field. One that is still unread may."""
        mentions = self.by_version.get(version)
        return mentions is None or any(map(_digest_of, mentions))


def _has_a_long_value(result: Any) -> bool:
    return type(result) is tuple and type(result[0]) is Mention and any(map(_digest_of, result))


def _size_of(result: Any) -> int:
    if isinstance(result, Mention):
        texts = (result.text, result.line, result.choice, *(result.entries or ()))
        return _BYTES_A_MENTION + sum(map(sys.getsizeof, texts))
    parts = sum(map(_size_of, result)) if isinstance(result, tuple) else 0
    return sys.getsizeof(result) + parts


class Store:
    """A batch's items in position order, as one snapshot has them. A row is an index into it."""

    def __init__(
        self, snapshot: Snapshot, stored: Iterable[BuiltIn] = (), only: QuerySet[Any] | None = None
    ) -> None:
        """Fetches the `stored` columns of all the items, or `only` of some."""
        self.snapshot = snapshot
        self.results: dict[Reading, Results] = {}  # The loop fills them.
        self._hash_of_versions: int | None = None
        wanted = list(dict.fromkeys([*_ALWAYS, *stored]))
        self._columns = (
            _of_all_items(snapshot, wanted) if only is None else _fetched(snapshot, only, wanted)
        )

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, column: BuiltIn) -> Sequence[Any]:
        return self._columns[column]

    @property
    def positions(self) -> Sequence[int]:
        return self._columns[built_in.POSITION]

    @property
    def versions(self) -> Sequence[int]:
        return self._columns[VERSION]

    @property
    def identity(self) -> Hashable:
        """The same for as long as no item changes."""
        if self._hash_of_versions is None:
            self._hash_of_versions = hash(tuple(self.versions))
        return self.snapshot.identity, self._hash_of_versions

    def result_of(self, reading: Reading, rows: Iterable[int] | None = None) -> list[Any]:
        """For each row, or for these. None where the item has no such text."""
        by_version, versions = self.results[reading].by_version, self.versions
        has_text = self[HAS[reading.text]]
        rows = range(len(self)) if rows is None else rows
        return [
            by_version[versions[row]] if has_text[row] else None for row in with_checkpoints(rows)
        ]

    def subset(self, rows: Sequence[int]) -> "Store":
        subset = copy(self)
        subset._hash_of_versions = None
        subset._columns = {
            column: [values[row] for row in with_checkpoints(rows)]
            for column, values in self._columns.items()
        }
        return subset

    def rows_at(self, positions: Iterable[int]) -> Iterator[int]:
        """The rows of those positions that it has."""
        rows = dict(zip(self.positions, range(len(self)), strict=True))
        return (rows[position] for position in positions if position in rows)


def _of_all_items(snapshot: Snapshot, wanted: Sequence[BuiltIn]) -> dict[BuiltIn, Sequence[Any]]:
    """Each is fetched once in a turn. A finished batch's are remembered until its row changes."""
    _take_from_memory(snapshot, wanted)
    if any(column not in snapshot.columns for column in wanted):
        snapshot.scan_if_large()
        _take_from_memory(snapshot, wanted)  # The batch may have changed while that waited.
    if unknown := [column for column in wanted if column not in snapshot.columns]:
        fetched = _fetched(snapshot, snapshot.items, unknown)
        snapshot.columns.update(fetched)
        if _has_ended(snapshot):
            for column, values in fetched.items():
                size = _BYTES_A_VALUE * len(values)
                columns_in_memory.put((snapshot.stamp, column), values, size)
    return {column: snapshot.columns[column] for column in wanted}


def _take_from_memory(snapshot: Snapshot, wanted: Sequence[BuiltIn]) -> None:
    if not _has_ended(snapshot):
        return
    for column in wanted:
        if (values := columns_in_memory.get((snapshot.stamp, column))) is not None:
            snapshot.columns[column] = values


def _has_ended(snapshot: Snapshot) -> bool:
    """The batch, and each of its items."""
    return snapshot.batch.is_finished and not snapshot.unfinished


def _fetched(
    snapshot: Snapshot, items: QuerySet[Any], columns: Sequence[BuiltIn]
) -> dict[BuiltIn, Sequence[Any]]:
    fetched: dict[BuiltIn, list[Any]] = {column: [] for column in columns}
    for chunk in snapshot.scan.chunks(items, sources_of(columns)):
        for column, values in fetched.items():
            values += column.values(chunk)
    return dict(fetched)
