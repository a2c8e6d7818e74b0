"""A table of three columns or more: by a row's first cell, or by the header over its only row."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from batch_reader.service.reports.finders.finder import (
    MAX_FINDS,
    Find,
    Finder,
    Place,
    Stretch,
    stretch,
)
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import Name, spelling_of, without_numbering

_ROW = re.compile(r"\n[ \t>]{0,24}+\|")
_CELL = re.compile(r"((?:[^\n|\\]|\\.)*+)\|?")
_RULE = re.compile(r"\n[ \t>|:]{0,40}+-++[ :]*+\|[-|: \t\r]*+(?![^\n])")
_OF_THE_VALUE = re.compile(
    r"(?:score|rating|value|grade|result|points|amount|得分|评分|分数|评级|星级|数值|金额|结果|評価)s?"
)
_BESIDE_THE_POINT = re.compile(r"weight(?:ing)?|max(?:imum)?(?: score| points)?|权重|满分")
_MAX_CELLS = 50
_HEADER_CHARS = 1_000
_MAX_ROWS = 100  # That are looked through for a header.


def cell_at(text: str, start: int, end: int) -> Stretch | None:
    cell = stretch(text, start, end)
    return cell and cell._replace(value=cell.value.replace("\\|", "|"))


def header_over(text: str, line: int, column: int) -> str:
    return "".join(_headers(text, line)[column : column + 1])


def is_beside_the_point(header: str) -> bool:
    """Whether a column says how much a row counts, and not what it scored."""
    return bool(header and _BESIDE_THE_POINT.fullmatch(spelling_of(header).core))


def _cells(text: str, line: int) -> list[Stretch | None]:
    """Of the row that starts at this line break. None stands for an empty one."""
    if (row := _ROW.match(text, line)) is None:
        return []
    cells = islice(_CELL.finditer(text, row.end(), line_end(text, row.end())), _MAX_CELLS)
    return [cell_at(text, *cell.span(1)) for cell in cells]


def _headers(text: str, line: int) -> list[str]:
    for _ in range(_MAX_ROWS):
        line = text.rfind("\n", 0, line)
        if line <= 0 or not _ROW.match(text, line):
            break
        if _RULE.match(text, line):
            return _header_cells(text[text.rfind("\n", 0, line) : line][:_HEADER_CHARS])
    return []


@lru_cache(maxsize=256)
def _header_cells(row: str) -> list[str]:
    return [cell.value if cell else "" for cell in _cells(row, 0)]


def _only_row(text: str, header: int) -> list[Stretch | None] | None:
    """Under a header: its one row, or nothing if it has several. None if the line is no header."""
    if (rule := _RULE.match(text, line_end(text, header + 1))) is None:
        return None
    return [] if _ROW.match(text, line_end(text, rule.end() + 1)) else _cells(text, rule.end())


def _in_the_row(text: str, line: int, name: Name) -> list[Find]:
    first, *others = _cells(text, line) or [None]
    if first is None:
        return []
    label = next(filter(name.is_spelled, (first.value, without_numbering(first.value))), None)
    if label is None:
        return []
    headers = _headers(text, line)[1:] or [""] * len(others)
    cells = zip(others, headers, strict=False)
    return [Find(*cell, Place.ROW, label, header=header) for cell, header in cells if cell]


def _finds(layout: Layout, name: Name) -> Iterator[Find]:
    text = layout.prose_and_data
    for line, _ in layout.labelled_lines(name)[:MAX_FINDS]:
        if (row := _only_row(text, line)) is not None:
            for header, cell in zip(_cells(text, line), row, strict=False):
                if header and cell and name.is_spelled(header.value):
                    yield Find(*cell, Place.TABLE, header.value)
            continue
        cells = [
            cell for cell in _in_the_row(text, line, name) if not is_beside_the_point(cell.header)
        ]
        values = [cell for cell in cells if _OF_THE_VALUE.fullmatch(spelling_of(cell.header).core)]
        yield from [values[0]._replace(place=Place.TABLE)] if len(values) == 1 else values or cells


def crossing(layout: Layout, row: Name, column: Name) -> Iterator[Find]:
    """The cells in such a row, under such a header."""
    for line, _ in layout.labelled_lines(row)[:MAX_FINDS]:
        for cell in _in_the_row(layout.prose_and_data, line, row):
            if column.is_spelled(cell.header):
                yield cell._replace(place=Place.TABLE)


def _names(layout: Layout) -> Iterator[str]:
    text = layout.prose_and_data
    for row in _ROW.finditer(text):
        cells, only_row = _cells(text, row.start()), _only_row(text, row.start())
        named = cells[:1] if only_row is None else cells[: len(only_row)]
        if len(cells) > 1:
            yield from (without_numbering(cell.value) for cell in named if cell)


TABLE_CELL = Finder(_finds, _names, needs="|")
