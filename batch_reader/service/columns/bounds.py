"""What a condition compares with: a number, or a stretch of time."""

import operator
import re
from collections.abc import Callable
from datetime import datetime
from difflib import get_close_matches
from functools import partial
from typing import Any

from batch_reader.service.errors import Unfit
from batch_reader.service.reports import dates, numbers
from batch_reader.service.reports.dates import Span
from batch_reader.service.reports.numbers import Number
from batch_reader.service.reports.units import MEASURES, SCALES

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

A_TIME = "a time such as 2026-03-01 or 2026-03-01T14:30 (UTC, unless it says otherwise)"

_MIRRORED = str.maketrans("<>", "><")
_YEAR = re.compile(r"(?:1[5-9]|2[01])[0-9]{2}")
_LIKE_A_TIME = re.compile(
    r"\d{1,2}:\d\d(?!\d)|\d{1,2} ?[ap]m\b|\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?!\d)|\d{4}-\d\d$", re.I
)
_SMALL_M = re.compile(r"[\d.,]+ ?[mb]")
# After a number: nothing, a scale such as /7, or a unit in words.
_A_UNIT = re.compile(r"(?:/\d{1,3}|[^\x00-\x7f\d]*+)(?:[ /][^\W\d_]++){0,3}[).]?")
_A_SECOND_BOUND = re.compile(r"\b(?:and|or|to|but)\b", re.IGNORECASE)
_SCALE_WORDS = [each for each in SCALES if each.endswith(("illion", "sand"))]


def year_in(text: str) -> Span | None:
    return dates.whole_year(int(text)) if _YEAR.fullmatch(text) else None


def time_bound(text: str) -> Span:
    if span := dates.only_date(text) or year_in(text):
        return span
    raise Unfit(f"it takes {A_TIME}")


def number_bound(text: str) -> Number:
    if _LIKE_A_TIME.match(text) or dates.first_date(text):
        raise Unfit("it takes a number")
    if _SMALL_M.fullmatch(text):
        raise Unfit("write M or B for millions or billions, and leave out a unit")
    amount = numbers.first_amount(text)
    if amount is None or amount.in_prose:
        raise Unfit(
            "it takes a number or a date. To put words in order, write choice(X, low, high)"
        )
    if _A_SECOND_BOUND.search(amount.rest):
        raise Unfit("give each bound a whole condition: Cost > 5 and Cost < 8")
    word = amount.rest.strip().lower()
    if word not in MEASURES and (
        meant := get_close_matches(word, _SCALE_WORDS, 1, 0.6 if word in ("mil", "bil") else 0.75)
    ):
        raise Unfit(f"write {meant[0]}, if that is meant")
    if not (_A_UNIT.fullmatch(amount.rest) and numbers.is_well_formed(text)):
        raise Unfit("it takes one number, such as 500, 1.5M or 40 kg")
    return amount.number


def number_or_time_bound(text: str) -> Number | Span:
    if _LIKE_A_TIME.match(text) or dates.first_date(text):
        return time_bound(text)
    return number_bound(text)


def is_ordered(found: Any, symbol: str, bound: Any) -> bool:
    """A day or a month as a bound means all of it: noon is neither before nor after its day."""
    if not isinstance(bound, Span):
        return bool(ORDERINGS[symbol](found, bound))
    moment: datetime = found
    if symbol in ("<", ">="):
        return (moment < bound.start) == (symbol == "<")
    return (moment < bound.end) == (symbol == "<=")


def ordering_against(symbol: str, bound: Any) -> Callable[[Any], bool]:
    """`is_ordered` for one bound and many values."""
    if isinstance(bound, Span):
        return lambda found: is_ordered(found, symbol, bound)
    return partial(ORDERINGS[symbol.translate(_MIRRORED)], bound)
