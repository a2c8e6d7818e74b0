"""How a column's values compare, sort and group."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from batch_reader.service.columns.built_in import Column, Kind
from batch_reader.service.reports import values
from batch_reader.service.reports.loose import fold
from batch_reader.service.reports.values import Number, first_line

_SORTED_CHARS = 200  # Of a text. A sort holds this much of each of 100,000 rows.

# Labels repeat a few short values thousands of times.
_identity = lru_cache(maxsize=512)(values.identity)


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return value.isoformat() if isinstance(value, datetime) else str(value).lower()


def identity(value: Any) -> Any:
    """Equal for values that are equal, and so in one group. None for no value."""
    if not isinstance(value, str):
        return value
    return _identity(line) if (line := first_line(value)) else None


def number(value: Any) -> Number | None:
    if isinstance(value, str):
        return values.first_number(first_line(value))
    return None if isinstance(value, datetime) else value


def time(value: Any) -> datetime | None:
    if isinstance(value, str):
        return values.leading_time(first_line(value))
    return value if isinstance(value, datetime) else None


def magnitude(value: Any) -> Number | datetime | None:
    return time(value) or number(value)


def sort_key(column: Column, value: Any) -> Number | datetime | str | None:
    if not isinstance(value, str):
        return value  # type: ignore[no-any-return]
    line = first_line(value)
    found = values.only_number(line) if column.kind is Kind.NAME else magnitude(line)
    return (fold(line[:_SORTED_CHARS]).strip() or None) if found is None else found


def in_order(keys: list[Any], *, descending: bool) -> list[int]:
    """The keys' indexes: numbers, times, text, and no value last. Ties stay as they are."""
    ranks = {int: 0, float: 0, bool: 0, datetime: 1, str: 2, type(None): 3}
    by_rank: list[list[int]] = [[], [], [], []]
    for index, key in enumerate(keys):
        by_rank[ranks[type(key)]].append(index)
    for indexes in by_rank[:-1]:
        indexes.sort(key=keys.__getitem__, reverse=descending)
    return [index for indexes in by_rank for index in indexes]
