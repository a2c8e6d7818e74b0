"""Finding a named value in a report: a JSON key, a label or a section."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from batch_reader.service.reports import keys, labels, sections
from batch_reader.service.reports.blocks import Block, find_blocks, unwrapped
from batch_reader.service.reports.names import Name
from batch_reader.service.reports.values import first_line, identity

_MAX_COMPARED = 20  # Of the places that give one name a value, the last so many are read.
_MAX_NAMES = 300  # Of each kind, when a report's names are listed.
_LEADING_THOUGHT = re.compile(r"\s*+<think")


class Field(NamedTuple):
    value: str
    start: int  # Where the value stands in the report.
    end: int
    repeated: bool = False  # The report also gives it a different value.


class Report:
    """Parsed only around the names that are asked for, since a scan reads thousands."""

    def __init__(self, text: str) -> None:
        # With a line break before it, the first line is like any other.
        self._text = text = f"\n{text}"
        blocks = find_blocks(text, 1, len(text))
        start, end = 1, len(text)
        if blocks:
            if blocks[0].language is None and _LEADING_THOUGHT.match(text):
                start = blocks[0].end
            if inside := unwrapped(text, start):
                start, end = inside.start, inside.stop
            blocks = find_blocks(text, start, end)
        self._objects, self._prose = _objects_and_prose(text, slice(start, end), blocks)

    def find(self, names: Iterable[Name]) -> Field | None:
        """The value of the first of these names that the report has."""
        for name in names:
            for candidates in self._candidates(name):
                if found := list(islice(filter(None, candidates), _MAX_COMPARED)):
                    value, start, end = found[0]
                    differ = len(found) > 1 and len({identity(first_line(f[0])) for f in found}) > 1
                    return Field(value.replace("\r\n", "\n"), start - 1, end - 1, differ)
        return None

    def names(self) -> Iterator[str]:
        """Its keys, then its labels, then its headings, as it spells them."""
        yield from islice(keys.names(self._objects), _MAX_NAMES)
        yield from islice(labels.names(self._prose), _MAX_NAMES)
        yield from self.headings()

    def headings(self) -> Iterator[str]:
        return islice(sections.Outline(self._text, self._prose).names(), _MAX_NAMES)

    def _candidates(self, name: Name) -> Iterator[Iterable[tuple[str, int, int] | None]]:
        """Each kind of place in order of rank, and within a kind the last place first."""
        if self._objects:
            yield (keys.value(self._text, each, name) for each in reversed(self._objects))
        yield islice(labels.values(self._prose, name), _MAX_COMPARED)
        outline = sections.Outline(self._text, self._prose)
        for headings in outline.ranked(name):
            yield map(outline.value, headings[::-1][:_MAX_COMPARED])


def _objects_and_prose(
    text: str, body: slice, blocks: list[Block]
) -> tuple[list[keys.JsonObject], str]:
    """The prose is the text at the same offsets, with NULs where no label or heading can stand."""
    if whole := keys.object_at(text, body):
        return [whole], "\n"
    if not blocks and body == slice(1, len(text)):
        return [], text
    pieces, done = ["\n" * body.start], body.start
    for block in blocks:
        pieces += [text[done : block.start], "\0" * (block.end - block.start)]
        done = block.end
    fenced = (each.content for each in blocks if each.content and each.language in ("", "json"))
    objects = filter(None, (keys.object_at(text, each) for each in fenced))
    return list(objects), "".join([*pieces, text[done : body.stop]])
