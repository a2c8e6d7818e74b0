"""Finding a named value in a report: a JSON key, a label or a section."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from batch_reader.service.reports import keys, labels, sections
from batch_reader.service.reports.blocks import find_blocks, unwrapped
from batch_reader.service.reports.names import Name
from batch_reader.service.reports.values import first_line, identity

_MAX_COMPARED = 20  # Of the places that give one name a value, the last so many are read.
_MAX_NAMES = 300  # Of each kind, when a report's names are listed.
_LEADING_THOUGHT = re.compile(r"\s*+<think")


@dataclass(frozen=True, slots=True)
class Field:
    value: str
    start: int  # Where the value stands in the report.
    end: int
    repeated: bool = False  # The report also gives it a different value.


class Report:
    """Parsed only around the names that are asked for, since a scan reads thousands."""

    def __init__(self, text: str) -> None:
        # With a line break before it, the first line is like any other.
        self._text = text = f"\n{text}"
        self._blocks = find_blocks(text, 1, len(text))
        start, end = 1, len(text)
        if self._blocks:
            if self._blocks[0].language is None and _LEADING_THOUGHT.match(text):
                start = self._blocks[0].end
            if inside := unwrapped(text, start):
                start, end = inside.start, inside.stop
            self._blocks = find_blocks(text, start, end)
        self._start, self._end = start, end

    def find(self, names: Iterable[Name]) -> Field | None:
        """The value of the first of these names that the report has."""
        for name in names:
            for candidates in self._candidates(name):
                if found := list(islice(filter(None, candidates), _MAX_COMPARED)):
                    value, start, end = found[0]
                    field = Field(value.replace("\r\n", "\n"), start - 1, end - 1)
                    differ = found[1:] and len({identity(first_line(f[0])) for f in found}) > 1
                    return replace(field, repeated=True) if differ else field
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
        if lines := self._lines_with(name):
            named = (line for line in reversed(lines) if labels.is_named(self._prose, line, name))
            yield (labels.value(self._prose, line) for line in islice(named, _MAX_COMPARED))
            outline = sections.Outline(self._text, self._prose)
            for headings in outline.ranked(lines, name):
                yield map(outline.value, headings[::-1][:_MAX_COMPARED])

    def _lines_with(self, name: Name) -> list[int]:
        """The line break before each line that could hold the name."""
        lines, resume = [], 0
        while resume >= 0 and (hit := name.anchor.search(self._prose, resume)):
            lines.append(self._prose.rfind("\n", 0, hit.start()))
            resume = self._prose.find("\n", hit.start())
        return lines

    @cached_property
    def _whole_object(self) -> keys.JsonObject | None:
        return keys.object_at(self._text, slice(self._start, self._end))

    @cached_property
    def _objects(self) -> list[keys.JsonObject]:
        if self._whole_object:
            return [self._whole_object]
        fenced = (b.content for b in self._blocks if b.content and b.language in ("", "json"))
        return list(filter(None, (keys.object_at(self._text, each) for each in fenced)))

    @cached_property
    def _prose(self) -> str:
        """The text at the same offsets, with NULs wherever no label or heading can stand."""
        if self._whole_object:
            return "\n"
        pieces, done = ["\n" * self._start], self._start
        for block in self._blocks:
            pieces += [self._text[done : block.start], "\0" * (block.end - block.start)]
            done = block.end
        return "".join([*pieces, self._text[done : self._end]])
