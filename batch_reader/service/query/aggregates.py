"""The totals of a group, such as `mean(X)`."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.query.columns import Column, Namer, without_heading
from batch_reader.service.values.numbers.digits import Number

ITEMS = "items"

_MEAN_DIGITS = 12  # More would only show the noise of floats.


@dataclass(frozen=True)
class Function:
    name: str
    of_numbers: Callable[[Sequence[Number]], Number] = field(compare=False)
    # Of times or choices, if it has one.
    of_others: Callable[[Sequence[Any]], Any] | None = field(default=None, compare=False)
    aliases: tuple[str, ...] = ()


def _sum(numbers: Sequence[Number]) -> Number:
    """In decimal, so that 0.1 and 0.2 make 0.3."""
    whole = sum(each for each in numbers if isinstance(each, int))
    fractions = Counter(each for each in numbers if isinstance(each, float))
    parts = (count * Decimal(repr(each)) for each, count in with_checkpoints(fractions.items()))
    return float(whole + sum(parts)) if fractions else whole


def _mean(numbers: Sequence[Number]) -> Number:
    mean = _sum(numbers) / len(numbers)
    whole_digits = math.floor(math.log10(abs(mean))) + 1 if mean else 0
    return round(mean, max(_MEAN_DIGITS - whole_digits, 2))


def _median(numbers: Sequence[Number]) -> Number:
    low, high = statistics.median_low(numbers), statistics.median_high(numbers)
    if low == high:
        return low
    middle = _sum([low, high]) / 2
    return int(middle) if middle.is_integer() else middle


def _percentile(share: Decimal, numbers: Sequence[Number]) -> Number:
    """Between the two nearest values, as NumPy and spreadsheets work it out."""
    ordered, place = sorted(numbers), share * (len(numbers) - 1)
    low, high = (Decimal(repr(ordered[bound(place)])) for bound in (math.floor, math.ceil))
    value = low + (high - low) * (place % 1)
    return int(value) if value == int(value) else float(value)


FUNCTIONS = [
    Function("sum", _sum),
    Function("mean", _mean, aliases=("avg", "average")),
    Function("median", _median, statistics.median_low),
    Function("min", min, min),
    Function("max", max, max),
]
_BY_NAME = {name: each for each in FUNCTIONS for name in (each.name, *each.aliases)}
_CALL = re.compile(r"([\w.]+)\((.*)\)", re.DOTALL)
_PERCENTILE = re.compile(r"p([0-9]{1,2}(?:\.[0-9]{1,3})?|100)", re.IGNORECASE)


def listed() -> str:
    return ", ".join([*(f"{function.name}(X)" for function in FUNCTIONS), "p95(X)"])


@dataclass(frozen=True)
class Aggregate:
    function: Function
    column: Column

    @property
    def name(self) -> str:
        return f"{self.function.name}({self.column.name})"

    @property
    def spelling(self) -> str:
        return f"{self.function.name}({self.column.spelling})"


def is_a_count(text: str, *, grouped: bool) -> bool:
    """Every group has `items`, so asking for it adds nothing."""
    word = text.lower().replace(" ", "")
    return word in ("count()", "count(*)") or (grouped and word in (ITEMS, "count"))


def is_a_total(text: str) -> bool:
    call = _CALL.fullmatch(without_heading(text)[0])
    return call is not None and (call[1].lower() == "count" or _function(call[1]) is not None)


def parse(text: str, namer: Namer, argument: str) -> Aggregate | None:
    call = _CALL.fullmatch(text)
    if call is None or not is_a_total(text):
        return None
    if (function := _function(call[1])) is None:
        raise InvalidRequest(argument, f"without count(X). A group has items, {listed()}")
    if is_a_total(call[2].strip()):
        raise InvalidRequest(argument, "a total of a column, not of another total")
    return Aggregate(function, namer.counted(call[2], argument))


def function_named(name: str) -> Function:
    return _BY_NAME[name]


def _function(name: str) -> Function | None:
    if percentile := _PERCENTILE.fullmatch(name):
        return Function(name.lower(), partial(_percentile, Decimal(percentile[1]) / 100))
    return _BY_NAME.get(name.lower())
