"""The parts of a report that are not its prose: code fences and a model's thinking."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from batch_reader.service.text.searched import SearchedText
from batch_reader.service.text.wrapping import MARK

_THOUGHT = r"(?:seed:)?(?:think(?:ing)?|thoughts?|scratchpad)"
_OPENS_A_THOUGHT = rf"<(?i:{_THOUGHT})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>"
_CLOSES_A_THOUGHT = (
    rf"</(?i:{_THOUGHT})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>"
)
_THOUGHT_MARK = re.compile(f"{_OPENS_A_THOUGHT}|{_CLOSES_A_THOUGHT}")
_MARK = re.compile(rf"```++|~~~++|{_OPENS_A_THOUGHT}|({_CLOSES_A_THOUGHT})")
_FENCE_MARK = re.compile("````*+|~~~~*+")  # Many times quicker, for a text without a thought.
_BEFORE_A_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+\.) +)?")
_AFTER_A_FENCE = re.compile(rf"\s*+ (?: {MARK} \s*+ )*+", re.VERBOSE)
_GOES_ON = re.compile(r"[.,;)]| [a-z]")
_MAX_INDENT = 24
_WRAPPER = re.compile(r"(?<![^\n])[ \t]*+(```++|~~~++) ?(?:markdown|md)[ \t\r]*+\n", re.IGNORECASE)
_TITLE_CHARS = 500  # What may stand before a fence that wraps a report.


@dataclass(frozen=True)
class Block:
    start: int
    end: int
    language: str | None = None  # None for a thought.
    content: slice | None = None
    is_closed: bool = True


def may_have_blocks(report: SearchedText) -> bool:
    """A quick test, which spares most reports the search."""
    text = report.text
    if "<" in text or "◁" in text or ("[" in text and report.has(b"think]")):
        return True
    return ("`" in text and report.has(b"```")) or ("~" in text and report.has(b"~~~"))


def find_blocks(text: str, start: int, end: int) -> list[Block]:
    may_think = "<" in text or "◁" in text or ("K" in text and "THINK]" in text)
    has_thought = may_think and _THOUGHT_MARK.search(text)
    blocks: list[Block] = []
    last_of_a_fence = max(text.rfind("`", start, end), text.rfind("~", start, end))
    pattern, stop = (_MARK, end) if has_thought else (_FENCE_MARK, last_of_a_fence + 1)
    marks = pattern.finditer(text, start, stop)
    for mark in marks:
        if blocks and mark.start() < blocks[-1].end:
            continue
        if mark.lastindex:  # It closes a thought. Some models leave out the opening mark.
            if not _is_only_named(mark) and all(block.language is not None for block in blocks):
                blocks = [Block(start, mark.end())]
        elif (line_start := _start_of_a_fences_line(text, mark, start)) is not None:
            read = _fence if mark[0][0] in "`~" else _thought
            blocks += read(text, line_start, mark, marks, end)
    return blocks


def _is_only_named(mark: re.Match[str]) -> bool:
    """Whether the mark is quoted, or is a word in a sentence."""
    text = mark.string
    before, after = text[mark.start() - 1], text[mark.end() : mark.end() + 2]
    return before in "`'\"(" or (before == " " and bool(_GOES_ON.match(after)))


def _start_of_a_fences_line(text: str, mark: re.Match[str], start: int) -> int | None:
    """None unless only indentation stands before the mark, such as three backticks."""
    nearest = max(start, mark.start() - _MAX_INDENT)
    line_start = text.rfind("\n", nearest, mark.start()) + 1 or start
    is_first = line_start >= nearest and _BEFORE_A_FENCE.fullmatch(text, line_start, mark.start())
    return line_start if is_first else None


def _rest_of_line(text: str, mark: re.Match[str], end: int) -> str:
    line_end = text.find("\n", mark.end(), end)
    return text[mark.end() : end if line_end < 0 else line_end]


def _thought(
    text: str, start: int, opening: re.Match[str], marks: Iterator[re.Match[str]], end: int
) -> list[Block]:
    return [Block(start, next((mark.end() for mark in marks if mark.lastindex), end))]


def _fence(
    text: str, start: int, opening: re.Match[str], marks: Iterator[re.Match[str]], end: int
) -> list[Block]:
    info = _rest_of_line(text, opening, end)
    if "`" in info:  # Inline code.
        return []
    language, inside = info.strip().lower(), opening.end() + len(info)
    for mark in marks:
        last_line = (
            _start_of_a_fences_line(text, mark, start) if mark[0].startswith(opening[0]) else None
        )
        if last_line is not None and _AFTER_A_FENCE.fullmatch(_rest_of_line(text, mark, end)):
            return [Block(start, mark.end(), language, slice(inside, last_line))]
    return [Block(start, end, language, slice(inside, end), is_closed=False)]


def unwrapped(text: str, start: int = 0) -> str:
    """With blanks for the marks of a `markdown` fence that holds most of the text from `start`."""
    opening = _WRAPPER.search(text, start, start + _TITLE_CHARS)
    if opening is None or find_blocks(text, start, opening.start()):
        return text
    # Fences inside it are often as long as the wrapper's, so only their pairing tells them apart.
    inner = find_blocks(text, opening.end(), len(text))
    end = mark_end = len(text)  # A capped run may never have closed it.
    if inner and not inner[-1].is_closed and _AFTER_A_FENCE.fullmatch(inner[-1].language or ""):
        end = inner[-1].start
        mark_end = text.find(opening[1], end) + len(opening[1])
    elif any(
        block.language == "" and "\n```" in text[block.start + 1 : block.end - 3] for block in inner
    ):
        return text
    if mark_end <= end < len(text) or 2 * (end - opening.start()) < len(text) - start:
        return text
    blanks = " " * (opening.end() - 1 - opening.start()), "\n" * (mark_end - end)
    inside = text[opening.end() - 1 : end]
    return text[: opening.start()] + blanks[0] + inside + blanks[1] + text[mark_end:]
