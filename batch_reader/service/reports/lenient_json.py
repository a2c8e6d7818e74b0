"""The members of a JSON object, as models write one.

It may have raw line breaks or quotes in a string, a stray backslash or comma, Python's quotes, or
a cut-off end. Nothing is repaired or guessed: a member is a stretch of the text, and one that was
cut off is left out.
"""

import json
import re
from typing import NamedTuple

from batches.stored import decode_json

_STRING = r"""(?: "(?:[^"\\]++|\\.)*+" | '(?:[^'\\]++|\\.)*+' )"""
_FLAGS = re.VERBOSE | re.DOTALL
_KEY = re.compile(
    r"""[\s,]*+ (?://[^\n]*+\s*+)? (?P<key> "(?:[^"\\\n]|\\.){0,200}+" | '[^'\\\n]{0,200}+' )
    \s*+ : \s*+""",
    _FLAGS,
)
_NEXT_KEY = r"""\s*+ (?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+') \s*+ :"""
_WHOLE_STRING = re.compile(
    rf"""{_STRING} (?= \s*+ (?: ,?\s*+ (?: \}} | \Z | // | ["'][^"'\n]*+["']?\s*+\Z )
        | ,? {_NEXT_KEY} ) )""",
    _FLAGS,
)
# Where a string that holds unescaped quotes ends: before the next key, or the last brace of a line.
_STRING_END = re.compile(
    rf"""["'] (?= \s*+ (?: , {_NEXT_KEY} | ,?\s*+ \}} [ \t\r]*+ (?![^\n]) ) )""", _FLAGS
)
_SCALAR = re.compile(r"""(?:[^\s,}/"']++|[ ,/](?=\d))++ (?=\s*+[,}]|[ \t\r]*+(?:\n|//))""", _FLAGS)
_TO_A_BRACKET = re.compile(rf"""(?: [^\[\]{{}}"']++ | {_STRING} )*+ ([\[\]{{}}])""", _FLAGS)
_END = re.compile(r"[\s,]*+\}")
_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|["\\/nrt]|[bf](?![a-z]))|\\?'|[\\"]""")
_OPENING = re.compile(r"""\{(?=\s*+["'])""")
_FIRST_OPENING = re.compile(r"[\s\ufeff]*+(?P<list>\[\s*+)?(?=\{)")
_NEXT_IN_A_LIST = re.compile(r"\s*+,\s*+(?=\{)")
_MAX_MEMBERS = 5_000


class Member(NamedTuple):
    key: str
    start: int  # Of its value, quotes included.
    end: int


class JsonObject(NamedTuple):
    members: list[Member]
    start: int
    end: int
    is_in_a_list: bool


def objects_at(text: str, start: int, end: int) -> list[JsonObject]:
    """The object, or the list of objects, with which this part of the text starts."""
    objects = []
    opening = _FIRST_OPENING.match(text, start, end)
    is_a_list = bool(opening and opening["list"])
    while opening:
        members, at = _members_at(text, opening.end(), end)
        if members:
            objects.append(JsonObject(members, opening.end(), members[-1].end, is_a_list))
        opening = _NEXT_IN_A_LIST.match(text, at, end) if is_a_list else None
    return objects


def objects_in(text: str, start: int, end: int) -> list[JsonObject]:
    """The outermost objects anywhere in this part of the text."""
    objects: list[JsonObject] = []
    while opening := _OPENING.search(text, start, end):
        before = text[start : opening.start()].rstrip()
        follows_an_element = before.lstrip() == "," and objects and objects[-1].is_in_a_list
        is_in_a_list = before.endswith("[") or bool(follows_an_element)
        members, start = _members_at(text, opening.start(), end)
        objects.append(JsonObject(members, opening.start(), start, is_in_a_list))
    return objects


def _members_at(text: str, brace: int, end: int) -> tuple[list[Member], int]:
    """Of the object that opens at `brace`, and where reading it ended."""
    members, at = list[Member](), brace + 1
    while len(members) < _MAX_MEMBERS and (key := _KEY.match(text, at, end)):
        at = _end_of_the_value(text, key.end(), end) or 0
        if not at:
            return members, end if text[key.end() : key.end() + 1] in "\"'[{" else key.end()
        members.append(Member(unquoted(key["key"]), key.end(), at))
    closing = _END.match(text, at, end)
    return members, closing.end() if closing else at


def unquoted(string: str) -> str:
    if "\\" not in string:
        return string[1:-1]
    strict = _ESCAPE.sub(_as_json_escapes_it, string[1:-1])
    # Encoded once more, since only `decode_json` makes a lone surrogate harmless.
    return str(decode_json(json.dumps(json.loads(f'"{strict}"', strict=False))))


def _as_json_escapes_it(match: re.Match[str]) -> str:
    if match[0].endswith("'"):
        return "'"
    return match[0] if len(match[0]) > 1 else f"\\{match[0]}"


def _end_of_the_value(text: str, start: int, end: int) -> int | None:
    if text.startswith(("[", "{"), start):
        return _end_of_the_brackets(text, start, end)
    if text.startswith(('"', "'"), start):
        found = _WHOLE_STRING.match(text, start, end) or _STRING_END.search(text, start + 1, end)
    else:
        found = _SCALAR.match(text, start, end)
    return found.end() if found else None


def _end_of_the_brackets(text: str, start: int, end: int) -> int | None:
    depth = 0
    while bracket := _TO_A_BRACKET.match(text, start, end):
        depth += 1 if bracket[1] in "[{" else -1
        start = bracket.end()
        if depth == 0:
            return start
    return None
