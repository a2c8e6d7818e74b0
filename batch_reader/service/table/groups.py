"""Rows that stand for groups of items, and putting any rows in order."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import product
from typing import Any, NamedTuple

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.errors import InvalidRequest, Unfit
from batch_reader.service.query import functions
from batch_reader.service.query.aggregates import Aggregate
from batch_reader.service.query.columns import Column
from batch_reader.service.query.query import Query
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Cells
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.lists import ENTRIES
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.stored import Numbers, Times

MAX_GROUPS = 5_000
MAX_GROUPS_OF_ENTRIES = 200_000  # Lists have a long tail, and their commonest are worth having.


class Group(NamedTuple):
    labels: list[Any]
    rows: list[int]


class Total(NamedTuple):
    shown: Any
    magnitude: Any


def groups_of(columns: Sequence[Cells], rows: Sequence[int], most: int = 0) -> list[Group]:
    """In the order of their first rows. An item is in one group for each entry of a list."""
    if not columns:
        return [Group([], list(rows))]
    has_a_list = any(cells.kind is ENTRIES for cells in columns)
    most = most or (MAX_GROUPS_OF_ENTRIES if has_a_list else MAX_GROUPS)
    alike = defaultdict(list)
    values = zip(*(map(cells.values.__getitem__, rows) for cells in columns), strict=True)
    for row, combination in zip(with_checkpoints(rows), values, strict=True):
        alike[combination].append(row)
    groups: dict[tuple[Hashable, ...], Group] = {}
    spelled: dict[tuple[Hashable, ...], int] = {}  # How many items spell a group as its labels do.
    for combination, members in with_checkpoints(alike.items()):
        keyed = (
            [(None, None)] if value in (None, "") else cells.kind.keys(value)
            for cells, value in zip(columns, combination, strict=True)
        )
        for pairs in product(*keyed):
            keys, labels = zip(*pairs, strict=True)
            group = groups.setdefault(keys, Group([], []))
            group.rows.extend(members)
            if len(members) > spelled.get(keys, 0):
                group.labels[:], spelled[keys] = labels, len(members)
            if len(groups) > most:
                raise InvalidRequest(
                    "group_by",
                    f"columns that make at most {most:,} groups, such as status",
                    "Add a condition, or sort and do not group",
                )
    return list(groups.values())


def totalled(batch: BatchCells, aggregate: Aggregate) -> Column:
    """The operation beats the decision: `mean(X)` reads numbers, whatever X is."""
    column = aggregate.column
    kind = batch.cells(column).kind
    has_an_order = isinstance(kind, Times) or (isinstance(kind, Words) and kind.is_checked)
    if isinstance(kind, Numbers | Amounts) or (has_an_order and aggregate.function.of_others):
        return column
    if column.function or (has_an_order and column.built_in):
        raise InvalidRequest(
            "columns",
            "min(), median() or max() for a time or a choice, and else of a number. "
            f"Got: {aggregate.name[:60]}",
        )
    return column.read_as(functions.NUMBER)


def aggregate_of(aggregate: Aggregate, cells: Cells, rows: Sequence[int]) -> Total:
    try:
        every = cells.magnitudes(rows)
    except Unfit as why:
        raise InvalidRequest(
            "columns", "valid totals", f"In `{aggregate.name[:80]}`, {why}"
        ) from None
    magnitudes = [magnitude for magnitude in every if magnitude is not None]
    if not magnitudes:
        return Total(None, None)
    function = aggregate.function
    if isinstance(cells.kind, Numbers | Amounts) or function.of_others is None:
        total = function.of_numbers(magnitudes)
        return Total(total, total)
    magnitude = function.of_others(magnitudes)
    ((_, label),) = cells.kind.keys(cells.values[rows[every.index(magnitude)]])
    return Total(label, magnitude)


def sort_keys(cells: Cells, rows: Sequence[int], query: Query) -> Sequence[Any]:
    try:
        return cells.sort_keys(rows)
    except Unfit as why:
        raise InvalidRequest("sort", "valid", f"In `{query.given['sort'][:80]}`, {why}") from None


def in_order(keys: Sequence[Any], *, descending: bool) -> list[int]:
    """The keys' indexes: magnitudes, then texts, then no value. Ties stay as they are."""
    measured, texts, empty = list[int](), list[int](), list[int]()
    for index, key in enumerate(with_checkpoints(keys)):
        (empty if key is None else texts if type(key) is str else measured).append(index)
    for indexes in (measured, texts):
        indexes.sort(key=keys.__getitem__, reverse=descending)
    return measured + texts + empty
