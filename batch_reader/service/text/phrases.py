"""Finding a text loosely, without folding whole reports character by character."""

import re
from collections.abc import Iterator
from functools import cached_property

import stringzilla

from batch_reader.service.text import anchors
from batch_reader.service.text.folding import (
    UNSPACED,
    as_shown,
    fold,
    fold_utf8,
    folding_table,
    has_escapes,
)

# Vowel signs of Hebrew, Arabic and the Indic scripts are part of a word, though `\w` omits them.
_WORD = re.compile(
    rf"(?:[^\W_{UNSPACED}]|[\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff])++"
)
# Folded text has neither of these.
_WORD_EDGE, _CUT_OFF = "\n", "X"

_SHORT_TEXT_CHARS = 200  # Quicker to fold than to search.
_PIECE_BYTES = 24
_NEIGHBOUR_BYTES = 4  # The most that one character takes.


class Phrase:
    """Text that is nearly all ASCII is folded as bytes. In any other, an anchor finds a few of the
    phrase's characters, and only the text around those is folded."""

    def __init__(self, text: str, *, whole_words: bool = False) -> None:
        self.folded = fold(text).strip()
        self._whole_words = whole_words
        self._marked = _mark_words(self.folded)
        self._utf8, self._characters = self.folded.encode(), frozenset(self.folded)
        self._stems = [word[:3] + word[3:-2] for word in re.findall(rb"[a-z0-9]+", self._utf8)]

    def is_in(self, text: str) -> bool:
        """As it is stored, or as a page shows it."""
        is_short = len(text) < _SHORT_TEXT_CHARS
        if is_short and "](" not in text and not has_escapes(text):  # It shows as it is stored.
            return self._is_in_window(text, 0, len(text))
        utf8 = None if is_short else fold_utf8(text, self._characters)
        # A link stands between words, or before an ending. Most texts lack one of the words.
        lacks_a_word = utf8 and not all(stringzilla.contains(utf8, stem) for stem in self._stems)
        if lacks_a_word and not has_escapes(text):
            return False
        if self._is_in(text, utf8):
            return True
        shown = as_shown(text)
        return len(shown) < len(text) and self._is_in(shown, fold_utf8(shown, self._characters))

    def _is_in(self, text: str, utf8: bytes | None) -> bool:
        if len(text) < _SHORT_TEXT_CHARS:
            return self._is_in_window(text, 0, len(text))
        if utf8 is None:
            return any(self._is_in_window(text, start, end) for start, end in self._windows(text))
        if (candidate := self._candidate.search(utf8)) is None:
            return False
        if self._is_in_utf8(utf8, max(candidate.start() - len(self._utf8), 0)):
            return True
        return " " in self.folded and self._is_in_utf8(b" ".join(utf8.split()))

    @cached_property
    def _candidate(self) -> re.Pattern[bytes]:
        """A short piece of it: a few words with any run of spaces between, or its one word."""
        words = self._utf8.split()
        longest = words.index(max(words[:-1] or words, key=len))
        first, *rest = words[longest : longest + 3]
        first = first[-_PIECE_BYTES:]
        if self._whole_words and first == self._utf8 and first.isalnum():
            return re.compile(b"%b(?<![a-z0-9]%b)(?![a-z0-9])" % (first, first))
        return re.compile(b" ++".join(map(re.escape, (first, *rest))))

    def _is_in_utf8(self, utf8: bytes, earliest: int = 0) -> bool:
        start, wanted = earliest - 1, self._utf8
        while (start := utf8.find(wanted, start + 1)) >= 0:
            if not self._whole_words:
                return True
            end = start + len(wanted)
            edges = (utf8[max(start - 1, 0) : start + 1], utf8[end - 1 : end + 1])
            if any(len(edge) == 2 and edge.isalnum() for edge in edges):
                continue
            before = fold(utf8[max(start - _NEIGHBOUR_BYTES, 0) : start].decode(errors="ignore"))
            after = fold(utf8[end : end + _NEIGHBOUR_BYTES].decode(errors="ignore"))
            if self._marked in _mark_words(before[-1:] + self.folded + after[:1]):
                return True
        return False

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
    def _anchor(self) -> re.Pattern[str]:
        return anchors.inside(self.folded)

    def _windows(self, text: str) -> Iterator[tuple[int, int]]:
        """Stretches that hold every occurrence, with a character to spare at either end."""
        needed, resume = len(self.folded) + 2, 0
        while hit := self._anchor.search(text, resume):
            at, reach = hit.start(), needed + needed // 4 + 8
            while (at > reach and len(fold(text[at - reach : at])) < needed) or (
                at + 2 * reach < len(text) and len(fold(text[at + reach : at + 2 * reach])) < needed
            ):
                reach *= 2  # Past asterisks and spaces, which fold away.
            yield max(0, at - reach), min(len(text), at + 2 * reach)
            resume = at + reach

    def _is_in_window(self, text: str, start: int, end: int) -> bool:
        window = text[start:end]
        if self.folded in window and not self._whole_words:  # Saves folding the window.
            return True
        folded = fold(window)
        if self.folded not in folded:
            return False
        return not self._whole_words or self._marked in _mark_window(folded, start, end, len(text))

    def _spans_in_window(self, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        searched, wanted = fold(text[start:end]), self.folded
        is_one_to_one = len(searched) == end - start and text[start:end].isascii()
        places = range(start, end) if is_one_to_one else _places_of_the_folded(text, start, end)
        if self._whole_words:
            searched, wanted = _mark_window(searched, start, end, len(text)), self._marked
        index = 0
        for before in searched.split(wanted)[:-1]:
            index += len(before) - before.count(_WORD_EDGE) - before.count(_CUT_OFF)
            yield places[index], places[index + len(self.folded) - 1] + 1
            index += len(self.folded)


def _places_of_the_folded(text: str, start: int, end: int) -> list[int]:
    """For each character of the folded stretch, where in the text it comes from."""
    table, places, previous = folding_table(), [], ""
    for place in range(start, end):
        for each in table.get(ord(text[place]), text[place]) or "":
            if not each == previous == " ":
                places.append(place)
            previous = each
    return places


def _mark_words(folded: str) -> str:
    return _WORD.sub(lambda word: f"{_WORD_EDGE}{word[0]}{_WORD_EDGE}", folded)


def _mark_window(folded: str, start: int, end: int, length: int) -> str:
    """A word that the window cuts must not look whole."""
    return _mark_words(_CUT_OFF * (start > 0) + folded + _CUT_OFF * (end < length))
