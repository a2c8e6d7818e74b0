"""The parts of a report that are not its prose: code fences and `<think>` blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from batch_reader.service.reports.wrapping import MARK

_MARK = re.compile(r"```++|~~~++|<(/?)think(?:ing)?>")
_BEFORE_A_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+\.) +)?")
_AFTER_A_FENCE = re.compile(rf"\s*+ (?: {MARK} \s*+ )*+", re.VERBOSE)
_MAX_INDENT = 24
_WRAPPER = re.compile(r"\s*+(```++|~~~++) ?(?:markdown|md)[ \t\r]*+\n", re.IGNORECASE)


@dataclass(frozen=True)
class Block:
    start: int
    end: int
    language: str | None = None  # None for a `<think>` block.
    content: slice | None = None
    is_closed: bool = True


def find_blocks(text: str, start: int, end: int) -> list[Block]:
    # Looking for one character is many times quicker than any other search.
    has_fence = ("`" in text and "```" in text) or ("~" in text and "~~~" in text)
    if not has_fence and not ("<" in text and ("<think" in text or "</think" in text)):
        return []
    blocks: list[Block] = []
    marks = _MARK.finditer(text, start, end)
    for mark in marks:
        if blocks and mark.start() < blocks[-1].end:
            continue
        is_quoted = text[mark.start() - 1] in "`'\""
        if mark[1] and not blocks and not is_quoted:  # Some models leave out the opening tag.
            blocks.append(Block(start, mark.end()))
        elif not mark[1] and (line_start := _line_start(text, mark, start)) is not None:
            read = _thought if mark[0].startswith("<") else _fence
            blocks += read(text, line_start, mark, marks, end)
    return blocks


def _line_start(text: str, mark: re.Match[str], start: int) -> int | None:
    """Where the mark's line starts, if nothing but indentation stands before the mark."""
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
    return [Block(start, next((mark.end() for mark in marks if mark[1]), end))]


def _fence(
    text: str, start: int, opening: re.Match[str], marks: Iterator[re.Match[str]], end: int
) -> list[Block]:
    info = _rest_of_line(text, opening, end)
    if "`" in info:  # Inline code.
        return []
    language, inside = info.strip().lower(), opening.end() + len(info)
    for mark in marks:
        last_line = _line_start(text, mark, start) if mark[0].startswith(opening[0]) else None
        if last_line is not None and _AFTER_A_FENCE.fullmatch(_rest_of_line(text, mark, end)):
            return [Block(start, mark.end(), language, slice(inside, last_line))]
    return [Block(start, end, language, slice(inside, end), is_closed=False)]


def unwrapped(text: str, start: int = 0) -> slice | None:
    """The inside of a `markdown` fence that wraps all of the text from `start` on."""
    opening = _WRAPPER.match(text, start)
    if opening is None:
        return None
    before, _, last_line = text.rstrip().rpartition("\n")
    closed = last_line.strip().startswith(opening[1]) and len(before) >= opening.end()
    end = len(before) if closed else len(text)  # A capped run may never have closed it.
    # Fences inside it are often as long as the wrapper's, so only their pairing tells them apart.
    inner = find_blocks(text, opening.end(), end)
    if inner and not inner[-1].is_closed:
        return None
    return slice(opening.end(), end)
