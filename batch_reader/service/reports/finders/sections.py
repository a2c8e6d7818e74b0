"""Sections: a heading, and the Markdown up to the next heading as high."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from batch_reader.service.reports.emphasis import plain
from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder
from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.names import Name, name_key, without_numbering

_HASHED = re.compile(r"\n {0,3}+(?P<marks>#{1,6}+)(?:[ \t]++|(?=[^\x00-\x7f]))(?P<title>.*)")
_UNDERLINED = re.compile(
    r"\n(?P<title>[^\s\0>|][^\n]{0,120}+)\n(?P<marks>={3,}+|-{3,}+)[ \t\r]*+(?![^\n])"
)
_COLON = re.compile("[:：]")
_MAX_TITLE_CHARS = 300
_RULE = re.compile(r"[-*_]{3,}+\s*$")

# Research reports often end in a list of sources that has no heading of its own.
_SOURCE = re.compile(r"\[\d{1,4}\]:? ?<?https?://")
_SOURCES_LABEL = re.compile(r"\W*+(?:references|sources|参考(?:文献|资料|来源)?)\W*", re.IGNORECASE)


class Heading(NamedTuple):
    match: re.Match[str]
    rest: int | None  # In `## Name: rest`, where the rest starts.


class Outline:
    def __init__(self, layout: Layout) -> None:
        self._text, self._prose = layout.text, layout.prose
        # Beside `#` headings, a `---` under a line is meant as a rule.
        self._first = _HASHED.search(self._prose) or _UNDERLINED.search(self._prose)
        self._pattern = self._first.re if self._first else _HASHED

    def names(self) -> Iterator[str]:
        for match in self._pattern.finditer(self._prose):
            if not self._is_the_title(match):
                title = without_numbering(_title(match))
                yield _COLON.split(title, maxsplit=1)[0].strip(" \t*_`")

    def ranked(self, name: Name) -> dict[tuple[bool, int], list[Heading]]:
        """The headings with the name, by whether they merely contain it and by their level."""
        ranks: dict[tuple[bool, int], list[Heading]] = defaultdict(list)
        for match in self._pattern.finditer(self._prose):
            if name.anchor.search(match["title"], 0, _MAX_TITLE_CHARS):
                title = _title(match)
                unnumbered = without_numbering(title)
                before, *rest = _COLON.split(unnumbered, maxsplit=1)
                if name.is_spelled(title) or name.is_spelled(unnumbered):
                    ranks[False, _level(match)].append(Heading(match, None))
                elif rest and name.is_spelled(before):
                    rest_start = match.start("title") + len(title) - len(rest[0])
                    ranks[False, _level(match)].append(Heading(match, rest_start))
                elif name.starts_a_word_of(name_key(title)) and not self._is_the_title(match):
                    ranks[True, _level(match)].append(Heading(match, None))
        return ranks

    def value(self, heading: Heading) -> Find | None:
        match, level = heading.match, _level(heading.match)
        later = self._pattern.finditer(self._prose, match.end())
        end = next((each.start() for each in later if _level(each) <= level), len(self._prose))
        body = without_trailer(self._text[match.end() : end])
        end = match.end() + len(body)
        if heading.rest is not None and (
            rest := plain(_without_closing_marks(self._text[heading.rest : match.end("title")]))
        ):
            return Find(rest + body, heading.rest, end)
        return Find(shown, end - len(shown), end) if (shown := body.lstrip()) else None

    def _is_the_title(self, match: re.Match[str]) -> bool:
        return (
            _level(match) == 1 and self._first is not None and match.start() == self._first.start()
        )


def _title(match: re.Match[str]) -> str:
    return _without_closing_marks(match["title"][:_MAX_TITLE_CHARS])


def _without_closing_marks(title: str) -> str:
    title = title.rstrip()
    unclosed = title.rstrip("#")  # `## Title ##`, but not `## C#`.
    return title if unclosed[-1:].isalpha() and title[-2:] != "##" else unclosed.rstrip()


def _level(match: re.Match[str]) -> int:
    marks = match["marks"]
    return len(marks) if marks[0] == "#" else 1 + (marks[0] == "-")


def without_trailer(body: str) -> str:
    """Without a closing list of sources under a bare "References", and without a closing rule."""
    lines = body.split("\n")
    _drop_last(lines, _RULE)
    without_sources = lines.copy()
    _drop_last(without_sources, _SOURCE)
    if 0 < len(without_sources) < len(lines) and _SOURCES_LABEL.fullmatch(without_sources.pop()):
        _drop_last(lines := without_sources, _RULE)
    return "\n".join(lines).rstrip()


def _drop_last(lines: list[str], pattern: re.Pattern[str]) -> None:
    while lines and (not lines[-1].strip() or pattern.match(lines[-1])):
        lines.pop()


def _ranked(layout: Layout, name: Name) -> dict[tuple[bool, int], list[Heading]]:
    return layout.once(Outline).ranked(name)


def _finds(layout: Layout, name: Name, *, merely_contain: bool) -> list[Find]:
    """Of the highest headings that have any text."""
    for (contains, _), headings in sorted(layout.once(_ranked, name).items()):
        values = map(layout.once(Outline).value, headings[: -MAX_FINDS - 1 : -1])
        if contains == merely_contain and (finds := list(filter(None, values))):
            return finds
    return []


HEADING = Finder(
    partial(_finds, merely_contain=False),
    lambda layout: layout.once(Outline).names(),
    reads_sections=True,
)
PART_OF_A_HEADING = Finder(partial(_finds, merely_contain=True), reads_sections=True)
