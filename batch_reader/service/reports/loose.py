"""Comparing text loosely: as a person would call two spellings the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain

from batches.expressions import RAREST_FIRST

# Thai, Lao, Myanmar, Khmer, kana and Han, for a character class.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"

_ACCENTS = "".join(map(chr, range(0x300, 0x370)))
_IGNORED = f"*`\u00ad\u200b\u200c\u200d\u2060\ufe0e\ufe0f\ufeff{_ACCENTS}"
_ALIKE = {
    **dict.fromkeys(_IGNORED, ""),
    **dict.fromkeys('"‘’‚‛“”„‟′″´ʼ«»‹›「」『』', "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict(zip("øłđħı", "oldhi", strict=True)),  # Unicode does not take these accents apart.
}
_AFTER_CYRILLIC = "\u0530"
# All that can fold to something else: not Han or Hangul, and of the higher planes only letter case.
_FOLDING_RANGES = (range(0x3400), range(0xA640, 0xAC00), range(0xF900, 0x10000))
_CASED_RANGES = (range(0x10400, 0x10D00), range(0x118A0, 0x118C0), range(0x1E900, 0x1E922))

_SPACES = re.compile("  +")
# Vowel signs of Hebrew, Arabic and the Indic scripts are part of a word, though `\w` omits them.
_WORD = re.compile(
    rf"(?:[^\W_{UNSPACED}]|[\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff])++"
)
# Folded text has neither of these.
_WORD_EDGE, _CUT_OFF = "\n", "X"

_ANCHOR_CHARS = 8  # A regular expression for a longer text would cost its length at every place.
_SHORT_TEXT_CHARS = 200  # Quicker to fold than to search.


def _fold_character(character: str) -> str:
    if character in _ALIKE or character.isspace():
        return _ALIKE.get(character, " ")
    folded = ""
    for each in unicodedata.normalize("NFKC", character).casefold():
        base = unicodedata.normalize("NFD", each)[0]
        plain = base if base.isalpha() and base < _AFTER_CYRILLIC else each
        folded += _ALIKE.get(plain, plain)
    return folded


_ASCII_TABLE = {code: _fold_character(chr(code)) or None for code in range(128)}


@cache
def _table() -> dict[int, str | None]:
    characters = map(chr, chain(*_FOLDING_RANGES, *_CASED_RANGES))
    folds = ((each, _fold_character(each)) for each in characters)
    return {ord(each): folded or None for each, folded in folds if folded != each} | _ASCII_TABLE


def fold(text: str) -> str:
    """The one spelling of all that compare equal. Each character folds by itself."""
    folded = text.translate(_ASCII_TABLE if text.isascii() else _table())
    return _SPACES.sub(" ", folded) if "  " in folded else folded


@cache
def _sources() -> tuple[dict[str, str], dict[str, str]]:
    """For a folded character: those that fold to it, and those that fold to it and more (ß, ﬁ)."""
    exact: dict[str, str] = defaultdict(str)
    among_others: dict[str, str] = defaultdict(str)
    for code, folded in _table().items():
        for each in folded or "":
            (exact if folded == each else among_others)[each] += chr(code)
    return dict(exact), dict(among_others)


class Phrase:
    """A text to find loosely.

    Folding whole reports would be slow, so a regular expression finds a few of the phrase's
    characters in any spelling, and only the text around those is folded.
    """

    def __init__(self, text: str, *, whole_words: bool = False) -> None:
        self.folded = fold(text).strip()
        self._whole_words = whole_words
        self._marked = _mark_words(self.folded)

    def is_in(self, text: str) -> bool:
        if len(text) < _SHORT_TEXT_CHARS:
            return self._is_in_window(text, 0, len(text))
        return any(self._is_in_window(text, start, end) for start, end in self._windows(text))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where it stands in `text`, from left to right."""
        done = 0
        for start, end in self._windows(text):
            if self._is_in_window(text, start, end):
                for span in self._spans_in_window(text, start, end):
                    if span[0] >= done:
                        done = span[1]
                        yield span

    @cached_property
    def anchor(self) -> re.Pattern[str]:
        """Matches inside every occurrence, and seldom elsewhere."""
        starts = [n for n, each in enumerate(self.folded) if each != " "]
        early = [n for n in starts if n <= len(self.folded) - _ANCHOR_CHARS // 2] or starts[:1]
        start = min(early, key=lambda n: RAREST_FIRST.find(self.folded[n]))
        first, rest = self.folded[start], self.folded[start + 1 : start + _ANCHOR_CHARS]
        exact, among_others = _sources()

        def one_of(*characters: str) -> str:
            return f"[{re.escape(''.join(characters))}]"

        ignored = "".join(chr(code) for code, folded in _table().items() if not folded)
        pattern = ""
        for each in reversed(rest):
            spelled = each + exact.get(each, "")
            pattern = one_of(spelled) + (f"{one_of(spelled, ignored)}*+" * (each == " ")) + pattern
            # A character that folds to several cannot be followed further, so it counts as a hit.
            several = among_others.get(each, "")
            pattern = f"(?:{pattern}|{one_of(several)})" if several else pattern
            pattern = f"{one_of(ignored)}*+{pattern}"
        if several := among_others.get(first, ""):
            pattern = f"(?:{pattern}|(?<={one_of(several)}))"
        return re.compile(one_of(first, exact.get(first, ""), several) + pattern)

    def _windows(self, text: str) -> Iterator[tuple[int, int]]:
        """Stretches that hold every occurrence, with a character to spare at either end."""
        needed, resume = len(self.folded) + 2, 0
        while hit := self.anchor.search(text, resume):
            at, reach = hit.start(), needed + needed // 4 + 8
            while (at > reach and len(fold(text[at - reach : at])) < needed) or (
                at + 2 * reach < len(text) and len(fold(text[at + reach : at + 2 * reach])) < needed
            ):
                reach *= 2  # Past asterisks and spaces, which fold away.
            yield max(0, at - reach), min(len(text), at + 2 * reach)
            resume = at + reach

    def _is_in_window(self, text: str, start: int, end: int) -> bool:
        folded = fold(text[start:end])
        if self.folded not in folded:
            return False
        return not self._whole_words or self._marked in _mark_window(folded, start, end, len(text))

    def _spans_in_window(self, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        table, places, previous = _table(), [], ""
        for place in range(start, end):
            for each in table.get(ord(text[place]), text[place]) or "":
                if not each == previous == " ":
                    places.append(place)
                previous = each
        searched, wanted = fold(text[start:end]), self.folded
        if self._whole_words:
            searched, wanted = _mark_window(searched, start, end, len(text)), self._marked
        index = 0
        for before in searched.split(wanted)[:-1]:
            index += len(before) - before.count(_WORD_EDGE) - before.count(_CUT_OFF)
            yield places[index], places[index + len(self.folded) - 1] + 1
            index += len(self.folded)


def _mark_words(folded: str) -> str:
    return _WORD.sub(lambda word: f"{_WORD_EDGE}{word[0]}{_WORD_EDGE}", folded)


def _mark_window(folded: str, start: int, end: int, length: int) -> str:
    """A word that the window cuts must not look whole."""
    return _mark_words(_CUT_OFF * (start > 0) + folded + _CUT_OFF * (end < length))
