"""Sections: a heading, and the Markdown up to the next heading as high."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder, Place, Stretch
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import Name, name_key, without_numbering
from batch_reader.service.text.emphasis import plain

_HASHED = re.compile(r"\n {0,3}+(?P<marks>#{1,6}+)(?:[ \t]++|(?=[^\x00-\x7f]))(?P<title>.*)")
_BETWEEN_EQUALS_SIGNS = re.compile(
    r"\n(?P<marks>={2,6}+) ?(?P<title>[^\s=][^\n=]{0,120}+)(?P=marks)[ \t\r]*+(?![^\n])"
)
_UNDERLINED = re.compile(
    r"\n(?P<title>[^\s\0>|][^\n]{0,120}+)\n(?P<marks>={3,}+|-{3,}+)[ \t\r]*+(?![^\n])"
)
_A_FIGURE = re.compile(r"[$€£¥★⭐]|[0-9]")
_COLON = re.compile("[:：]")
_UNDER_THEIR_HEADING = (Place.HEADING, Place.PART_OF_A_HEADING)
_MAX_LEVEL = 6
_TITLE_END = 1_000  # A later heading is no title.
_MAX_TITLE_CHARS = 300
_SECTION_CHARS = 60
_RULE = re.compile(r"[-*_]{3,}+\s*$")

# Research reports often end in a list of sources that has no heading of its own.
_SOURCE = re.compile(r"\[\d{1,4}\]:? ?<?https?://")
_SOURCES_LABEL = re.compile(r"\W*+(?:references|sources|参考(?:文献|资料|来源)?)\W*", re.IGNORECASE)


class Heading(NamedTuple):
    match: re.Match[str]
    label: str
    rest: int | None  # In `## Name: rest`, where the rest starts.


class Outline:
    def __init__(self, layout: Layout) -> None:
        self._text, self._prose = layout.text, layout.prose
        # Beside `#` headings, a `---` under a line is meant as a rule.
        styles = (_HASHED, _BETWEEN_EQUALS_SIGNS, _UNDERLINED)
        self._first = next(filter(None, (style.search(self._prose) for style in styles)), None)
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
                if label := next(filter(name.is_spelled, (title, unnumbered)), None):
                    ranks[False, _level(match)].append(Heading(match, label, None))
                elif rest and name.is_spelled(before):
                    rest_start = match.start("title") + len(title) - len(rest[0])
                    has_words = rest[0].strip(" \t*_")
                    ranks[False, _level(match)].append(
                        Heading(match, before, rest_start if has_words else None)
                    )
                elif name.starts_a_word_of(name_key(title)) and not self._is_the_title(match):
                    ranks[True, _level(match)].append(Heading(match, name.text, None))
        return ranks

    def value(self, heading: Heading) -> Stretch | None:
        match, level = heading.match, _level(heading.match)
        later = self._pattern.finditer(self._prose, match.end())
        end = next((each.start() for each in later if _level(each) <= level), len(self._prose))
        body = without_trailer(self._text[match.end() : end])
        end = match.end() + len(body)
        if heading.rest is not None and (
            rest := plain(_without_closing_marks(self._text[heading.rest : match.end("title")]))
        ):
            return Stretch(rest + body, heading.rest, end)
        return Stretch(shown, end - len(shown), end) if (shown := body.lstrip()) else None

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
    return 1 + (marks[0] == "-") if match.re is _UNDERLINED else len(marks)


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


def section_of(layout: Layout, find: Find, *, is_alone: bool) -> tuple[int, str]:
    """The offset and the name of the heading above a find, or above the heading that it is.

    The name is empty at the top of a report, also under its title.
    """
    prose, end = layout.prose, find.start
    level = _MAX_LEVEL + 1
    is_its_own = find.place in _UNDER_THEIR_HEADING
    while (end := prose.rfind("\n#", 0, end)) >= 0:
        heading = _HASHED.match(prose, end)
        if heading is None or len(heading["marks"]) >= level:
            continue
        if is_its_own or heading.end() > find.start:
            level, is_its_own = _level(heading), False
        elif end < _TITLE_END and (
            (is_alone and heading["marks"] == "#") or _is_above_all(heading)
        ):
            break
        else:
            return end, _section_named(heading["title"][:_MAX_TITLE_CHARS])
    return 0, ""


@lru_cache(maxsize=1_024)
def _section_named(title: str) -> str:
    return name_key(without_numbering(_without_closing_marks(title)))[:_SECTION_CHARS]


def _is_above_all(heading: re.Match[str]) -> bool:
    prose, marks = heading.string, heading["marks"]
    if prose.rfind("\n#", 0, heading.start()) >= 0:
        return False
    at = heading.end()
    while (at := prose.find("#", at)) >= 0:  # Much quicker than a search for several characters.
        later = _HASHED.match(prose, at - 1)
        if later and len(later["marks"]) <= len(marks):
            return False
        at = line_end(prose, at)
    return True


def _ranked(layout: Layout, name: Name) -> dict[tuple[bool, int], list[Heading]]:
    return layout.once(Outline).ranked(name)


def _sections(layout: Layout, name: Name) -> Iterator[Find]:
    """Of the highest headings that have any text."""
    outline, seen = layout.once(Outline), set[Place]()
    for (merely_contain, _), headings in sorted(layout.once(_ranked, name).items()):
        place = Place.PART_OF_A_HEADING if merely_contain else Place.HEADING
        for heading in [] if place in seen else headings[: -MAX_FINDS - 1 : -1]:
            if heading.rest is None and (value := outline.value(heading)):
                seen.add(place)
                yield Find(*value, place, heading.label)


def titled(layout: Layout, name: Name) -> Iterator[Find]:
    """`## Score: 8` is as good as a label. With words, it may as well be a title."""
    headings = (heading for level in layout.once(_ranked, name).values() for heading in level)
    for heading in sorted(headings, key=lambda heading: -heading.match.start())[:MAX_FINDS]:
        if heading.rest is not None and (value := layout.once(Outline).value(heading)):
            yield Find(
                *value, Place.OWN if _A_FIGURE.match(value.value) else Place.TITLED, heading.label
            )


HEADING = Finder(_sections, lambda layout: layout.once(Outline).names())
