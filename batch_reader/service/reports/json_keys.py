"""The keys of JSON objects: the whole report, those in a fence, or those in the prose."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import msgspec

from batch_reader.service.reports.entries import Entry, Label, Place
from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.lenient_json import JsonObject, Member, objects_in, unquoted

_MAX_KEYS = 100_000
_MAX_DEPTH = 6


def labels_in(layout: Layout) -> Iterator[Label]:
    in_prose = objects_in(layout.prose_and_data, 0, len(layout.text))
    for place, objects in ((Place.OWN, layout.json_objects), (Place.KEY_IN_PROSE, in_prose)):
        yield from islice(_labels(layout.text, objects, place), _MAX_KEYS)


def _labels(text: str, objects: list[JsonObject], place: Place) -> Iterator[Label]:
    """Level by level, so that the outermost keys come before any limit."""
    level: list[tuple[JsonObject, tuple[str, ...], bool]]
    level = [(found, (), found.is_in_a_list) for found in objects]
    while level:
        outer, level = level, []
        for found, parents, is_in_a_list in outer:
            for member in found.members:
                path, inner = (*parents, member.key), []
                if text[member.start] in "{[" and len(parents) < _MAX_DEPTH:
                    inner = objects_in(text, member.start, member.end)
                level += [(child, path, is_in_a_list or child.is_in_a_list) for child in inner]
                read = partial(_entries, text, member, place, parents, is_in_a_list)
                # An object, or a list of them, is offered through its keys.
                yield Label(member.key, read, len(parents), "" if inner else ".".join(path))


def _entries(
    text: str, member: Member, place: Place, parents: tuple[str, ...], is_in_a_list: bool
) -> list[Entry]:
    value, start, end = text[member.start : member.end], member.start, member.end
    if value in ("null", "None"):
        return []
    if value[0] in "\"'":
        value, start, end = unquoted(value), start + 1, end - 1
    elif value[0] in "[{":
        with suppress(msgspec.DecodeError, RecursionError):
            value = msgspec.json.format(value, indent=0)  # On one line, and spelled as it was.
    if parents and place is Place.OWN:
        place = Place.NESTED
    entry = Entry(value, start, end, place, member.key, parents)
    entry.is_data, entry.is_in_a_list = True, is_in_a_list
    return [entry] if value.strip() else []
