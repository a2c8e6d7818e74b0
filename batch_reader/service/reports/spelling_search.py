"""Where a report spells a name. Only those lines are scanned, so this decides a query's speed."""

import re
from functools import cached_property

from batch_reader.service.text import anchors
from batch_reader.service.text.words import words_of

_ASCII = bytes(range(128))
# In a sentence a name stands between words. A label has none after it, and before it at most a
# word such as `final`, or a Roman numeral.
_NO_WORD_BEFORE = "(?:(?<![a-z] {0})|(?<=[ivx] {0})|(?<=final {0})|(?<=ed {0}))"
_NO_WORD_AFTER = "(?![*_]*+[ ,.]*+[a-z0-9{}])"


class SearchedText:
    def __init__(self, text: str) -> None:
        self.text = text
        self._in_lower_case: bytes | None = None
        self.lacks: set[SpellingSearch] = set()  # A name is looked for as a label, and in prose.

    @property
    def in_lower_case(self) -> bytes:
        """With `?` for all that is not ASCII, so that the offsets stay."""
        if self._in_lower_case is None:
            self._in_lower_case = self.text.encode("ascii", "replace").lower()
        return self._in_lower_case


class SpellingSearch:
    """Finds the usual spellings of a folded name quickly, and tries all only if there is none."""

    def __init__(self, name: str) -> None:
        words = words_of(name) or name.split()
        longest = max(words, key=len)
        self._longest = longest
        self._other_spellings = anchors.other_spellings(longest)
        self._is_ascii = "".join(words).isascii()
        self._has_no_case = "".join(words).upper() == "".join(words)
        if self._is_ascii:
            first, *others = map(re.escape, words)
            rest = "".join(f"[^a-z0-9\\n]*+{word}" for word in others)
            starts_a_label = _NO_WORD_BEFORE.format(first)
            ends_a_label = _NO_WORD_AFTER.format("")
            self._anywhere = re.compile((first + rest).encode())
            self._as_a_label = re.compile((first + starts_a_label + rest + ends_a_label).encode())
        elif self._has_no_case:
            self._word = re.compile(re.escape(longest))
            ending = _NO_WORD_AFTER.format("\u4e00-\u9fff") if longest == words[-1] else ""
            self._word_as_a_label = re.compile(re.escape(longest) + ending)

    def offsets_in(self, searched: SearchedText, *, as_a_label: bool) -> list[int]:
        """An offset in each place where the name may stand."""
        text = searched.text
        if self in searched.lacks:
            return []
        if self._is_ascii:
            pattern = self._as_a_label if as_a_label else self._anywhere
            offsets = [match.start() for match in pattern.finditer(searched.in_lower_case)]
        elif self._has_no_case:
            word = self._word_as_a_label if as_a_label else self._word
            offsets = [match.start() for match in word.finditer(text)]
        else:
            return self._offsets_of_any_spelling(text)
        if offsets:
            return offsets
        if not text.isascii() and self._may_be_spelled_otherwise(text):
            offsets = self._offsets_of_any_spelling(text)
        if not offsets and self._is_ascii and self._longest.encode() not in searched.in_lower_case:
            searched.lacks.add(self)
        return offsets

    def _may_be_spelled_otherwise(self, text: str) -> bool:
        beyond_ascii = text.encode(errors="replace").translate(None, _ASCII)
        is_mostly_ascii = 4 * len(beyond_ascii) < len(text)  # Or this test is slower than a search.
        return not is_mostly_ascii or not self._other_spellings.isdisjoint(beyond_ascii.decode())

    @cached_property
    def _any_spelling(self) -> re.Pattern[str]:
        return anchors.inside(self._longest)  # It takes milliseconds to compile.

    def _offsets_of_any_spelling(self, text: str) -> list[int]:
        return [match.start() for match in self._any_spelling.finditer(text)]
