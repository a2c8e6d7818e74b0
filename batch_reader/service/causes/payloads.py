"""Data that an error prints: dicts, and the input that a parser refused."""

import re

# Each ends at the parser's next words, or where the error was cut off.
_PYDANTICS_INPUT = re.compile(r"(type=[\w.]+, input_value=).*?(?=, input_type=|\Z)", re.DOTALL)
_LANGCHAINS_INPUT = re.compile(
    r"(Failed to parse \w+ from completion ).*?(?=\. Got: |\Z)", re.DOTALL
)
_KEYS_OF_A_VALIDATION_ERROR = frozenset({"loc", "msg", "input"})  # As pydantic lists its errors.

_STRING = r""" (?<!\w) (?: "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' ) """
_TOKEN = re.compile(rf"(?P<string> {_STRING} ) | [{{}}\[\](),]", re.VERBOSE)
_KEY = re.compile(rf"(?P<key> {_STRING} | [^\W\d][\w.-]*+ ) \ ?[:=]", re.VERBOSE)
_CLOSING = {"{": "}", "[": "]", "(": ")"}
_MAX_DEPTH = 50  # Each level copies all that it holds.


class _OpenBracket:
    def __init__(self, mark: str) -> None:
        self.mark = mark
        self.entries = [""]  # What stands between its commas.

    def unclosed(self) -> str:
        return self.mark + ",".join(self.entries)

    def closed(self) -> str:
        if self.mark == "{" and (entries := _by_key(self.entries)):
            return "{" + ", ".join(entries) + "}"
        return self.unclosed() + _CLOSING[self.mark]


def without_refused_input(text: str) -> str:
    """A validation error repeats what it was given, which differs from item to item."""
    if " from completion " in text:
        text = _LANGCHAINS_INPUT.sub(r"\1", text)
    if "input_value=" in text:
        text = _PYDANTICS_INPUT.sub(r"\1", text)
    return text


def with_sorted_keys(text: str) -> str:
    """Each whole dict in the text, with its keys in order. It need not be valid JSON or Python."""
    if "{" not in text:
        return text
    read_to = text.index("{")
    stack = [_OpenBracket(text[:read_to])]  # The text itself, which nothing closes.
    for token in _TOKEN.finditer(text, read_to):
        innermost, mark = stack[-1], token[0]
        innermost.entries[-1] += text[read_to : token.start()]
        read_to = token.end()
        if token["string"]:  # It may hold JSON of its own.
            innermost.entries[-1] += mark[0] + with_sorted_keys(mark[1:-1]) + mark[-1]
        elif mark == ",":
            innermost.entries.append("")
        elif mark in _CLOSING and len(stack) < _MAX_DEPTH:
            stack.append(_OpenBracket(mark))
        elif len(stack) > 1 and mark == _CLOSING[innermost.mark]:
            stack.pop()
            stack[-1].entries[-1] += innermost.closed()
        else:
            innermost.entries[-1] += mark
    return "".join(bracket.unclosed() for bracket in stack) + text[read_to:]


def _by_key(entries: list[str]) -> list[str] | None:
    """In order, and without a refused input. None if they are not the entries of a dict."""
    keyed = []
    for entry in filter(None, map(str.strip, entries)):
        match = _KEY.match(entry)
        if match is None:
            return None
        keyed.append((match["key"].strip("'\""), entry))
    if _KEYS_OF_A_VALIDATION_ERROR.issubset(key for key, _ in keyed):
        keyed = [(key, entry) for key, entry in keyed if key != "input"]
    return [entry for _, entry in sorted(keyed)]
