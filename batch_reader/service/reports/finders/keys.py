"""The keys of a JSON object: the whole report, one in a fence, or one in the prose."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec

from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder
from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.lenient_json import Member, members_at, unquoted
from batch_reader.service.reports.names import Name, name_key

_OPENING = re.compile(r"""\{(?=\s*+["'])""")
_MAX_OBJECTS = 1_000
_MAX_LISTED_DEPTH = 3

JsonObject = list[Member]


def _in_prose(layout: Layout) -> list[JsonObject]:
    text, objects, at = layout.prose_and_data, list[JsonObject](), 0
    while len(objects) < _MAX_OBJECTS and (opening := _OPENING.search(text, at)):
        members, at = members_at(text, opening.start(), len(text))
        objects.append(members)
    return objects


def _finder(
    objects_of: Callable[[Layout], list[JsonObject]], applies: Callable[[Layout], object]
) -> Finder:
    def finds(layout: Layout, name: Name) -> Iterator[Find | None]:
        for members in reversed(layout.once(objects_of)):
            named = [each for each in members if name.is_spelled(each.key)]
            if not named and len(name.path) > 1:
                named = _nested(layout.text, members, name.path)
            yield from (_value(layout.text, each) for each in named[: -MAX_FINDS - 1 : -1])

    def names(layout: Layout) -> Iterator[str]:
        for members in layout.once(objects_of):
            yield from _paths(layout.text, members, _MAX_LISTED_DEPTH)

    return Finder(finds, names, applies=applies)


def _inside(text: str, member: Member) -> JsonObject:
    return members_at(text, member.start, member.end)[0] if text[member.start] == "{" else []


def _nested(text: str, members: JsonObject, path: tuple[str, ...]) -> list[Member]:
    named = [each for each in members if name_key(each.key) == path[0]]
    return _nested(text, _inside(text, named[-1]), path[1:]) if named and path[1:] else named


def _value(text: str, member: Member) -> Find | None:
    raw = text[member.start : member.end]
    if raw in ("null", "None"):
        return None
    if raw[0] in "\"'":
        string = unquoted(raw)
        return Find(string, member.start + 1, member.end - 1) if string.strip() else None
    with suppress(msgspec.DecodeError, RecursionError):
        raw = msgspec.json.format(raw, indent=0)  # On one line. A number keeps its spelling.
    return Find(raw, member.start, member.end)


def _paths(text: str, members: JsonObject, depth: int) -> Iterator[str]:
    for member in members:
        if depth > 1 and (inner := _inside(text, member)):
            yield from (f"{member.key}.{path}" for path in _paths(text, inner, depth - 1))
        else:
            yield member.key


KEY = _finder(lambda layout: layout.objects, applies=lambda layout: layout.objects)
KEY_IN_PROSE = _finder(_in_prose, applies=lambda layout: "{" in layout.text)
