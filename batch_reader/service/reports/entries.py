"""What the scanner finds: labels, and the entries that they give."""

from collections.abc import Callable, Iterable
from enum import IntEnum, auto
from typing import NamedTuple

import msgspec

from batch_reader.service.text.emphasis import plain


class Place(IntEnum):
    """The kinds of place where a value can stand, the most trusted first."""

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
    PART = auto()  # One of several list items, or of several asides, with the same label.
    PART_OF_A_HEADING = auto()
    SENTENCE = auto()  # The score is 7.
    PHRASE = auto()  # A target of $40.
    UNNAMED = auto()  # A reply that is only its answer or its score.


SECTIONS = frozenset({Place.HEADING, Place.BARE_HEADING, Place.PART_OF_A_HEADING})


class Span(NamedTuple):
    """A value, and where it stands in the layout's text."""

    value: str
    start: int
    end: int


class Entry(msgspec.Struct, gc=False):
    """One value that a report gives a name."""

    value: str
    start: int
    end: int
    place: Place
    name: str  # As the report spells it there.
    parents: tuple[str, ...] = ()  # The keys or labels that it is nested in.
    level: int = 0  # Of its heading, if it is a section.
    header: str = ""  # Of its column, in a table.
    items: tuple[str, ...] | None = None  # Of a YAML list.
    is_data: bool = False  # In JSON or YAML.
    is_in_a_list: bool = False  # In an element of a JSON or YAML list.
    is_a_bullet: bool = False


class Label(msgspec.Struct, gc=False):
    """A name that stands in a report. Its value is read only if somebody wants that name."""

    name: str
    read: Callable[[], Iterable[Entry]]
    depth: int = 0  # Roughly, so that the outermost can be kept where there are too many.
    offered: str | None = None  # The name under which a summary offers it, if not its own.
    is_a_heading: bool = False


def span_of(text: str, start: int, end: int, *, as_written: bool = False) -> Span | None:
    """The text between, without the space around it and, unless `as_written`, its emphasis."""
    raw = text[start:end]
    start, end = end - len(raw.lstrip()), start + len(raw.rstrip())
    shown = raw.strip() if as_written else plain(raw)
    return Span(shown, start, end) if shown else None
