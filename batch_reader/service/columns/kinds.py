"""The kinds of value. Each says, once, how its values compare, sort, group and add up."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import Any, NamedTuple

from batch_reader.service import arguments
from batch_reader.service.columns import bounds
from batch_reader.service.errors import Unfit
from batch_reader.service.reports import dates, numbers, values
from batch_reader.service.reports.choices import Choices
from batch_reader.service.reports.dates import Span
from batch_reader.service.reports.loose import fold
from batch_reader.service.reports.numbers import Amount, Number
from batch_reader.service.reports.wrapping import bare, first_line

Test = Callable[[Any], bool]
Magnitude = Number | datetime

_SORTED_CHARS = 200  # Of a text. A sort holds this much of each of 100,000 rows.
_SWITCHES = {"yes": "true", "1": "true", "no": "false", "0": "false"}
_LIST_NUMBER = re.compile(r"\s*+(?:1[.)、] (?=\S.*\n\s*2[.)、] )|[(（]1[)）] ?(?=\w))")

# Labels repeat a few short values thousands of times, and several notes read each value.
_remembered = lru_cache(maxsize=512)
_bare = _remembered(bare)
_identity = _remembered(values.identity)
_first_amount = _remembered(numbers.first_amount)
_first_date = _remembered(dates.first_date)


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return value.isoformat() if isinstance(value, date) else str(value).lower()


def has_value(value: Any) -> bool:
    return bool(value and not value.isspace()) if isinstance(value, str) else value is not None


class Bound(NamedTuple):
    """What `<` or `>` compares with, and how a value is read for that."""

    read: Callable[[Any], Any]
    limit: Number | Span


class Kind:
    """Its methods get values that are not None."""

    can_be_added = True
    is_text = False  # Then a number or a date has to be read out of it, and may not be there.

    def identity(self, value: Any) -> Any:
        """The same for values that are equal, and so in one group. None for no value."""
        return value

    def label(self, value: Any) -> Any:
        """How its group is shown."""
        return value

    def number(self, value: Any) -> Number | None:
        return None

    def moment(self, value: Any) -> datetime | None:
        return None

    def magnitude(self, value: Any) -> Magnitude | None:
        """For `min()`, `max()` and `median()`, and for order against another column."""
        return self.moment(value) or self.number(value)

    def with_magnitude(self, magnitude: Any) -> Any:
        """The value that such a total shows."""
        return magnitude

    def sort_key(self, value: Any) -> Magnitude | str | None:
        return self.magnitude(value)

    def equals(self, texts: Sequence[str]) -> Test:
        """Whether a value is one of these, as a condition spells them."""
        raise NotImplementedError

    def bound(self, text: str) -> Bound:
        raise NotImplementedError


class Numbers(Kind):
    def number(self, value: Any) -> Any:
        return value

    magnitude = sort_key = number

    def equals(self, texts: Sequence[str]) -> Test:
        return frozenset(map(bounds.number_bound, texts)).__contains__

    def bound(self, text: str) -> Bound:
        return Bound(self.number, bounds.number_bound(text))


class Times(Kind):
    can_be_added = False

    def moment(self, value: Any) -> Any:
        return value

    def equals(self, texts: Sequence[str]) -> Test:
        spans = list(map(bounds.time_bound, texts))
        return lambda value: any(start <= self.moment(value) < end for start, end in spans)

    def bound(self, text: str) -> Bound:
        return Bound(self.moment, bounds.time_bound(text))


class Days(Times):
    def moment(self, value: Any) -> datetime:
        return datetime.combine(value, time(), UTC)

    def with_magnitude(self, magnitude: Any) -> Any:
        return magnitude.date()


class Names(Kind):
    """Text whose digits are no amount, such as a key or an error: `3.10` is not `3.1`."""

    is_text = True

    def line(self, value: str) -> str:
        return first_line(value)

    def identity(self, value: Any) -> Any:
        return values.loosely(first_line(value)) or None

    def label(self, value: Any) -> Any:
        return self.line(value) or None

    def amount(self, value: str) -> Amount | None:
        if numbering := _LIST_NUMBER.match(value):
            # It speaks only of the list's first entry, which is as doubtful as a number in prose.
            amount = _first_amount(self.line(value[numbering.end() :]))
            return amount and amount._replace(in_prose=True)
        return _first_amount(self.line(value))

    def number(self, value: Any) -> Number | None:
        amount = self.amount(value)
        return amount.number if amount else None

    def moment(self, value: Any) -> datetime | None:
        return _first_date(self.line(value))

    def magnitude(self, value: Any) -> Magnitude | None:
        moment = self.moment(value)
        if moment and dates.leading_date(self.line(value)):
            return moment
        number = self.number(value)
        return moment if number is None else number

    def sort_key(self, value: Any) -> Magnitude | str | None:
        number = numbers.only_number(line := self.line(value))
        return _alphabetical(line) if number is None else number

    def equals(self, texts: Sequence[str]) -> Test:
        wanted = set(map(self.identity, texts))
        return lambda value: self.identity(value) in wanted

    def bound(self, text: str) -> Bound:
        if year := bounds.year_in(text):  # A number, unless the value is a date.
            return Bound(self._number_or_year, year.start.year)
        limit = bounds.number_or_time_bound(text)
        return Bound(self.moment if isinstance(limit, Span) else self.number, limit)

    def _number_or_year(self, value: Any) -> Number | None:
        magnitude = self.magnitude(value)
        return magnitude.year if isinstance(magnitude, datetime) else magnitude


class Texts(Names):
    """What a model wrote. Marks and wrapping are no part of it."""

    def line(self, value: str) -> str:
        return _bare(first_line(value))

    def identity(self, value: Any) -> Any:
        return _identity(line) if (line := first_line(value)) else None

    def sort_key(self, value: Any) -> Magnitude | str | None:
        magnitude = self.magnitude(value)
        return _alphabetical(self.line(value)) if magnitude is None else magnitude

    def equals(self, texts: Sequence[str]) -> Test:
        is_the_same = super().equals(texts)
        spans = list(filter(None, map(dates.only_date, texts)))
        if not spans:
            return is_the_same

        def test(value: Any) -> bool:
            moment = self.moment(value)
            is_within = moment is not None and any(start <= moment < end for start, end in spans)
            return is_within or is_the_same(value)

        return test


class Statuses(Names):
    """One of the few words that the host stores."""

    def __init__(self, words: arguments.Choice) -> None:
        self.words = words

    def word(self, text: str) -> str:
        return re.sub("[ -]", "_", text.strip().lower())

    def equals(self, texts: Sequence[str]) -> Test:
        return {*texts, *map(self.word, texts)}.__contains__


class Flags(Numbers):
    """True counts as 1."""

    def number(self, value: Any) -> int:
        return int(value)

    magnitude = sort_key = number

    def equals(self, texts: Sequence[str]) -> Test:
        words = {_SWITCHES.get(text.lower(), text.lower()) for text in texts}
        if not words <= {"true", "false"}:
            raise Unfit(
                "it takes true or false. For a label in the reports, write report.Truncated"
            )
        return {word == "true" for word in words}.__contains__


class Ranks(Kind):
    """One of a `choice()`, in the order given."""

    can_be_added = False

    def __init__(self, choices: Choices) -> None:
        self.choices = choices

    def magnitude(self, value: Any) -> int:
        return self.choices.shown.index(value)

    def with_magnitude(self, magnitude: Any) -> Any:
        return self.choices.shown[magnitude]

    def equals(self, texts: Sequence[str]) -> Test:
        return set(map(self._choice, texts)).__contains__

    def bound(self, text: str) -> Bound:
        return Bound(self.magnitude, self.magnitude(self._choice(text)))

    def _choice(self, text: str) -> str:
        if (choice := self.choices.named(text)) is None:
            raise Unfit(f"it takes one of its choices: {', '.join(self.choices.shown)[:200]}")
        return choice


class CauseIds(Kind):
    """The groups that an item is in."""

    USE = (
        "group takes = or != and the id of a group in the summary, such as "
        "group = 3fa85f6457174562. For a label in the reports, write report.Group"
    )

    def equals(self, texts: Sequence[str]) -> Test:
        if not all(re.fullmatch(arguments.GROUP.pattern, text) for text in texts):
            raise Unfit(self.USE)
        return lambda ids: not ids.isdisjoint(texts)


def _alphabetical(line: str) -> str | None:
    return fold(line[:_SORTED_CHARS]).strip() or None


NUMBER, TIME, DAY, NAME, TEXT, FLAG = Numbers(), Times(), Days(), Names(), Texts(), Flags()
