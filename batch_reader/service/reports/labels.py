"""Labels such as `Name: value`: at the start of a line, in mid-line and in brackets."""

import re
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from batch_reader.service.reports.entries import Entry, Label, Place, Span, span_of
from batch_reader.service.reports.label_values import (
    BULLET,
    COLON,
    SOURCE,
    is_in_brackets,
    value_after,
)
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.nesting import parents_of

_LINE_START = re.compile(rf"\n [ \t>\#]*+ {BULLET}?+ [*_]*+", re.VERBOSE)
_LINE_END = re.compile(r"[ \t\r]*+(?![^\n])")
_CODE_INDENT = re.compile(r" {4}|\t")
_NEXT_IN_BRACKETS = re.compile(r"【[^【】\n]{1,40}+】|\[[^\[\]\n]{1,40}+\][:：]|</?\w{1,20}>")
_NEXT_IN_A_RUN = re.compile(r"[,;，；] ?[^\n:：,;，；.。\[\]()]{1,30}+(?<!\d)[:：](?!//)")
_STARS = re.compile("(?:[★☆⭐]\ufe0f?){2,10}+")
_NUMBERING = re.compile(r"^\**+(?:\d{1,2}[.)] |[(（]\d{1,2}[)）]|[①-⑳]|[A-Za-z]\) )")
_NO_PART_OF_A_NAME = re.compile(f"{_NUMBERING.pattern}|{_STARS.pattern}")
_JOINS_TWO_NAMES = re.compile(" [-–—/] ")
_YAML_STRING = re.compile(r""""[^"\n]++"|'[^'\n]++'""")
_NEAR = 400  # Characters that are looked at before a label in mid-line.


def at_the_start(layout: Layout, match: re.Match[str]) -> list[Label]:
    """Not indented code, and not a colon in brackets such as `[citation:Title](…)`."""
    name, indent = match["name"], match["indent"]
    if is_in_brackets(name):
        return []
    may_be_code = not match["bullet"] and name[0] not in "*_" and _CODE_INDENT.match(indent)
    if may_be_code and not parents_of(layout, match.start()):
        return []
    read = partial(_entries_at_the_start, layout, match)
    labels = [Label(_NO_PART_OF_A_NAME.sub("", name), read, len(indent))]
    for part in _names_within(name):
        labels.append(Label(part, partial(_of_a_part, read, part), len(indent), offered=""))
    return labels


def _names_within(name: str) -> list[str]:
    """Both of `Score / 评分`, and the Trend of `Market — Trend`."""
    if not (joint := _JOINS_TWO_NAMES.search(name)):
        return []
    first, second = name[: joint.start()], name[joint.end() :]
    if "/" not in joint[0]:
        return [second]
    return [first, second] if first.isascii() != second.isascii() else []


def _of_a_part(read: Callable[[], list[Entry]], name: str) -> list[Entry]:
    return [replace(entry, name=name, place=Place.PART) for entry in read()]


def _entries_at_the_start(layout: Layout, match: re.Match[str]) -> list[Entry]:
    name = match["name"]
    span = value_after(match.string, name, match.end())
    if span is None:
        return []
    if stars := _STARS.search(name):  # In `★★★★ Novelty: a first`, the rest is their remark.
        span = span._replace(value=f"{stars[0]} {span.value}")
    elif name.islower() and _YAML_STRING.fullmatch(span.value):
        span = Span(span.value[1:-1], span.start + 1, span.end - 1)
    entry = entry_on(layout, match, span, _NO_PART_OF_A_NAME.sub("", name))
    entry.is_a_bullet = bool(match["bullet"] or _NUMBERING.match(name))
    return [entry]


def entry_on(layout: Layout, line: re.Match[str], span: Span, name: str) -> Entry:
    """For a label that starts its line, whose indent then decides its place."""
    parents = parents_of(layout, line.start()) if line["indent"] else ()
    if layout.prose[line.start() + 1] == "\0":
        place = Place.FENCED
    elif ">" in line["indent"]:
        place = Place.QUOTED
    else:
        place = Place.NESTED if parents else Place.OWN
    return Entry(*span, place, name, parents)


def before_its_value(place: Place, layout: Layout, match: re.Match[str]) -> list[Label]:
    """For any pattern that has a group `name` and ends where the value starts."""
    name = match["name"]

    def read() -> list[Entry]:
        return _entries(value_after(match.string, name, match.end()), place, name)

    return [Label(name, read, offered=None if name.startswith("**") else "")]


def with_its_value(layout: Layout, match: re.Match[str]) -> list[Label]:
    """For a pattern that has the groups `name` and `value`."""
    name = match["name"]

    def read() -> list[Entry]:
        return _entries(span_of(match.string, *match.span("value")), Place.DASHED, name)

    return [Label(name, read)]


def in_brackets(layout: Layout, match: re.Match[str]) -> list[Label]:
    """In a sentence, `[note]` may be anything. Alone on its line it is a heading."""
    text, name = match.string, match["name"]
    if not (match[0][0] == "【" or match["colon"] or match["inside"]):
        is_alone = text[match.start() - 1] == "\n" and _LINE_END.match(text, match.end())
        if is_alone or not (name.isupper() or _starts_its_line(text, match.start())):
            return []

    def read() -> list[Entry]:
        if match["inside"]:
            return _entries(span_of(text, *match.span("inside")), Place.BRACKETED, name)
        span = _up_to(_NEXT_IN_BRACKETS, text, value_after(text, "", match.end()))
        return _entries(span, Place.BRACKETED, name)

    return [Label(name, read)]


def in_mid_line(layout: Layout, match: re.Match[str]) -> list[Label]:
    text, name, start = match.string, match["name"], match.start("name")
    if name is None:
        return []
    before = text[max(0, start - _NEAR) : start].rpartition("\n")[2]
    if _starts_its_line(text, start) or SOURCE.match(before):  # A source's title may hold one.
        return []
    if match["in_a_run"] and not COLON.search(before):
        return []

    def read() -> list[Entry]:
        after = match.end("name") + 1
        is_in_a_table = text.startswith("\n|", text.rfind("\n", 0, after))
        if is_in_a_table and (bar := text.find("|", after, line_end(text, after))) >= 0:
            return _entries(span_of(text, after, bar), Place.MID_LINE, name)
        span = _up_to(_NEXT_IN_A_RUN, text, value_after(text, name, after))
        return _entries(span, Place.MID_LINE, name)

    return [Label(name, read)]


def _entries(span: Span | None, place: Place, name: str) -> list[Entry]:
    return [Entry(*span, place, name)] if span else []


def _starts_its_line(text: str, offset: int) -> bool:
    line = text.rfind("\n", max(0, offset - _NEAR), offset)
    return line >= 0 and bool(_LINE_START.fullmatch(text, line, offset))


def _up_to(next_label: re.Pattern[str], text: str, span: Span | None) -> Span | None:
    if span and (following := next_label.search(text, span.start, span.end)):
        return span_of(text, span.start, following.start())
    return span
