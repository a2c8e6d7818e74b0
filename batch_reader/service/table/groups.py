"""Rows that stand for groups of items."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, repeat
from typing import Any

from batch_reader.service.columns.kinds import NUMBER, TEXT
from batch_reader.service.columns.order import in_order
from batch_reader.service.db.scan import Chunk
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.language.aggregates import Aggregate
from batch_reader.service.language.query import Query
from batch_reader.service.reports.loose import UNSPACED
from batch_reader.service.reports.values import loosely, starts_with_word

MAX_GROUPS = 5_000

_WORD_END = re.compile(rf"(?<=\w)\b|(?<=[{UNSPACED}])")
_LEADING_WORDS = 8  # Of a value, among which another group's is looked for.


@dataclass(slots=True)
class Group:
    labels: list[Any]
    operands: list[list[Any]]  # For each aggregate.
    items: int = 0


@dataclass
class Groups:
    query: Query
    found: dict[tuple[Any, ...], Group] = field(default_factory=dict)

    @property
    def _aggregates(self) -> tuple[Aggregate, ...]:
        return self.query.aggregates or ()

    def add(self, chunk: Chunk) -> None:
        shown = [(column.kind, column.values(chunk)) for column in self.query.shown]
        identities = [
            [it if it is None else kind.identity(it) for it in values] for kind, values in shown
        ]
        keys = zip(*identities, strict=True) if shown else repeat((), len(chunk))
        groups = []
        for row, key in enumerate(keys):
            if (group := self.found.get(key)) is None:
                labels = [values[row] and kind.label(values[row]) for kind, values in shown]
                group = self._open(
                    key,
                    [None if it is None else label for it, label in zip(key, labels, strict=True)],
                )
            group.items += 1
            groups.append(group)
        for index, aggregate in enumerate(self._aggregates):
            for group, value in zip(groups, aggregate.column.values(chunk), strict=True):
                if value is not None and (operand := aggregate.operand(value)) is not None:
                    group.operands[index].append(operand)

    def merge(self, later: "Groups") -> None:
        for key, other in later.found.items():
            group = self.found.get(key) or self._open(key, other.labels)
            group.items += other.items
            for operands, more in zip(group.operands, other.operands, strict=True):
                operands += more

    def rows(self) -> list[list[Any]]:
        query = self.query
        if not query.shown and not self.found:  # Totals of nothing are still one row.
            self._open((), [])
        rows = [self._row(group) for group in self.found.values()]
        index = query.sorted_index or 0
        by = query.sort.column if isinstance(query.sort, Aggregate) else query.sort
        is_a_figure = by is None or (isinstance(query.sort, Aggregate) and by.kind.can_be_added)
        kind = NUMBER if by is None or is_a_figure else by.kind
        keys = [None if row[index] is None else kind.sort_key(row[index]) for row in rows]
        return [rows[each] for each in in_order(keys, descending=query.descending)]

    def near_misses(self) -> Iterator[tuple[str, int, list[str]]]:
        """For a column: how many values start with another group's, and the groups that do not."""
        for index, column in enumerate(self.query.shown):
            if column.kind is not TEXT:
                continue
            sizes = Counter[str]()
            for group in self.found.values():
                if label := group.labels[index]:
                    sizes[loosely(label)] += group.items
            padded = {value for value in sizes if any(it in sizes for it in _starts_of(value))}
            if padded:
                roots = [value for value, _ in sizes.most_common() if value not in padded]
                yield column.name, sum(sizes[value] for value in padded), roots

    def _row(self, group: Group) -> list[Any]:
        totals = zip(self._aggregates, group.operands, strict=True)
        return [*group.labels, group.items, *(each.total(operands) for each, operands in totals)]

    def _open(self, key: tuple[Any, ...], labels: list[Any]) -> Group:
        if len(self.found) == MAX_GROUPS:
            raise InvalidRequest(
                "group_by",
                f"columns that make at most {MAX_GROUPS:,} groups, such as status",
                "Add a condition, or sort and do not group",
            )
        group = self.found[key] = Group(labels, [[] for _ in self._aggregates])
        return group


def _starts_of(value: str) -> Iterator[str]:
    for end in islice(_WORD_END.finditer(value), _LEADING_WORDS):
        if end.start() < len(value) and starts_with_word(value, start := value[: end.start()]):
            yield start
