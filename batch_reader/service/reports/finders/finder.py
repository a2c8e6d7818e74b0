"""What a finder is: one kind of place where a report can give a name its value."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from batch_reader.service.reports.emphasis import plain
from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.names import Name

MAX_FINDS = 20  # Of the places that give one name a value, the last so many are read.


class Find(NamedTuple):
    value: str
    start: int  # Where the value stands in the layout's text.
    end: int


@dataclass(frozen=True, eq=False)
class Finder:
    finds: Callable[[Layout, Name], Iterable[Find | None]]  # The one that counts comes first.
    names: Callable[[Layout], Iterable[str]] = lambda layout: ()  # For the summary to offer.
    reads_sections: bool = False
    # A quick look that spares most reports the search.
    applies: Callable[[Layout], object] = lambda layout: True


def on_lines(
    pattern: str,
    value: Callable[[Layout, re.Match[str]], Find | None],
    *,
    needs_one_of: str = "",
    reads_sections: bool = False,
    is_offered: Callable[[re.Match[str]], bool] = lambda match: True,
) -> Finder:
    """A finder from a verbose pattern with a group `name`, tried on the lines that mention it.

    A line starts with the line break before it. One without a character in `needs_one_of` is
    passed over, which is much quicker than trying the pattern. Each of those characters must be
    among the layout's marks.
    """
    compiled = re.compile(pattern, re.VERBOSE)
    needed = re.compile(f"[{re.escape(needs_one_of)}]" if needs_one_of else "")

    def finds(layout: Layout, name: Name) -> Iterator[Find | None]:
        tried = 0
        for start, end in layout.labelled_lines(name):
            if not needed.search(layout.prose_and_data, start, end):
                continue
            matches = compiled.finditer(layout.prose_and_data, start, end)
            named = (match for match in matches if name.is_spelled(match["name"]))
            for match in reversed(deque(named, MAX_FINDS)):
                yield value(layout, match)
                if (tried := tried + 1) == MAX_FINDS:
                    return

    def names(layout: Layout) -> Iterator[str]:
        text, lines = layout.prose_and_data, layout.marked_lines
        for start, end in lines if needs_one_of and lines is not None else [(0, len(text))]:
            yield from (it["name"] for it in compiled.finditer(text, start, end) if is_offered(it))

    return Finder(finds, names, reads_sections)


def stretch(text: str, start: int, end: int, *, as_written: bool = False) -> Find | None:
    """The text between, without the space around it and, unless `as_written`, its emphasis."""
    raw = text[start:end]
    start, end = end - len(raw.lstrip()), start + len(raw.rstrip())
    shown = raw.strip() if as_written else plain(raw)
    return Find(shown, start, end) if shown else None
