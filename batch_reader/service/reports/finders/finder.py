"""What a finder is: one kind of place where a report can give a name its value."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.names import Name
from batch_reader.service.text.emphasis import plain

MAX_FINDS = 50  # Of the places that give one name a value, the last so many are read.


class Place(IntEnum):
    """The kinds of place, in the order in which a text is taken from them."""

    OWN = auto()  # The report's own key, label or tag.
    TITLED = auto()  # A heading with words after its colon.
    QUOTED = auto()
    NESTED = auto()
    HEADING = auto()
    KEY_IN_PROSE = auto()
    BRACKETED = auto()
    MID_LINE = auto()
    TABLE = auto()
    ROW = auto()  # One of several cells, of which no header says that it is the value.
    FENCED = auto()
    DASHED = auto()
    BARE_HEADING = auto()
    # The rest may well be about something else.
    PART = auto()  # One of several list items with the same label.
    PART_OF_A_HEADING = auto()
    SENTENCE = auto()  # The score is 7.
    PHRASE = auto()  # A target of $40.


SECTIONS = frozenset({Place.HEADING, Place.BARE_HEADING, Place.PART_OF_A_HEADING})


class Stretch(NamedTuple):
    value: str
    start: int  # Where the value stands in the layout's text.
    end: int


class Find(NamedTuple):
    value: str
    start: int
    end: int
    place: Place
    label: str  # The name, as the report spells it there.
    parents: tuple[str, ...] = ()  # The keys or labels that it is nested in.
    header: str = ""  # Of its column, in a table.


@dataclass(frozen=True, eq=False)
class Finder:
    finds: Callable[[Layout, Name], Iterable[Find]]  # The last one in the report comes first.
    names: Callable[[Layout], Iterable[str]] = lambda layout: ()  # For the summary to offer.
    needs: str = ""  # A character without which a report is spared the search.


def on_lines(
    place: Place,
    pattern: str,
    value: Callable[[Layout, re.Match[str]], Stretch | None],
    *,
    needs_one_of: str = "",
    is_offered: Callable[[re.Match[str]], bool] = lambda match: True,
) -> Finder:
    """A finder from a verbose pattern with a group `name`, tried on the lines that mention it.

    A line starts with the line break before it. One without a character in `needs_one_of` is
    passed over, which is much quicker than trying the pattern. Each of those characters must be
    among the layout's marks.
    """
    compiled = re.compile(pattern, re.VERBOSE)
    needed = re.compile(f"[{re.escape(needs_one_of)}]" if needs_one_of else "")

    def finds(layout: Layout, name: Name) -> Iterator[Find]:
        tried = 0
        for start, end in layout.labelled_lines(name):
            if not needed.search(layout.prose_and_data, start, end):
                continue
            matches = compiled.finditer(layout.prose_and_data, start, end)
            named = (match for match in matches if name.is_spelled(match["name"]))
            for match in reversed(deque(named, MAX_FINDS)):
                if found := value(layout, match):
                    yield Find(*found, place, match["name"])
                if (tried := tried + 1) == MAX_FINDS:
                    return

    def names(layout: Layout) -> Iterator[str]:
        text, lines = layout.prose_and_data, layout.marked_lines
        for start, end in lines if needs_one_of and lines is not None else [(0, len(text))]:
            yield from (it["name"] for it in compiled.finditer(text, start, end) if is_offered(it))

    return Finder(finds, names)


def stretch(text: str, start: int, end: int, *, as_written: bool = False) -> Stretch | None:
    """The text between, without the space around it and, unless `as_written`, its emphasis."""
    raw = text[start:end]
    start, end = end - len(raw.lstrip()), start + len(raw.rstrip())
    shown = raw.strip() if as_written else plain(raw)
    return Stretch(shown, start, end) if shown else None
