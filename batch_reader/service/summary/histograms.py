"""Numbers, counted between round bounds, or one by one where a few of them repeat."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count, pairwise
from math import floor
from typing import Any

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.values.numbers.digits import Number

MAX_BINS = 12

_FAR_OUT = 3  # Times the middle half's width. Such a value must not squeeze the rest into one bin.


@dataclass(frozen=True)
class Bin:
    """From `start`, up to but without `end`. The first bin has no start, and the last no end.

    One whose start is its end holds exactly that value.
    """

    start: Number | None
    end: Number | None
    items: int

    @property
    def is_one_value(self) -> bool:
        return self.start is not None and self.start == self.end


def histogram(numbers: Sequence[Number]) -> list[Bin]:
    """Of one or more."""
    counts = Counter(with_checkpoints(numbers))
    if len(counts) <= min(MAX_BINS, len(numbers) // 2):
        return [Bin(number, number, counts[number]) for number in sorted(counts)]
    ordered = sorted(numbers)
    low, high = _usual_range(ordered)
    bounds = _round_numbers(low, high, are_whole=all(number == int(number) for number in counts))
    cuts = [0, *(bisect_left(ordered, bound) for bound in bounds), len(ordered)]
    stretches = zip(pairwise([None, *bounds, None]), pairwise(cuts), strict=True)
    return [Bin(start, end, last - first) for (start, end), (first, last) in stretches]


def _usual_range(ordered: Sequence[Any]) -> tuple[Any, Any]:
    quarter = len(ordered) // 4
    lower, upper = ordered[quarter], ordered[-1 - quarter]
    if lower == upper:
        return ordered[0], ordered[-1]
    reach = _FAR_OUT * (upper - lower)
    least = next(value for value in ordered if lower - value <= reach)
    return least, next(value for value in reversed(ordered) if value - upper <= reach)


def _round_numbers(low: Number, high: Number, *, are_whole: bool) -> list[Number]:
    if low == high:
        return []
    least, greatest = Decimal(repr(low)), Decimal(repr(high))  # So that 3 times 0.1 is 0.3.
    exponent = (greatest - least).adjusted() - 1
    if are_whole:
        exponent = max(exponent, 0)
    steps = (Decimal(digit).scaleb(power) for power in count(exponent) for digit in (1, 2, 5))
    step = next(it for it in steps if floor(greatest / it) - floor(least / it) < MAX_BINS)
    bounds = (step * n for n in range(floor(least / step) + 1, floor(greatest / step) + 1))
    return [int(bound) if bound == int(bound) else float(bound) for bound in bounds]
