"""Rows that stand for groups of items."""

from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

from batch_reader.service.columns import comparing
from batch_reader.service.db.scan import Chunk
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.language.aggregates import Aggregate, Total
from batch_reader.service.language.query import Query
from batch_reader.service.reports.values import first_line

MAX_GROUPS = 5_000


@dataclass(slots=True)
class Group:
    spelling: list[Any]
    totals: list[Total]
    items: int = 0


@dataclass
class Groups:
    query: Query
    found: dict[tuple[Any, ...], Group] = field(default_factory=dict)

    @property
    def _aggregates(self) -> tuple[Aggregate, ...]:
        return self.query.aggregates or ()

    def add(self, chunk: Chunk) -> None:
        values = [column.values(chunk) for column in self.query.shown]
        identities = [map(comparing.identity, each) for each in values]
        keys = zip(*identities, strict=True) if values else repeat((), len(chunk))
        groups = [
            self.found.get(key) or self._open(key, [_spelling(each[row]) for each in values])
            for row, key in enumerate(keys)
        ]
        for group in groups:
            group.items += 1
        for index, aggregate in enumerate(self._aggregates):
            operands = map(aggregate.operand, aggregate.column.values(chunk))
            for group, operand in zip(groups, operands, strict=True):
                if operand is not None:
                    group.totals[index].add(aggregate.function, operand)

    def merge(self, later: "Groups") -> None:
        for key, other in later.found.items():
            group = self.found.get(key) or self._open(key, other.spelling)
            group.items += other.items
            for each, total, more in zip(self._aggregates, group.totals, other.totals, strict=True):
                if more.count:
                    total.add(each.function, more.value, more.count)

    def rows(self) -> list[list[Any]]:
        query = self.query
        if not query.shown and not self.found:  # Totals of nothing are still one row.
            self._open((), [])
        rows = [self._row(group) for group in self.found.values()]
        index = query.headings.index(query.sort.name) if query.sort else len(query.shown)
        keys = [row[index] for row in rows]
        if index < len(query.shown):
            keys = [comparing.sort_key(query.shown[index], key) for key in keys]
        return [rows[each] for each in comparing.in_order(keys, descending=query.descending)]

    def _row(self, group: Group) -> list[Any]:
        totals = zip(self._aggregates, group.totals, strict=True)
        return [*group.spelling, group.items, *(it.result(each.function) for each, it in totals)]

    def _open(self, key: tuple[Any, ...], spelling: list[Any]) -> Group:
        if len(self.found) == MAX_GROUPS:
            raise InvalidRequest(
                "group_by",
                f"columns that make at most {MAX_GROUPS:,} groups, such as status. "
                "Add a condition, or sort and do not group",
            )
        group = self.found[key] = Group(spelling, [Total() for _ in self._aggregates])
        return group


def _spelling(value: Any) -> Any:
    return (first_line(value) or None) if isinstance(value, str) else value
