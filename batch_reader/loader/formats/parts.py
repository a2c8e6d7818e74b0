"""The parts of a model's message, and the report that they make."""

import re
from itertools import groupby
from typing import Any
from urllib.parse import quote

import msgspec

from batches.stored import decode_json

_TEXTS = (None, "text", "output_text", "refusal")  # Gemini's and Bedrock's parts have no type.
_CALLS = ("tool_use", "function_call", "custom_tool_call")
_BREAKS_A_CITATION = re.compile(r'[\s\[\]"\\]+')


class Part(msgspec.Struct, gc=False):
    """A block, a message or a tool call. The providers' forms differ little."""

    type: str | None = None
    text: str | None = None
    refusal: str | None = None
    content: Any = None  # A text, or parts. In a tool's result it can be anything.
    phase: str | None = None
    thought: bool | None = None
    citations: Any = None
    annotations: Any = None
    arguments: Any = None
    input: Any = None
    args: Any = None
    functionCall: "Part | None" = None
    toolUse: "Part | None" = None

    @property
    def is_text(self) -> bool:
        has_words = self.text is not None or self.refusal is not None
        return has_words and self.type in _TEXTS and not self.thought


def parts_of(content: Any) -> list[Part]:
    return msgspec.convert(content or [], list[Part])


def text_of(parts: list[Part]) -> str:
    """A citation splits a sentence into parts. Anything else between two ends a paragraph."""
    if len(parts) == 1:  # As in most replies, and grouping takes longer than the rest.
        return _words_of(parts[0]) if parts[0].is_text else ""
    runs = groupby(parts, key=lambda part: part.is_text)
    return "\n\n".join("".join(map(_words_of, run)) for is_text, run in runs if is_text)


def _words_of(part: Part) -> str:
    return with_citations(part.text or part.refusal or "", part.citations or part.annotations)


def with_citations(text: str, citations: Any) -> str:
    """Adds the addresses that the text lacks, in the form in which DeerFlow's reports cite."""
    if not citations or not isinstance(citations, list):
        return text
    marks = {}
    for citation in citations:
        match citation:
            case {"url_citation": {"url": str(url)} as source} | ({"url": str(url)} as source):
                if url not in text:
                    title = _BREAKS_A_CITATION.sub(" ", str(source.get("title") or url)).strip()
                    address = quote(url, safe="%/:?#@!$&'*+,;=")
                    marks[url] = f" [citation:{title}]({address})"
    words = text.rstrip()
    return words + "".join(marks.values()) + text[len(words) :]


def calls_in(parts: list[Part]) -> list[Part]:
    calls = []
    for part in parts:
        if call := part if part.type in _CALLS else part.functionCall or part.toolUse:
            calls.append(call)
    return calls


def with_calls(text: str, calls: list[Part]) -> str:
    """The arguments of tool calls follow the text as JSON. Those of several calls are a list."""
    given = [_arguments_of(call) for call in calls]
    arguments = given[0] if len(given) == 1 else _as_json(list(map(decode_json, given)))
    return f"{text.rstrip()}\n\n```json\n{arguments}\n```" if text.strip() else arguments


def _arguments_of(call: Part) -> str:
    given: Any = next((it for it in (call.arguments, call.input, call.args) if it is not None), {})
    return given if isinstance(given, str) else _as_json(given)


def _as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
