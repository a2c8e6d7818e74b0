"""A table of three columns or more: by a row's first cell, or by the header over its only row."""

import re
from collections.abc import Iterator
from itertools import islice

from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder, stretch
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import Name

_ROW = re.compile(r"\n[ \t>]{0,24}+\|")
_CELL = re.compile(r"((?:[^\n|\\]|\\.)*+)\|?")
_RULE = re.compile(r"\n[ \t>|:]{0,40}+-++[ :]*+\|[-|: \t\r]*+(?![^\n])")
_MAX_CELLS = 50


def _cells(text: str, line: int) -> list[Find | None]:
    """Of the row that starts at this line break. None stands for an empty one."""
    if (row := _ROW.match(text, line)) is None:
        return []
    cells = islice(_CELL.finditer(text, row.end(), line_end(text, row.end())), _MAX_CELLS)
    return [stretch(text, *cell.span(1)) for cell in cells]


def _entries(text: str, line: int) -> Iterator[tuple[str, Find | None]]:
    """The names that this line gives a value."""
    if len(cells := _cells(text, line)) < 2:
        return
    if (rule := _RULE.match(text, line_end(text, line + 1))) is None:
        pairs = [(cells[0], cells[1])]
    elif _ROW.match(text, line_end(text, rule.end() + 1)):  # Several rows.
        pairs = []
    else:
        pairs = list(zip(cells, _cells(text, rule.end()), strict=False))
    for name, value in pairs:
        if name:
            yield name.value, value and value._replace(value=value.value.replace("\\|", "|"))


def _finds(layout: Layout, name: Name) -> Iterator[Find | None]:
    lines = layout.labelled_lines(name)
    entries = (each for line, _ in lines for each in _entries(layout.prose_and_data, line))
    return islice((value for spelling, value in entries if name.is_spelled(spelling)), MAX_FINDS)


def _names(layout: Layout) -> Iterator[str]:
    text = layout.prose_and_data
    return (name for row in _ROW.finditer(text) for name, _ in _entries(text, row.start()))


TABLE_CELL = Finder(_finds, _names)
