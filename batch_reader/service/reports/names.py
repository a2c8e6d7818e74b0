"""How the name of a key, a label or a heading is spelled, and when two are the same."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from batch_reader.service.reports.spelling_search import SpellingSearch
from batch_reader.service.text.folding import UNSPACED, UNSPACED_CHARACTER, fold
from batch_reader.service.text.words import CURRENCY_SIGNS

# The names of what `\\boxed{…}` holds.
ANSWERS = (
    "answer",
    "final answer",
    "答案",
    "答え",
    "解答",
    "정답",
    "respuesta",
    "antwort",
    "ответ",
)
SCORES = ("score", "final score", "rating", "grade", "评分", "得分", "分数", "点数", "점수")

_SEPARATORS = re.compile(r"[-_ ]+")
_DECORATION = re.compile(r"^[\W_]+")
_BEFORE_A_NUMBER = re.compile(
    rf"[ _]*+([<>≤≥]=?|[-+])(?= ?[{CURRENCY_SIGNS}]?\d)"
)  # As in `>50 years`.
_SIGN = re.compile(rf"[\s*_`]*+([{CURRENCY_SIGNS}%])")
_NUMBERING = re.compile(
    r"""[\W_]*+
    (?: (?i:part|section|chapter|step) \ (?:\d{1,3}|[IVX]{1,5}) \b [.:：)]?
      | \d{1,3} (?:\.\d{1,3})*+ (?: [.、．)）:：] | (?=\s) | (?=[^\x00-\x7f]) )
      | (?:[IVX]{1,5}|[A-Za-z]) [.)] (?=\s)
      | 第 [一二三四五六七八九十\d]{1,3} (?:部分|[章节]) [、:：]?
      | [一二三四五六七八九十]{1,3} [、.．)）:：\s]
    ) \s*+""",
    re.VERBOSE,
)
_FINAL = re.compile(
    r"(?:final|revised|corrected|updated|최종) (?=\S)|(?:最终|最終|修正后)的?(?=\S)"
)
_BRACKET = re.compile(r"(?<=[^\s*_]) [\s*_]*+ [(（] ([^()（）]*+) [)）] [\s*_:：]*+ $", re.VERBOSE)
_REMEMBERED_CHARS = 120


class Spelling(NamedTuple):
    """A name, taken apart: `Final cost (USD)` is a `cost`."""

    key: str
    core: str
    prefix: str
    bracket: str  # As written, since it may hold a unit.
    sign: str  # What tells `$ change` from `% change`.


def name_key(name: str) -> str:
    """Loose, with `_` and `-` as spaces, and without a leading emoji or a closing colon."""
    return spelling_of(name).key


def spelling_of(name: str) -> Spelling:
    return (_remembered_spelling if len(name) <= _REMEMBERED_CHARS else _spelling)(name)


def _spelling(name: str) -> Spelling:
    bracket, sign = _BRACKET.search(name), _SIGN.match(name)
    key = _key(name)
    core = _key(name[: bracket.start()]) if bracket else key
    prefix = _FINAL.match(core)
    return Spelling(
        key=key,
        core=core[prefix.end() :] if prefix else core,
        prefix=prefix[0] if prefix else "",
        bracket=bracket[1] if bracket else "",
        sign=sign[1] if sign else "",
    )


_remembered_spelling = lru_cache(maxsize=8_192)(_spelling)  # Reports spell the same few names.


def _key(name: str) -> str:
    folded = fold(name)
    sign = _BEFORE_A_NUMBER.match(folded)
    words = _DECORATION.sub("", _SEPARATORS.sub(" ", folded)).rstrip(" :")
    return sign[1] + words if sign else words


def without_numbering(heading: str) -> str:
    numbering = _NUMBERING.match(heading)
    return heading[numbering.end() :] if numbering else heading


class Name:
    """A name to look up in many reports."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spelling = spelling_of(text)
        self.key = self.spelling.key
        self._hash = hash(self.key)
        self._identity = self.spelling.sign, self.key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Name) and self._identity == other._identity

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"Name({self.spelling.sign + self.key!r})"

    def is_spelled(self, text: str) -> bool:
        """`Score` is also spelled `Final score` and `Score (1-10)`, but not the other way round."""
        ours, theirs = self.spelling, spelling_of(text)
        return (
            ours.core == theirs.core
            and ours.prefix in ("", theirs.prefix)
            and ours.sign in ("", theirs.sign)
            and (not ours.bracket or ours.key == theirs.key)
        )

    @cached_property
    def path(self) -> "tuple[Name, Name] | None":
        """The A and the B of `A.B`."""
        outer, _, inner = self.text.rpartition(".")
        return (Name(outer), Name(inner)) if name_key(outer) and name_key(inner) else None

    @cached_property
    def as_words(self) -> re.Pattern[str]:
        """Matches the name in a sentence."""
        words = "[-_ ]".join(map(re.escape, self.key.split()))
        return re.compile(rf"(?<![a-z]){words}(?![a-z])", re.IGNORECASE)

    @cached_property
    def search(self) -> SpellingSearch:
        return SpellingSearch(self.spelling.core or self.key)

    def starts_a_word_of(self, key: str) -> bool:
        return bool(self._in_a_heading.search(key))

    @cached_property
    def _in_a_heading(self) -> re.Pattern[str]:
        word_start = "" if UNSPACED_CHARACTER.match(self.key) else rf"(?<![^\W{UNSPACED}])"
        return re.compile(word_start + re.escape(self.key))
