"""`sum()`, `mean()`, `min()` and `max()`, and the running totals of a group."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from batch_reader.service.columns import comparing
from batch_reader.service.columns.built_in import Column, Kind
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.language.naming import Namer

ITEMS = "items"

_CALL = re.compile(r"(sum|mean|avg|average|min|max|median|count)\((.*)\)", re.I | re.DOTALL)
_DIGITS_SHOWN = 12  # More would show the noise of adding floats.


@dataclass(frozen=True)
class Aggregate:
    function: str
    column: Column

    @property
    def name(self) -> str:
        return f"{self.function}({self.column.name})"

    def operand(self, value: Any) -> Any:
        read = comparing.magnitude if self.function in ("min", "max") else comparing.number
        return read(value)


def is_a_count(text: str, *, grouped: bool) -> bool:
    """Every group has `items`, so asking for it adds nothing."""
    word = text.lower().replace(" ", "")
    return word in ("count()", "count(*)") or (grouped and word in (ITEMS, "count"))


def parse(text: str, namer: Namer, argument: str) -> Aggregate | None:
    if (call := _CALL.fullmatch(text)) is None:
        return None
    function = {"avg": "mean", "average": "mean"}.get(call[1].lower(), call[1].lower())
    if function in ("median", "count"):
        raise InvalidRequest(
            argument, f"without {function}(). A group has items, sum(), mean(), min() and max()"
        )
    column = namer.column(call[2], argument)
    if column.kind is Kind.TIME and function in ("sum", "mean"):
        raise InvalidRequest(argument, f"min() or max() for a time, such as max({column.name})")
    return Aggregate(function, column)


@dataclass(slots=True)
class Total:
    """One aggregate of one group, so far."""

    count: int = 0
    value: Any = None

    def add(self, function: str, value: Any, count: int = 1) -> None:
        if not self.count:
            self.value = value
        elif function in ("sum", "mean"):
            self.value += value
        elif isinstance(value, datetime) == isinstance(self.value, datetime):
            self.value = (min if function == "min" else max)(self.value, value)
        elif isinstance(value, datetime):  # Among dates, a stray number counts for nothing.
            self.value = value
        self.count += count

    def result(self, function: str) -> Any:
        value = self.value / self.count if function == "mean" and self.count else self.value
        return float(f"{value:.{_DIGITS_SHOWN}g}") if isinstance(value, float) else value
