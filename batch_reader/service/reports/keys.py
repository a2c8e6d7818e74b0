"""The keys of a report that is a JSON object, or has one in a code fence."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from batch_reader.service.reports.names import Name, name_key
from batches.stored import decode_json

# Values stay raw, so that a number keeps the spelling that it has in the report.
_decode = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_OPENS = re.compile(r"[\s\ufeff]*+(?=\{)")
_MAX_LISTED_DEPTH = 3


class JsonObject(NamedTuple):
    start: int
    members: dict[str, msgspec.Raw]


def object_at(text: str, stretch: slice) -> JsonObject | None:
    opening = _OPENS.match(text, stretch.start, stretch.stop)
    members = opening and _members(text[opening.end() : stretch.stop])
    return JsonObject(stretch.start, members) if members else None


def _members(json: str | msgspec.Raw) -> dict[str, msgspec.Raw]:
    try:
        return _decode(json)
    except (msgspec.MsgspecError, RecursionError):
        return {}


def value(text: str, found: JsonObject, name: Name) -> tuple[str, int, int] | None:
    raw = _follow(found.members, (name.key,))
    if raw is None and len(name.path) > 1:
        raw = _follow(found.members, name.path)
    if raw is None or (json := bytes(raw).decode()) == "null":
        return None
    start = text.find(json, found.start)
    if json.startswith('"'):
        string: str = decode_json(json)
        return (string, start + 1, start + len(json) - 1) if string.strip() else None
    try:
        return msgspec.json.format(json, indent=0), start, start + len(json)
    except RecursionError:
        return None


def _follow(members: dict[str, msgspec.Raw], path: tuple[str, ...]) -> msgspec.Raw | None:
    raw = None
    for step in path:
        members = members if raw is None else _members(raw)
        raw = next((members[key] for key in reversed(members) if name_key(key) == step), None)
        if raw is None:
            break
    return raw


def names(objects: Iterable[JsonObject]) -> Iterator[str]:
    for each in objects:
        yield from _paths(each.members, _MAX_LISTED_DEPTH)


def _paths(members: dict[str, msgspec.Raw], depth: int) -> Iterator[str]:
    for key, raw in members.items():
        if depth > 1 and memoryview(raw)[0] == ord("{") and (inner := _members(raw)):
            yield from (f"{key}.{path}" for path in _paths(inner, depth - 1))
        else:
            yield key
