"""The operators: how each is spelled, and what it tests."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from batch_reader.service.columns.bounds import ORDERINGS, is_ordered, ordering_against
from batch_reader.service.columns.kinds import TEXT, Bound, Kind, Test, as_text, has_value
from batch_reader.service.errors import Unfit
from batch_reader.service.reports.loose import fold
from batch_reader.service.reports.phrases import Phrase
from batch_reader.service.reports.wrapping import first_line

MAX_PHRASES = 20  # In one condition. Each costs a pass over the reports.

EQUALS, CONTAINS, HAS_WORD, STARTS_WITH = "=", "contains", "has word", "starts with"

_TWO_WORDS = re.compile(r"[A-Za-z]++[ -][A-Za-z]++")
_HYPHEN = re.compile(r"(?<=[A-Za-z])-(?=[A-Za-z])")
_NOT = r"(?:(?:does[ _])?not|doesn['’]?t)[ _]++"


@dataclass(frozen=True)
class Comparator:
    name: str
    pattern: str  # Its other spellings too.
    negates: str = ""

    @property
    def test(self) -> str:
        """The name of the operator that it is, or negates."""
        return self.negates or self.name


OPERATORS = (
    Comparator("=", "==?|＝"),
    Comparator("!=", "!=|<>|≠", negates=EQUALS),
    Comparator("<", "<(?![=>])|＜"),
    Comparator("<=", "<=|≤"),
    Comparator(">", ">(?!=)|＞"),
    Comparator(">=", ">=|≥"),
    Comparator(CONTAINS, "contains"),
    Comparator(HAS_WORD, "has[ _]++word"),
    Comparator(STARTS_WITH, "starts[ _]*+with"),
    Comparator("not contains", f"{_NOT}contains?", negates=CONTAINS),
    Comparator("not has word", f"{_NOT}ha(?:s|ve)[ _]++word", negates=HAS_WORD),
    Comparator("not starts with", f"{_NOT}starts?[ _]*+with", negates=STARTS_WITH),
)
BY_NAME = {each.name: each for each in OPERATORS}
ANY_OPERATOR = re.compile(
    "|".join(
        rf'(?<=[\s"])({each.pattern})(?=[\s"]|$)' if each.name[0].isalpha() else f"({each.pattern})"
        for each in OPERATORS
    ),
    re.IGNORECASE,
)


def operator_of(match: re.Match[str]) -> Comparator:
    return OPERATORS[(match.lastindex or 0) - 1]


def equals(kind: Kind, texts: Sequence[str]) -> Test:
    """`""` stands for no value."""
    is_one_of_them = kind.equals(list(filter(None, texts)))
    if "" in texts:
        return lambda value: not has_value(value) or is_one_of_them(value)
    return lambda value: value is not None and is_one_of_them(value)


def is_beyond(symbol: str, bounds: Sequence[Bound]) -> Test:
    checks = [(read, ordering_against(symbol, limit)) for read, limit in bounds]

    def test(value: Any) -> bool:
        if value is not None:
            for read, is_in_order in checks:
                if (found := read(value)) is not None and is_in_order(found):
                    return True
        return False

    return test


def phrases_of(name: str, texts: Sequence[str]) -> tuple[Phrase, ...]:
    if len(texts) > MAX_PHRASES:
        raise Unfit(f"{name} takes at most {MAX_PHRASES} values")
    spellings = dict.fromkeys(each for text in texts for each in _with_or_without_hyphens(text))
    phrases = tuple(Phrase(text, whole_words=name == HAS_WORD) for text in spellings)
    if not all(phrase.folded for phrase in phrases):
        raise Unfit(f"{name} takes text with more than spaces, asterisks and backticks")
    return phrases


def _with_or_without_hyphens(text: str) -> list[str]:
    """`stop loss` is also `stop-loss`. A longer phrase would have too many spellings to try."""
    if _TWO_WORDS.fullmatch(text):
        return [text, text.replace(" ", "-"), text.replace("-", " ")]
    return [text, _HYPHEN.sub(" ", text)]


def has_a_phrase(name: str, phrases: Sequence[Phrase]) -> Test:
    if name != STARTS_WITH:
        return lambda value: value is not None and any(it.is_in(as_text(value)) for it in phrases)
    starts = tuple(phrase.folded for phrase in phrases)

    def starts_with_one(value: Any) -> bool:
        text = as_text(value)  # With its marks and wrapping, or without.
        return any(
            fold(it).lstrip().startswith(starts) for it in (first_line(text), TEXT.line(text))
        )

    return starts_with_one


def between(name: str, ours: Kind, theirs: Kind) -> Callable[[Any, Any], bool | None]:
    """The test of two columns' values. None where they cannot be compared."""

    def equal(left: Any, right: Any) -> bool:
        if left is None or right is None:
            return not has_value(left) and not has_value(right)
        return bool(ours.identity(left) == theirs.identity(right))

    def ordered(left: Any, right: Any) -> bool | None:
        if left is None or right is None:
            return None
        left, right = ours.magnitude(left), theirs.magnitude(right)
        is_number = [isinstance(each, int | float) for each in (left, right)]
        if left is None or right is None or is_number[0] != is_number[1]:
            return None
        return is_ordered(left, name, right)

    def textual(left: Any, right: Any) -> bool:
        phrase = Phrase(first_line(as_text(right)), whole_words=name == HAS_WORD)
        return bool(phrase.folded) and has_a_phrase(name, [phrase])(left)

    if name == EQUALS:
        return equal
    return ordered if name in ORDERINGS else textual
