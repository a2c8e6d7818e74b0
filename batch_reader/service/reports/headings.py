"""Headings, and their sections: the Markdown up to the next heading as high."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from batch_reader.service.reports.entries import Entry, Label, Place, span_of
from batch_reader.service.reports.label_values import COLON, SOURCE
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import Name, name_key, without_numbering
from batch_reader.service.text.emphasis import plain
from batch_reader.service.text.words import CURRENCY_SIGNS
from batch_reader.service.text.wrapping import bare

_HASHED = re.compile(r"\n {0,3}+(?P<marks>#{1,6}+)(?:[ \t]++|(?=[^\x00-\x7f]))(?P<title>.*)")
_BETWEEN_EQUALS_SIGNS = re.compile(
    r"\n(?P<marks>={2,6}+) ?(?P<title>[^\s=][^\n=]{0,120}+)(?P=marks)[ \t\r]*+(?![^\n])"
)
_UNDERLINED = re.compile(
    r"\n(?P<title>[^\s\0>|][^\n]{0,120}+)\n(?P<marks>={3,}+|-{3,}+)[ \t\r]*+(?![^\n])"
)
_IN_LATEX = re.compile(r"\n\\(?P<marks>(?:sub){0,2})section\*?\{(?P<title>[^{}\n]{1,120}+)\}")
_ENDS_A_NAME = re.compile(r"[:：]| [-–—] ")
_A_FIGURE = re.compile(rf"[{CURRENCY_SIGNS}★⭐]|[0-9]")
_A_SHARP = re.compile(r"(?<![A-Za-z])[A-Za-z]#$")  # As in `C#`, where it closes nothing.
_MAX_HEADINGS_UP = 200  # That are searched for the one above a section.
_MAX_LEVEL = 6
_TITLE_END = 1_000  # A later heading is no title.
_MAX_TITLE_CHARS = 300
_SECTION_CHARS = 60
_RULE = re.compile(r"[-*_]{3,}+\s*$")

# Research reports often end in a list of sources that has no heading of its own.
_SOURCES_LABEL = re.compile(r"\W*+(?:references|sources|参考(?:文献|资料|来源)?)\W*", re.IGNORECASE)


_NUMBERING = r"(?: (?:\d{1,2}|[一二三四五六七八九十]{1,3}) [.、)] \ ? )?"
_ALONE = re.compile(
    rf"""\n (?: {_NUMBERING} (?P<bold>\*\*) {_NUMBERING} | (?P<bracket>\[)
      | (?: {_NUMBERING} | (?P<rule> [-=]{{2,9}}+ )\  ) (?=[^\W\d]) )
    (?P<name> [^\n*:：.。\#|\0\[\]]{{1,60}}+ )
    (?(bold)\*\*) (?(bracket)\]) [ \t\r]*+ (?![^\n])""",
    re.VERBOSE,
)
_NEXT_IN_BOLD = re.compile(
    rf"\n {_NUMBERING} \*\* [^\n*]{{1,80}}+ \*\* [:：]? [ \t\r]*+ (?![^\n]) | \n \#{{1,6}} \ ",
    re.VERBOSE,
)
_NEXT_IN_BRACKETS = re.compile(r"\n\[[^\W\d][^\n\[\]]{0,60}+\][ \t\r]*+(?![^\n])")
_LIST = re.compile(r"\s*+(?:[-*+•] |\d{1,3}[.)、]|\[\^?\d{1,4}\])")
_AFTER_A_LIST = re.compile(r"\n[ \t\r]*+\n(?![-*+•\s]|\d{1,3}[.)、]|\[\^?\d)")
_SPACE = re.compile(r"\s*+")


class Section(NamedTuple):
    name: str  # Empty at the top of a report, also under its title.
    start: int
    level: int


_TOP = Section("", 0, 0)


def first_heading(layout: Layout) -> str | None:
    """As plain text."""
    first = None if layout.yaml_blocks else _HASHED.search(layout.prose)  # Quicker than all.
    first = first or next(iter(_headings(layout)), None)
    return first and (bare(_title(first)) or None)


def on_this_line(layout: Layout, line: re.Match[str]) -> Iterator[Label]:
    headings = _headings(layout)
    index = bisect_left(headings, line.start(), key=re.Match.start)
    if index == len(headings) or headings[index].start() != line.start():
        return
    title, level = _title(headings[index]), _level(headings[index])
    unnumbered = without_numbering(title)
    name, *rest = COLON.split(unnumbered, maxsplit=1)
    rest_chars = len(rest[0]) if rest and rest[0].strip(" \t*_") else 0
    read = partial(_entries, layout, index, name, Place.HEADING, rest_chars)
    yield Label(name, read, level, "" if _is_the_title(layout, index) else None, is_a_heading=True)
    for whole in {title, unnumbered}:
        if name_key(whole) != name_key(name):
            yield Label(whole, partial(_entries, layout, index, whole, Place.HEADING), level, "")


def containing(layout: Layout, name: Name, lines: Iterable[tuple[int, int]]) -> list[Entry]:
    """The headings on these lines that hold the name among other words, as `Risks and remedies`."""
    entries, place = list[Entry](), Place.PART_OF_A_HEADING
    starts = {start for start, _ in lines}
    for index, heading in enumerate(_headings(layout)):
        if heading.start() not in starts:
            continue
        title = _title(heading)
        if not name.starts_a_word_of(name_key(title)) or _is_the_title(layout, index):
            continue
        if name.is_spelled(COLON.split(without_numbering(title))[0]) or name.is_spelled(title):
            continue
        entries += _entries(layout, index, name.text, place)
        # In `Review outcome: approved` or `Outcome - approved`, the value may follow the name.
        before, *after = _ENDS_A_NAME.split(title, maxsplit=1)
        if after and name_key(before).endswith(name.key):
            in_the_heading = _entries(layout, index, name.text, place, len(after[0]))
            entries += (replace(entry, place=place) for entry in in_the_heading)
    return entries


def standing_alone(layout: Layout, line: re.Match[str]) -> Iterator[Label]:
    """A line that serves as a heading without a `#`."""
    prose = layout.prose
    if _UNDERLINED.match(prose, line.start()):
        yield from on_this_line(layout, line)
    alone = _ALONE.match(prose, line.start())
    if alone is None:
        return
    is_over_a_list = alone.start("name") == line.start() + 1 and _LIST.match(prose, alone.end())
    is_set_off = alone["bold"] or alone["bracket"] or alone["rule"] or is_over_a_list
    read = partial(_entries_below, layout, alone)
    yield Label(_name_of(alone), read, offered=None if is_set_off else "", is_a_heading=True)


def section_at(layout: Layout, offset: int, own_level: int = 0) -> Section:
    """The one that a value stands in. For that of a heading with `own_level`, the one above."""
    prose = layout.prose
    last_mark = prose.rfind("#", 0, offset)  # One character is found many times as quickly.
    nearest = _HASHED.match(prose, max(prose.rfind("\n#", 0, last_mark + 1), 0))
    if nearest is None and offset < _TITLE_END:
        return _TOP
    if nearest and not own_level and nearest.end() <= offset and not layout.yaml_blocks:
        # The usual case, which needs no list of all the headings.
        start, marks, title = nearest.start(), nearest["marks"], nearest["title"]
        if start >= _TITLE_END or prose.find("\n#") < start:
            return Section(_section_named(title), start, len(marks))
        if marks == "#" and _has_one_of_the_first_level(layout):
            return _TOP
    headings = _headings(layout)
    end = bisect_left(headings, offset, key=re.Match.start)
    level = own_level or _MAX_LEVEL + 1
    for index in range(end - 1, max(end - 1 - _MAX_HEADINGS_UP, -1), -1):
        heading = headings[index]
        if _level(heading) >= level:
            continue
        if heading.end() > offset:
            level = _level(heading)
        elif index == 0 and heading.start() < _TITLE_END and _is_above_all(layout, headings):
            break
        else:
            return Section(_section_named(heading["title"]), heading.start(), _level(heading))
    return _TOP


def _has_one_of_the_first_level(layout: Layout) -> bool:
    """A quick test. It also fails where code has a comment, or a heading may be indented."""
    if layout.has_one_title is None:
        searched = layout.searched
        later = searched.count(b"\n#") - searched.count(b"\n##")
        at_the_start = layout.text.startswith("\n#")
        layout.has_one_title = later + at_the_start == 1 and not searched.has(b" #")
    return layout.has_one_title


def _headings(layout: Layout) -> list[re.Match[str]]:
    """In one style only: beside `#` headings, a `---` under a line is meant as a rule."""
    if layout.headings is None:
        front_matter = [block.end for block in layout.yaml_blocks if not block.is_fenced]
        start = front_matter[0] + 1 if front_matter else 0
        styles = (_HASHED, _IN_LATEX, _BETWEEN_EQUALS_SIGNS, _UNDERLINED)
        found = (list(style.finditer(layout.prose, start)) for style in styles)
        layout.headings = next(filter(None, found), [])
    return layout.headings


def _entries(
    layout: Layout, index: int, name: str, place: Place, rest_chars: int = 0
) -> list[Entry]:
    """The heading's value, if it has one: what follows its colon, and then its section.

    `rest_chars` is the length of what follows the colon, as in `## Score: 8`.
    """
    headings = _headings(layout)
    heading, level = headings[index], _level(headings[index])
    later = (headings[at] for at in range(index + 1, len(headings)))
    end = next((other.start() for other in later if _level(other) <= level), len(layout.text))
    body = without_trailer(layout.text[heading.end() : end])
    end = heading.end() + len(body)
    start = heading.start("title") + len(_title(heading)) - rest_chars
    rest = plain(_without_closing_marks(layout.text[start : heading.end("title")]))
    if rest_chars and rest:  # With a figure it is as good as a label. Words may be a title.
        place = Place.OWN if _A_FIGURE.match(rest) else Place.TITLED
        return [Entry(rest + body, start, end, place, name, level=level)]
    value = body.lstrip()
    return [Entry(value, end - len(value), end, place, name, level=level)] if value else []


def _entries_below(layout: Layout, alone: re.Match[str]) -> list[Entry]:
    prose, start = layout.prose, alone.end()
    space = _SPACE.match(prose, start)
    first = space.end() if space else start
    if prose.startswith("#", first):
        return []
    if alone["bracket"]:
        following = _NEXT_IN_BRACKETS.search(prose, start)
    else:  # The first line is the section's even if it is bold, as a verdict often is.
        ending = _NEXT_IN_BOLD if alone["bold"] else _AFTER_A_LIST
        following = ending.search(prose, line_end(prose, first))
    body = without_trailer(layout.text[start : following.start() if following else len(prose)])
    span = span_of(layout.text, start, start + len(body), as_written=True)
    return [Entry(*span, Place.BARE_HEADING, _name_of(alone))] if span else []


def _name_of(alone: re.Match[str]) -> str:
    return alone["name"].rstrip("-= \t\r")


def _is_the_title(layout: Layout, index: int) -> bool:
    return index == 0 and _level(_headings(layout)[0]) == 1


def _is_above_all(layout: Layout, headings: list[re.Match[str]]) -> bool:
    if headings[0]["marks"] == "#" and _has_one_of_the_first_level(layout):
        return True
    level = _level(headings[0])
    return all(_level(later) > level for later in islice(headings, 1, _MAX_HEADINGS_UP))


def _title(match: re.Match[str]) -> str:
    return _without_closing_marks(match["title"][:_MAX_TITLE_CHARS])


def _without_closing_marks(title: str) -> str:
    title = title.rstrip()
    return title if _A_SHARP.search(title[-3:]) else title.rstrip("#").rstrip()


def _level(match: re.Match[str]) -> int:
    marks = match["marks"]
    if match.re is _IN_LATEX:
        return 2 + marks.count("sub")
    return 1 + (marks[0] == "-") if match.re is _UNDERLINED else len(marks)


def without_trailer(body: str) -> str:
    """Without a closing list of sources under a bare "References", and without a closing rule."""
    if not (SOURCE.search(body) or body.rstrip().endswith(("---", "***", "___"))):
        return body.rstrip()
    lines = body.split("\n")
    _drop_last(lines, _RULE)
    without_sources = lines.copy()
    _drop_last(without_sources, SOURCE)
    if 0 < len(without_sources) < len(lines) and _SOURCES_LABEL.fullmatch(without_sources.pop()):
        _drop_last(lines := without_sources, _RULE)
    return "\n".join(lines).rstrip()


def _drop_last(lines: list[str], pattern: re.Pattern[str]) -> None:
    while lines and (not lines[-1].strip() or pattern.match(lines[-1])):
        lines.pop()


@lru_cache(maxsize=1_024)
def _section_named(title: str) -> str:
    title = _without_closing_marks(title[:_MAX_TITLE_CHARS])
    return name_key(without_numbering(title))[:_SECTION_CHARS]
