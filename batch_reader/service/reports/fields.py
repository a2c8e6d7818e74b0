"""Finding a named value in a report."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from batch_reader.service.reports.finders import (
    bare_headings,
    keys,
    labels,
    other_labels,
    sections,
    statements,
    tables,
    tags,
)
from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder
from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.names import Name
from batch_reader.service.reports.values import identity
from batch_reader.service.reports.wrapping import first_line

# Each list is in order of rank.
USUAL = [keys.KEY, labels.LABEL, sections.HEADING, sections.PART_OF_A_HEADING]
# Tried once the usual ones have failed for every name, or gave only a part of a heading.
FURTHER = [
    keys.KEY_IN_PROSE,
    tags.TAG,
    other_labels.BRACKETED_LABEL,
    other_labels.LABEL_IN_MID_LINE,
    tables.TABLE_CELL,
    labels.LABEL_IN_A_FENCE,
    other_labels.DASHED_LABEL,
    bare_headings.BARE_HEADING,
    labels.LABEL_OF_A_PART,
]

# The same finders, in the order of a typed column.
_LAST = (labels.LABEL_OF_A_PART, sections.PART_OF_A_HEADING)
_USUAL_SHORT = [it for it in USUAL if not it.reads_sections]
_OTHER_SHORT = [it for it in FURTHER if not it.reads_sections and it not in _LAST]
_SECTIONS = [it for it in (*USUAL, *FURTHER) if it.reads_sections and it not in _LAST]

_RIVALS = (keys.KEY, labels.LABEL, tags.TAG)  # Where these disagree, a value is `repeated`.
_MAX_NAMES = 300  # Of each finder, when a report's names are listed.
_BEFORE_A_NAME = re.compile(r"^[\s*_`•◦▪–—]+")


class Field(NamedTuple):
    value: str
    start: int  # Where the value stands in the report.
    end: int
    repeated: bool = False  # The report also gives it a different value.
    is_a_section: bool = False


class _Hit(NamedTuple):
    finder: Finder
    name: Name
    finds: list[Find]


class Report:
    """Parsed only around the names that are asked for, since a scan reads thousands."""

    def __init__(self, text: str) -> None:
        self._layout = Layout(text)

    def find(self, names: Sequence[Name]) -> Field | None:
        """The value of the first of these names that the report has."""
        hit = self._first(names, USUAL)
        if hit is None or hit.finder is sections.PART_OF_A_HEADING:
            hit = self._first(self._labelled(names), FURTHER) or hit
        return hit and self._field(hit)

    def find_typed(self, names: Sequence[Name], starts: Callable[[str], bool]) -> Field | None:
        """For a typed column, which prefers a short value to a section and also reads a sentence.

        `starts` says whether a text starts with a value of the column's type.
        """
        hit = (
            self._first(names, _USUAL_SHORT)
            or self._first(self._labelled(names), _OTHER_SHORT)
            or self._first(names, _SECTIONS)
            or self._first(names, _LAST)
        )
        if hit and starts(hit.finds[0].value):
            return self._field(hit)
        # `Answer: the answer is (C)` says it in a sentence. A heading that merely contains the
        # name may be about anything, so it gives way to any sentence.
        within = hit.finds[0] if hit and hit.finder is not sections.PART_OF_A_HEADING else None
        hit = self._stated(names, starts, within) or hit
        return hit and self._field(hit)

    def names(self) -> Iterator[str]:
        """As it spells them."""
        return self._names_of([*USUAL, *FURTHER])

    def headings(self) -> Iterator[str]:
        return self._names_of([it for it in (*USUAL, *FURTHER) if it.reads_sections])

    def _names_of(self, finders: Iterable[Finder]) -> Iterator[str]:
        for finder in finders:
            for name in islice(finder.names(self._layout), _MAX_NAMES):
                yield _BEFORE_A_NAME.sub("", name).rstrip(" \t*_`:：")

    def _labelled(self, names: Sequence[Name]) -> list[Name]:
        return [name for name in names if self._layout.labelled_lines(name)]

    def _first(self, names: Sequence[Name], finders: Sequence[Finder]) -> _Hit | None:
        for name in names:
            for finder in finders:
                if finds := self._finds(finder, name):
                    return _Hit(finder, name, finds)
        return None

    def _finds(self, finder: Finder, name: Name) -> list[Find]:
        if not finder.applies(self._layout):
            return []
        return list(islice(filter(None, finder.finds(self._layout, name)), MAX_FINDS))

    def _stated(
        self, names: Sequence[Name], starts: Callable[[str], bool], within: Find | None
    ) -> _Hit | None:
        for name in names:
            finds = [
                find
                for find in self._finds(statements.STATEMENT, name)
                if starts(find.value)
                and (within is None or within.start <= find.start < within.end)
            ]
            if finds:
                return _Hit(statements.STATEMENT, name, finds[:1])
        return None

    def _field(self, hit: _Hit) -> Field:
        finds = hit.finds
        if hit.finder in _RIVALS:
            for rival in _RIVALS[_RIVALS.index(hit.finder) + 1 :]:
                finds = finds + self._finds(rival, hit.name)
        differ = len(finds) > 1 and len({identity(first_line(it.value)) for it in finds}) > 1
        value, start, end = finds[0]
        value = value.replace("\r\n", "\n")
        return Field(value, start - 1, end - 1, differ, hit.finder.reads_sections)
