"""The operators: how each is spelled, and what it tests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from batch_reader.service.errors import Unfit
from batch_reader.service.text.folding import fold
from batch_reader.service.text.phrases import Phrase
from batch_reader.service.text.wrapping import bare, first_line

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

    @property
    def is_a_search(self) -> bool:
        return self.name[0].isalpha()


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
        rf'(?<=[\s"])({each.pattern})(?=[\s"]|$)' if each.is_a_search else f"({each.pattern})"
        for each in OPERATORS
    ),
    re.IGNORECASE,
)


def operator_of(match: re.Match[str]) -> Comparator:
    return OPERATORS[(match.lastindex or 0) - 1]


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


@dataclass(frozen=True)
class Search:
    """Tests whether a text contains, has as a word, or starts with any of these values."""

    test: str
    values: tuple[str, ...]

    @cached_property
    def _phrases(self) -> tuple[Phrase, ...]:
        return phrases_of(self.test, self.values)

    def __call__(self, text: str) -> bool:
        if self.test != STARTS_WITH:
            return any(phrase.is_in(text) for phrase in self._phrases)
        starts = tuple(phrase.folded for phrase in self._phrases)
        line = first_line(text)  # With its marks and wrapping, or without.
        return any(fold(each).lstrip().startswith(starts) for each in (line, bare(line)))
