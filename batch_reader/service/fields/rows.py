"""A batch's items in position order, with the version of each."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import copy
from typing import Any

from django.db.models import Case, Q, QuerySet, When

from batch_reader.service.db.memory import Memory
from batch_reader.service.db.scan import POSITION, Source
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.query.stored import BuiltIn, sources_of
from batch_reader.service.values.stored import FLAG, NUMBER

_BYTES_A_VALUE = 80

# Columns of finished batches, and decided cells. They are quickly worked out again.
columns_in_memory = Memory[Any](64 * 2**20)


def _flag(name: str, condition: Q) -> BuiltIn:
    return BuiltIn(name, FLAG, (Source(Case(When(condition, then=1), default=0)),))


def _version(position: int, updated_at: object) -> int:
    return hash((position, updated_at))


# Every write to an item sets its `updated_at`.
VERSION = BuiltIn("version", NUMBER, (POSITION, Source("updated_at")), _version)
CUT_SHORT = _flag(
    "cut_short", (Q(result_truncated=True) | Q(stop_reason__gt="")) & Q(result__gt="")
)
HAS = {
    built_in.REPORT: _flag("has_a_report", Q(result__gt="")),
    built_in.ERROR: _flag("has_an_error", Q(error__gt="")),
}
_ALWAYS = (built_in.POSITION, VERSION, CUT_SHORT, *HAS.values())


class Rows:
    """A row is an index into its columns. No long text is among those."""

    def __init__(
        self, snapshot: Snapshot, wanted: Iterable[BuiltIn] = (), only: QuerySet[Any] | None = None
    ) -> None:
        """Of all the items, or `only` of some. The `wanted` columns are fetched at once."""
        self.snapshot = snapshot
        self._items = snapshot.items if only is None else only
        self._is_final = only is None and snapshot.batch.is_finished and not snapshot.unfinished
        self._columns: dict[BuiltIn, Sequence[Any]] = {}
        self._fetch([*_ALWAYS, *wanted])

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, column: BuiltIn) -> Sequence[Any]:
        if column not in self._columns:
            self._fetch([column])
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
        return self.snapshot.identity, hash(tuple(self.versions))

    def subset(self, rows: Sequence[int]) -> "Rows":
        """With the columns that are fetched by now, and no others."""
        subset = copy(self)
        subset._columns = {
            column: list(map(values.__getitem__, rows)) for column, values in self._columns.items()
        }
        return subset

    def at(self, positions: Iterable[int]) -> Iterator[int]:
        """The rows of those that it has."""
        rows = dict(zip(self.positions, range(len(self)), strict=True))
        return (rows[position] for position in positions if position in rows)

    def _fetch(self, columns: Iterable[BuiltIn]) -> None:
        stamp, fetched = self.snapshot.stamp, dict[BuiltIn, list[Any]]()
        for column in columns:
            kept = columns_in_memory.get((stamp, column)) if self._is_final else None
            self._columns[column] = fetched.setdefault(column, []) if kept is None else kept
        if not fetched:
            return
        for chunk in self.snapshot.scan.chunks(self._items, sources_of(fetched)):
            for column, values in fetched.items():
                values += column.values(chunk)
        if self._is_final:
            for column, values in fetched.items():
                columns_in_memory.put((stamp, column), values, _BYTES_A_VALUE * len(values))
