"""Putting sort keys of mixed types in order."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from batch_reader.service.columns.bounds import year_in

_RANKS = {int: 0, float: 0, datetime: 1, str: 2, type(None): 3}


def in_order(keys: Sequence[Any], *, descending: bool) -> list[int]:
    """The keys' indexes: numbers, times, text, and no value last. Ties stay as they are."""
    if datetime in set(map(type, keys)):
        keys = list(map(_year_as_a_time, keys))
    by_rank: list[list[int]] = [[], [], [], []]
    for index, key in enumerate(keys):
        by_rank[_RANKS[type(key)]].append(index)
    numbers, times, texts, without_a_value = by_rank
    for indexes in (numbers, times, texts):
        indexes.sort(key=keys.__getitem__, reverse=descending)
    # Among dates, a stray number must not come first.
    measured = times + numbers if len(times) > len(numbers) else numbers + times
    return measured + texts + without_a_value


def _year_as_a_time(key: Any) -> Any:
    year = year_in(str(key)) if type(key) is int else None
    return year.start if year else key
