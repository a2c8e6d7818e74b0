"""A report, cut into what finders search: its prose, its data fences and its JSON objects."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from batch_reader.service.reports.blocks import Block, find_blocks, unwrapped
from batch_reader.service.reports.lenient_json import Member, members_at
from batch_reader.service.reports.names import Name

_MAX_LINES = 200  # Of those that mention one name, the last so many are read.
_MAX_OBJECTS = 1_000
_MARKS = ":：|[【*<"  # A name that stands in mid-line is no label without one of these.
_MAX_MARKED_LINES = 100  # With more, it is quicker to search the whole text.
_OPENS_AN_OBJECT = re.compile(r"[\s\ufeff]*+(?=\{)")
_JSON_FENCES = ("", "json", "jsonc", "json5")
_DATA_FENCES = (*_JSON_FENCES, "yaml", "yml", "xml", "text", "txt", "plaintext", "markdown", "md")

_T = TypeVar("_T")

Line = tuple[int, int]  # From the line break before it, to its end.


class Layout:
    """All its texts have the same offsets, with NULs where nothing may be found."""

    def __init__(self, report: str) -> None:
        # With a line break before it, the first line is like any other.
        self.text = self.prose = self.prose_and_data = f"\n{report}"
        self._worked_out: dict[object, Any] = {}
        blocks, start = find_blocks(self.text, 1, len(self.text)), 1
        if blocks:
            if blocks[0].language is None and not self.text[: blocks[0].start].strip():
                start = blocks[0].end  # The answer follows a thought.
            if (text := unwrapped(self.text, start)) is not self.text:
                self.text, blocks = text, find_blocks(text, 1, len(text))
            self.prose = self._without(blocks)
        self.objects = self._objects(blocks, start) if "{" in report else []
        if blocks or self.objects:
            # Also the fences that hold no code, but no JSON object: its strings hold no fields.
            hidden = [block for block in blocks if block.language not in _DATA_FENCES]
            hidden += [Block(members[0].start, members[-1].end, "json") for members in self.objects]
            self.prose_and_data = self._without(sorted(hidden, key=lambda block: block.start))

    def _objects(self, blocks: list[Block], start: int) -> list[list[Member]]:
        """Those that start the report or a fence."""
        fences = [
            block.content for block in blocks if block.content and block.language in _JSON_FENCES
        ]
        return [
            members
            for stretch in (slice(start, len(self.text)), *fences[-_MAX_OBJECTS:])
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
        starts = (match.start() for match in name.line_start.finditer(text))
        lines.update((start, line_end(text, start + 1)) for start in starts)
        return sorted(lines, reverse=True)[:_MAX_LINES]

    @property
    def marked_lines(self) -> list[Line] | None:
        """In their order, or None if there are many."""
        return self.once(Layout.lines_holding, _MARKS)

    def lines_holding(self, marks: str) -> list[Line] | None:
        """Looking for one character is many times quicker than trying a pattern on each line."""
        text, lines = self.prose_and_data, set()
        for mark in marks:
            end = 0
            while end >= 0 and (at := text.find(mark, end)) >= 0:
                end = text.find("\n", at)
                lines.add((text.rfind("\n", 0, at), len(text) if end < 0 else end))
                if len(lines) > _MAX_MARKED_LINES:
                    return None
        return sorted(lines)

    def _without(self, blocks: list[Block]) -> str:
        pieces, done = [], 0
        for block in blocks:
            start = max(block.start, done)
            pieces += [self.text[done:start], "\0" * (block.end - start)]
            done = max(block.end, done)
            if block.language is None and pieces[-1]:
                pieces[-1] = f"{pieces[-1][1:]}\n"  # What follows a thought starts a line.
        return "".join([*pieces, self.text[done:]])


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end
