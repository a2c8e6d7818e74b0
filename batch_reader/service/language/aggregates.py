"""The totals of a group, such as `mean(X)`."""

import math
import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from batch_reader.service.columns.column import Column
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.language.comparisons import ReadAs
from batch_reader.service.language.naming import Namer
from batch_reader.service.reports.numbers import Number

ITEMS = "items"

_MEAN_DIGITS = 12  # More would only show the noise of floats.


@dataclass(frozen=True)
class Function:
    name: str
    of_numbers: Callable[[Sequence[Number]], Number]
    of_others: Callable[[Sequence[Any]], Any] | None = None  # Of times or choices, if it has one.
    aliases: tuple[str, ...] = ()


def _sum(numbers: Sequence[Number]) -> Number:
    """In decimal, so that 0.1 and 0.2 make 0.3."""
    whole = sum(each for each in numbers if isinstance(each, int))
    fractions = [Decimal(repr(each)) for each in numbers if isinstance(each, float)]
    return float(whole + sum(fractions)) if fractions else whole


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


FUNCTIONS = [
    Function("sum", _sum),
    Function("mean", _mean, aliases=("avg", "average")),
    Function("median", _median, statistics.median_low),
    Function("min", min, min),
    Function("max", max, max),
]
_CALL = re.compile(r"(\w+)\((.*)\)", re.DOTALL)


def listed() -> str:
    return ", ".join(f"{function.name}(X)" for function in FUNCTIONS)


@dataclass(frozen=True)
class Aggregate:
    function: Function
    column: Column

    @property
    def name(self) -> str:
        return f"{self.function.name}({self.column.name})"

    @property
    def read_as(self) -> ReadAs:
        return ReadAs.EITHER if self.function.of_others else ReadAs.NUMBER

    def operand(self, value: Any) -> Any:
        kind = self.column.kind
        return kind.magnitude(value) if self.function.of_others else kind.number(value)

    def total(self, operands: Sequence[Any]) -> Any:
        if not operands:
            return None
        kind, of_others = self.column.kind, self.function.of_others
        if of_others and not kind.can_be_added:
            return kind.with_magnitude(of_others(operands))
        # Among dates a stray number counts for nothing, and the other way round.
        times = [each for each in operands if isinstance(each, datetime)]
        if of_others and 2 * len(times) >= len(operands):
            return of_others(times)
        return self.function.of_numbers([it for it in operands if not isinstance(it, datetime)])


def is_a_count(text: str, *, grouped: bool) -> bool:
    """Every group has `items`, so asking for it adds nothing."""
    word = text.lower().replace(" ", "")
    return word in ("count()", "count(*)") or (grouped and word in (ITEMS, "count"))


def is_a_total(text: str) -> bool:
    call = _CALL.fullmatch(text)
    return call is not None and (call[1].lower() == "count" or _function(call[1]) is not None)


def parse(text: str, namer: Namer, argument: str) -> Aggregate | None:
    call = _CALL.fullmatch(text)
    if call is None or not is_a_total(text):
        return None
    if (function := _function(call[1])) is None:
        raise InvalidRequest(argument, f"without count(X). A group has items, {listed()}")
    if is_a_total(call[2].strip()):
        raise InvalidRequest(argument, "a total of a column, not of another total")
    column = namer.column(call[2], argument)
    if not (column.kind.can_be_added or function.of_others):
        raise InvalidRequest(
            argument, f"min(), median() or max() for a time or a choice, such as max({column.name})"
        )
    return Aggregate(function, column)


def _function(name: str) -> Function | None:
    return next((it for it in FUNCTIONS if name.lower() in (it.name, *it.aliases)), None)
