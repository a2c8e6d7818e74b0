"""What each operator tests. A test takes one value of a column."""

import operator
import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from batch_reader.service.columns import comparing
from batch_reader.service.columns.built_in import Column, Kind
from batch_reader.service.columns.comparing import as_text
from batch_reader.service.reports import values
from batch_reader.service.reports.loose import fold
from batch_reader.service.reports.phrases import Phrase

Test = Callable[[Any], bool]

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SEARCHES = ("contains", "has word")

_CLOCK_TIME = re.compile(r"\d{1,2}:\d\d(?!\d)|\d{1,2} ?[ap]m\b", re.IGNORECASE)
_OTHER_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?!\d)|\d{4}-\d\d$")
_SMALL_M = re.compile(r"[\d.,]+ ?[mb]")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SWITCHES = {"yes": "true", "1": "true", "no": "false", "0": "false"}
_A_TIME = "a time such as 2026-03-01 or 2026-03-01T14:30 (UTC, unless it says otherwise)"


class Unfit(Exception):
    """The value does not suit the column or the operator. The message says what would."""


def has_value(value: Any) -> bool:
    return bool(value and not value.isspace()) if isinstance(value, str) else value is not None


def word_of(column: Column, text: str) -> str:
    """The word of a choice column that `text` spells."""
    word = re.sub("[ -]", "_", text.strip().lower())
    choices = column.choice.values if column.choice else ()
    return _SWITCHES.get(word, word) if "true" in choices else word


def equals(column: Column, texts: Sequence[str]) -> Test:
    if column.choice:
        words = {*texts, *(word_of(column, text) for text in texts)} - {""}
        words_and_switches = words | {word == "true" for word in words & {"true", "false"}}
        if "" not in texts:
            return words_and_switches.__contains__
        return lambda value: value in words_and_switches or not has_value(value)
    if column.kind is Kind.TIME:
        periods = [_period(text) for text in texts if text]
        return lambda it: any(start <= it < end for start, end in periods) if it else "" in texts
    wanted = set(map(comparing.identity, texts))
    if column.kind is Kind.NUMBER and any(isinstance(each, str | datetime) for each in wanted):
        raise Unfit(f"{column.name} takes a number")
    return lambda value: comparing.identity(value) in wanted


def _period(text: str) -> tuple[datetime, datetime]:
    """A date stands for its day."""
    if (start := values.only_time(text)) is None or start.year == datetime.max.year:  # noqa: DTZ901
        raise Unfit(f"it takes {_A_TIME}")
    return start, start + (timedelta(days=1) if _DAY.fullmatch(text) else timedelta.resolution)


def bound_of(column: Column, text: str) -> values.Number | datetime:
    """What `<` or `>` compares with."""
    if column.kind is not Kind.NUMBER and (moment := values.leading_time(text)):
        return moment
    if column.kind is Kind.TIME or _CLOCK_TIME.match(text) or _OTHER_DATE.match(text):
        wanted = "a number" if column.kind is Kind.NUMBER else _A_TIME
        raise Unfit(f"it takes {wanted}")
    if _SMALL_M.fullmatch(text):
        raise Unfit("write M or B for millions or billions, and leave out a unit")
    if (number := values.first_number(text)) is None:
        raise Unfit("< and > take a number or an ISO date")
    return number


def is_ordered(symbol: str, bounds: Sequence[values.Number | datetime]) -> Test:
    compare = ORDERINGS[symbol]

    def test(value: Any) -> bool:
        for bound in bounds:
            read = comparing.time if isinstance(bound, datetime) else comparing.number
            if (found := read(value)) is not None and compare(found, bound):
                return True
        return False

    return test


def phrases_of(name: str, texts: Sequence[str]) -> tuple[Phrase, ...]:
    phrases = tuple(Phrase(text, whole_words=name == "has word") for text in texts)
    if not all(phrase.folded for phrase in phrases):
        raise Unfit(f"{name} takes text with more than spaces, asterisks and backticks")
    return phrases


def holds_a_phrase(phrases: Sequence[Phrase]) -> Test:
    return lambda value: value is not None and any(it.is_in(as_text(value)) for it in phrases)


def starts_with(phrases: Sequence[Phrase]) -> Test:
    starts = tuple(phrase.folded for phrase in phrases)
    return lambda value: fold(values.first_line(as_text(value))).lstrip().startswith(starts)


def between_columns(name: str) -> Callable[[Any, Any], bool]:
    """The operator for a value of this batch and one of the baseline."""

    def ordered(left: Any, right: Any) -> bool:
        bound = comparing.magnitude(right)
        return bound is not None and is_ordered(name, [bound])(left)

    def textual(left: Any, right: Any) -> bool:
        phrase = Phrase(values.first_line(as_text(right)), whole_words=name == "has word")
        test = holds_a_phrase if name in SEARCHES else starts_with
        return bool(phrase.folded) and test([phrase])(left)

    if name in ("=", "!="):
        return lambda a, b: (comparing.identity(a) == comparing.identity(b)) == (name == "=")
    return ordered if name in ORDERINGS else textual
