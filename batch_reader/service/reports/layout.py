"""A report, cut into what finders search: its prose, its data fences and its JSON objects."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from batch_reader.service.reports.blocks import Block, find_blocks, unwrapped
from batch_reader.service.reports.lenient_json import Member, members_at
from batch_reader.service.reports.names import Name

_MAX_LINES = 200  # Of those that mention one name, the last so many are read.
_MAX_OBJECTS = 1_000
_MARKS = ":：|[【*<"  # A name that stands in mid-line is no label without one of these.
_MAX_MARKED_LINES = 100  # With more, it is quicker to search the whole text.
_LEADING_THOUGHT = re.compile(r"\s*+<think")
_OPENS_AN_OBJECT = re.compile(r"[\s\ufeff]*+(?=\{)")
_JSON_FENCES = ("", "json", "jsonc", "json5")
_DATA_FENCES = (*_JSON_FENCES, "yaml", "yml", "xml", "text", "txt", "plaintext", "markdown", "md")

_T = TypeVar("_T")

Line = tuple[int, int]  # From the line break before it, to its end.


class Layout:
    """All its texts have the same offsets, with NULs where nothing may be found."""

    def __init__(self, report: str) -> None:
        # With a line break before it, the first line is like any other.
        self.text = text = f"\n{report}"
        self._body = slice(1, len(text))
        self._blocks = find_blocks(text, 1, len(text))
        if self._blocks:
            starts_with_a_thought = self._blocks[0].language is None and _LEADING_THOUGHT.match(
                text
            )
            start = self._blocks[0].end if starts_with_a_thought else 1
            self._body = unwrapped(text, start) or slice(start, len(text))
            self._blocks = find_blocks(text, self._body.start, self._body.stop)
        self.prose = self._without(self._blocks)
        self.objects = self._objects()
        self._worked_out: dict[object, Any] = {}

    @cached_property
    def prose_and_data(self) -> str:
        """Also the fences that hold no code, but no JSON object: its strings hold no fields."""
        hidden = [each for each in self._blocks if each.language not in _DATA_FENCES]
        if len(hidden) == len(self._blocks) and not self.objects:
            return self.prose
        hidden += [Block(each[0].start, each[-1].end) for each in self.objects]
        return self._without(sorted(hidden, key=lambda block: block.start))

    def _objects(self) -> list[list[Member]]:
        """Those that start the report or a fence."""
        fences = [it.content for it in self._blocks if it.content and it.language in _JSON_FENCES]
        return [
            members
            for stretch in (self._body, *fences[-_MAX_OBJECTS:])
            if (opening := _OPENS_AN_OBJECT.match(self.text, stretch.start, stretch.stop))
            and (members := members_at(self.text, opening.end(), stretch.stop)[0])
        ]

    def once(self, work: Callable[..., _T], *arguments: object) -> _T:
        """`work(self, *arguments)`, for what several finders need."""
        key = (work, *arguments)
        if key not in self._worked_out:
            self._worked_out[key] = work(self, *arguments)
        return self._worked_out[key]  # type: ignore[no-any-return]

    def lines_with(self, name: Name) -> list[Line]:
        """Each line that may hold the name. The last is first."""
        return self.once(Layout._lines_with, name)

    def _lines_with(self, name: Name) -> list[Line]:
        text, lines, end = self.prose_and_data, [], 0
        while hit := name.anchor.search(text, end):
            end = line_end(text, hit.start() + 1)
            lines.append((text.rfind("\n", 0, hit.start() + 1), end))
        return lines[: -_MAX_LINES - 1 : -1]

    def labelled_lines(self, name: Name) -> list[Line]:
        """Those of them on which it may be a label. Running text is seldom searched for this."""
        return self.once(Layout._labelled_lines, name)

    def _labelled_lines(self, name: Name) -> list[Line]:
        if self.marked_lines is None:
            return self.lines_with(name)
        text, search = self.prose_and_data, name.anchor.search
        lines = {line for line in self.marked_lines if search(text, *line)}
        lines.update((it, line_end(text, it + 1)) for it in self.starts_of(name, text))
        return sorted(lines, reverse=True)[:_MAX_LINES]

    @cached_property
    def marked_lines(self) -> list[Line] | None:
        """In their order, or None if there are many."""
        text, lines = self.prose_and_data, set[Line]()
        for mark in _MARKS:
            end = 0
            while (at := text.find(mark, end)) >= 0:
                end = line_end(text, at)
                lines.add((text.rfind("\n", 0, at), end))
                if len(lines) > _MAX_MARKED_LINES:
                    return None
        return sorted(lines)

    def starts_of(self, name: Name, text: str) -> list[int]:
        """The line break before each line that may start with the name, in one of its texts."""
        return self.once(Layout._starts_of, name, text is self.prose)

    def _starts_of(self, name: Name, in_prose: bool) -> list[int]:
        text = self.prose if in_prose else self.prose_and_data
        return [match.start() for match in name.line_start.finditer(text)]

    def _without(self, blocks: list[Block]) -> str:
        if not blocks and self._body == slice(1, len(self.text)):
            return self.text
        pieces, done = ["\n" * self._body.start], self._body.start
        for block in blocks:
            start = max(block.start, done)
            pieces += [self.text[done:start], "\0" * (block.end - start)]
            done = max(block.end, done)
            if self.text.endswith(("think>", "thinking>"), start, done):
                pieces[-1] = f"{pieces[-1][1:]}\n"  # What follows a thought starts a line.
        return "".join([*pieces, self.text[done : self._body.stop]])


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end
