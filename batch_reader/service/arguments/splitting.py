"""Splitting what was typed, without cutting inside quotes or brackets."""

import re

_QUOTES = ('""', "''", "“”")
# An apostrophe is no quote, so the single ones must also close at the end of a word.
# Before a closing bracket stands a pattern, which may have Python's `r` and escaped quotes.
_QUOTED = re.compile(
    r"""(?<![\w"'”])
    (?: r?"(?:[^"\\]|\\.)*+"(?=\s*+\)) | r'[^']*+'(?=\s*+\))
      | "[^"]*+" | “[^”]*+” | '[^']*+'(?!\w) )""",
    re.VERBOSE,
)
_HIDDEN = "_"


def is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] + text[-1] in _QUOTES


def unquoted(text: str) -> str:
    return text[1:-1] if is_quoted(text) else text


def outline(text: str, bracket_after: re.Pattern[str] | None = None) -> str:
    """The text at the same offsets, with the inside of quotes and brackets blanked out.

    With `bracket_after`, only brackets count that open at the end of one of its matches.
    """
    text = _QUOTED.sub(lambda it: f'"{_HIDDEN * (len(it[0]) - 2)}"', text)
    counts = bracket_after and {match.end() - 1 for match in bracket_after.finditer(text)}
    characters, opened = list(text), list[int]()
    for index, character in enumerate(text):
        if character == "(":
            opened.append(index)
        elif character == ")" and opened:
            start = opened.pop()
            if counts is None or start in counts:
                characters[start + 1 : index] = _HIDDEN * (index - start - 1)
    return "".join(characters)


def split(text: str, separator: str, bracket_after: re.Pattern[str] | None = None) -> list[str]:
    """The parts, still in their quotes."""
    if separator not in text:
        return [text.strip()]
    parts, start = [], 0
    for blanked in outline(text, bracket_after).split(separator):
        parts.append(text[start : start + len(blanked)].strip())
        start += len(blanked) + len(separator)
    return parts
