"""The keys of a JSON object: the whole report, one in a fence, or one in the prose."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

import msgspec

from batch_reader.service.reports.finders.finder import Find, Finder, Place, Stretch
from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.lenient_json import Member, members_at, unquoted
from batch_reader.service.reports.names import Name

_OPENING = re.compile(r"""\{(?=\s*+["'])""")
_MAX_OBJECTS = 1_000
_MAX_MEMBERS = 10_000
_MAX_DEPTH = 4

JsonObject = list[Member]


def _objects_in(text: str, start: int, end: int) -> list[JsonObject]:
    objects = list[JsonObject]()
    while len(objects) < _MAX_OBJECTS and (opening := _OPENING.search(text, start, end)):
        members, start = members_at(text, opening.start(), end)
        objects.append(members)
    return objects


def _members(
    text: str, members: JsonObject, parents: tuple[str, ...] = ()
) -> Iterator[tuple[Member, tuple[str, ...]]]:
    """Each with the keys that it is nested in. An array's objects go by their number."""
    for member in members:
        yield member, parents
        if len(parents) < _MAX_DEPTH and text[member.start] in "{[":
            inner = _objects_in(text, member.start, member.end)
            for number, nested in enumerate(inner):
                path = (member.key,) if len(inner) == 1 else (member.key, str(number))
                yield from _members(text, nested, (*parents, *path))


def _finder(place: Place, objects_of: Callable[[Layout], list[JsonObject]]) -> Finder:
    def all_members(layout: Layout) -> list[tuple[Member, tuple[str, ...]]]:
        found = (
            entry for members in objects_of(layout) for entry in _members(layout.text, members)
        )
        return list(islice(found, _MAX_MEMBERS))

    def finds(layout: Layout, name: Name) -> Iterator[Find]:
        for member, parents in reversed(layout.once(all_members)):
            if name.is_spelled(member.key) and (value := _value(layout.text, member)):
                is_nested = parents and place is Place.OWN
                yield Find(*value, Place.NESTED if is_nested else place, member.key, parents)

    def names(layout: Layout) -> Iterator[str]:
        for member, parents in layout.once(all_members):
            if layout.text[member.start] != "{" and not any(map(str.isdigit, parents)):
                yield ".".join((*parents, member.key))

    return Finder(finds, names, needs="{")


def _value(text: str, member: Member) -> Stretch | None:
    raw = text[member.start : member.end]
    if raw in ("null", "None"):
        return None
    if raw[0] in "\"'":
        string = unquoted(raw)
        return Stretch(string, member.start + 1, member.end - 1) if string.strip() else None
    with suppress(msgspec.DecodeError, RecursionError):
        raw = msgspec.json.format(raw, indent=0)  # On one line. A number keeps its spelling.
    return Stretch(raw, member.start, member.end)


KEY = _finder(Place.OWN, lambda layout: layout.objects)
KEY_IN_PROSE = _finder(
    Place.KEY_IN_PROSE, lambda layout: _objects_in(layout.prose_and_data, 0, len(layout.text))
)
