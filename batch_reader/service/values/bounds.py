"""What a condition compares with: a number, or a stretch of time."""

import operator
import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Any

from batch_reader.service.errors import Unfit
from batch_reader.service.values.dates import reading as dates
from batch_reader.service.values.dates.reading import Span
from batch_reader.service.values.numbers.digits import Amount, narrowed, numbers_in

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

A_TIME = "a time such as 2026-03-01 or 2026-03-01T14:30 (UTC, unless it says otherwise)"

_MIRRORED = str.maketrans("<>", "><")
_YEAR = re.compile(r"(?:1[5-9]|2[01])[0-9]{2}")
_LIKE_A_TIME = re.compile(
    r"\d{1,2}:\d\d(?!\d)|\d{1,2} ?[ap]m\b|\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?!\d)|\d{4}-\d\d$", re.I
)
_SMALL_M = re.compile(r"[\d.,]+ ?[mb]")
_BEFORE_A_NUMBER = re.compile(r"[\s~≈(]*+(?:about |约)?", re.IGNORECASE)
_A_UNIT = re.compile(r"[^\x00-\x7f\d]*+(?:[ /][^\W\d_]++){0,3}[).]?")  # Nothing, or one in words.
_A_SECOND_BOUND = re.compile(r"\b(?:and|or|to|but)\b|\d\D{0,9}(?<![eE^])[-~到至] ?\W?\d", re.I)
_SCALE_WORDS = ("thousand", "million", "billion", "trillion")


def year_in(text: str) -> Span | None:
    return dates.whole_year(int(text)) if _YEAR.fullmatch(text) else None


def span_of(text: str) -> Span | None:
    return dates.only_date(text) or year_in(text)


def is_like_a_time(text: str) -> bool:
    return bool(_LIKE_A_TIME.match(text)) or dates.has_a_date(text)


def time_bound(text: str) -> Span:
    if span := span_of(text):
        return span
    raise Unfit(f"it takes {A_TIME}")


def number_bound(text: str) -> Amount:
    text = narrowed(text)
    if _SMALL_M.fullmatch(text):
        raise Unfit("write M or B for millions or billions, and leave out a unit")
    written = None if is_like_a_time(text) else next(iter(numbers_in(text, 1)), None)
    if written is None or not _BEFORE_A_NUMBER.fullmatch(text, 0, written.start):
        raise Unfit("it takes a number, such as 500, 1.5M or 40 kg")
    if _A_SECOND_BOUND.search(text):
        raise Unfit("give each bound a whole condition: Cost > 5 and Cost < 8")
    word = written.amount.word.lower()
    if meant := get_close_matches(word, _SCALE_WORDS, 1, 0.6 if word in ("mil", "bil") else 0.75):
        raise Unfit(f"write {meant[0]}, if that is meant")
    if not _A_UNIT.fullmatch(text, written.end):
        raise Unfit("it takes one number, such as 500, 1.5M or 40 kg")
    return written.amount


def is_a_number(text: str) -> bool:
    try:
        number_bound(text)
    except Unfit:
        return False
    return True


def ordering_against(symbol: str, bound: Any) -> Callable[[Any], bool]:
    """A day or a month as a bound means all of it: noon is neither before nor after its day."""
    if isinstance(bound, Span):
        if symbol in ("<", ">="):
            return ordering_against(symbol, bound.start)
        return ordering_against("<" if symbol == "<=" else ">=", bound.end)
    return partial(ORDERINGS[symbol.translate(_MIRRORED)], bound)
