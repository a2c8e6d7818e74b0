"""A reply that gives its answer or its score with no name, since its prompt ended in that name."""

import re

from batch_reader.service.reports.entries import Entry, Place, span_of
from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.names import ANSWERS, SCORES, Name

_FIGURE = r"\d{1,3}(?:\.\d{1,2})?(?:\ ?/\ ?\d{1,3})?"
_LETTER = r"[(（\[]?[A-J][)）\]]?\.?"
_ALONE_ON_ITS_LINE = r"\s*+ (?P<value> \*{{0,2}} (?:{}) \*{{0,2}} ) [ \t\r]*+ (?: \Z | \n\s*?\n )"
_A_SCORE = re.compile(_ALONE_ON_ITS_LINE.format(_FIGURE), re.VERBOSE)
_AN_ANSWER = re.compile(
    _ALONE_ON_ITS_LINE.format(rf"{_LETTER} | -?\d{{1,12}}(?:\.\d{{1,6}})?(?=\s*+\Z)"), re.VERBOSE
)


def may_stand_for(name: Name) -> bool:
    return name.key in ANSWERS or name.key in SCORES


def entries_in(layout: Layout, name: Name) -> list[Entry]:
    """The value is the reply's whole first paragraph."""
    if not may_stand_for(name):
        return []
    opening = (_AN_ANSWER if name.key in ANSWERS else _A_SCORE).match(layout.text)
    span = opening and span_of(layout.text, *opening.span("value"))
    return [Entry(*span, Place.UNNAMED, name.text)] if span else []
