"""The kinds of the host's own columns."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from batch_reader.service import arguments
from batch_reader.service.errors import Unfit
from batch_reader.service.text.folding import loosely
from batch_reader.service.values import bounds
from batch_reader.service.values.dates.reading import Span
from batch_reader.service.values.kind import Kind, Test, alphabetical
from batch_reader.service.values.numbers import units
from batch_reader.service.values.numbers.digits import Number

_SWITCHES = {"yes": "true", "1": "true", "no": "false", "0": "false"}
_NUMBER = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")


class Numbers(Kind):
    name = "number"

    def __init__(self, unit: str = "") -> None:
        self.unit = unit

    def equal_to(self, literal: str) -> Test:
        number = self.bound(literal)
        return lambda value: bool(value == number)

    def magnitudes(self, values: Sequence[Any]) -> Sequence[Any]:
        return values

    def bound(self, literal: str) -> Number:
        amount = bounds.number_bound(literal)
        if not amount.unit:
            return amount.number
        if units.family_of(amount.unit) != units.family_of(self.unit):
            raise Unfit(f"it takes a number without {amount.unit}")
        return units.converted(amount.number, amount.unit, self.unit)


class Flags(Numbers):
    """True counts as 1."""

    def equal_to(self, literal: str) -> Test:
        word = _SWITCHES.get(literal.lower(), literal.lower())
        if word not in ("true", "false"):
            raise Unfit(
                "it takes true or false. For a label in the reports, write report.Truncated"
            )
        return lambda value: bool(value == (word == "true"))

    def magnitudes(self, values: Sequence[Any]) -> Sequence[Any]:
        return list(map(int, values))


class Times(Kind):
    name = "date"

    def equal_to(self, literal: str) -> Test | None:
        start, end = self.bound(literal)
        return lambda value: bool(start <= value < end)

    def magnitudes(self, values: Sequence[Any]) -> Sequence[Any]:
        return values

    def bound(self, literal: str) -> Span:
        return bounds.time_bound(literal)


class Names(Kind):
    """Text whose digits are no amount, such as a key: `3.10` is not `3.1`."""

    def keys(self, value: str) -> Iterable[tuple[Hashable, Any]]:
        return [(loosely(value), value)]

    def equal_to(self, literal: str) -> Test:
        key = loosely(literal)
        return lambda value: loosely(value) == key

    def sort_keys(self, values: Sequence[str]) -> Sequence[Any]:
        return [float(name) if _NUMBER.fullmatch(name) else alphabetical(name) for name in values]


class Statuses(Names):
    """One of the few words that the host stores."""

    def __init__(self, words: arguments.Choice) -> None:
        self.words = words

    def word(self, text: str) -> str:
        return re.sub("[ -]", "_", text.strip().lower())

    def equal_to(self, literal: str) -> Test:
        return {literal, self.word(literal)}.__contains__

    def magnitudes(self, values: Sequence[Any]) -> Sequence[Any]:
        raise Unfit(
            f"{self.words.name} has no order. Write status = failed and baseline.status = succeeded"
        )


class CauseIds(Kind):
    """The groups that an item is in."""

    def equal_to(self, literal: str) -> Test:
        return lambda ids: literal in ids


NUMBER, TIME, NAME, FLAG = Numbers(), Times(), Names(), Flags()
