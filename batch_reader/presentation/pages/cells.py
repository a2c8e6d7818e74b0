"""How a table's values are shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from batch_reader.presentation.markdown.marks import marked
from batch_reader.presentation.markdown.render import MAX_RENDERED_CHARS, render_report
from batch_reader.presentation.pages.column_headings import ColumnHeading
from batch_reader.presentation.pages.view import ROW_NAMES
from batch_reader.service.columns import built_in
from batch_reader.service.kinds.kind import as_text
from batch_reader.service.kinds.stored import TIME
from batch_reader.service.language.columns import Column
from batch_reader.service.language.query import Query
from batch_reader.service.reports.phrases import Phrase

_LINE_CHARS = 100  # A longer value is prose.
_FOLDED_CHARS = 900
_FOLDED_LINES = 14
_MARKUP = ("\n", "](", "**")
_YEARS = range(1000, 2200)  # A report's number that may be a year gets no comma.


@dataclass(frozen=True)
class TableCell:
    heading: ColumnHeading
    value: Any
    form: Literal["value", "outcome", "execution", "acceptance", "prose", "stored"] = "value"
    folded_chars: int = 0  # The length of a text that is folded.
    has_a_hit: bool = False

    @property
    def is_cut(self) -> bool:
        return self.folded_chars >= MAX_RENDERED_CHARS


def cells_of_an_item(
    query: Query, headings: Sequence[ColumnHeading], row: Sequence[Any]
) -> Iterator[TableCell]:
    """Those after its number and its key."""
    for index in range(len(ROW_NAMES), len(headings)):
        heading, column, value = headings[index], query.shown[index], row[index]
        if column == Column.of(built_in.STATUS):
            yield TableCell(heading, value, "execution")
        elif column == Column.of(built_in.ACCEPTANCE):
            yield TableCell(heading, value, "acceptance")
        elif _is_prose(value):
            yield _long_text(heading, column, value, query.phrases)
        else:
            yield _short_value(heading, column, value)


def cells_of_a_group(
    query: Query, headings: Sequence[ColumnHeading], row: Sequence[Any]
) -> Iterator[TableCell]:
    keys = len(query.shown)
    yield from map(_short_value, headings, query.shown, row)
    yield TableCell(headings[keys], row[keys])
    totals = zip(headings[keys + 1 :], query.aggregates or (), row[keys + 1 :], strict=True)
    for heading, total, value in totals:
        yield _short_value(heading, total.column, value)


def _is_prose(value: Any) -> bool:
    if not isinstance(value, str):
        return False
    return len(value) > _LINE_CHARS or any(mark in value for mark in _MARKUP)


def _short_value(heading: ColumnHeading, column: Column, value: Any) -> TableCell:
    source = column.built_in
    if isinstance(value, list):
        return TableCell(heading, as_text(value))
    if isinstance(value, str) and source and source.kind is TIME:
        return TableCell(heading, datetime.fromisoformat(value))
    if value and source in (built_in.STATUS, built_in.ACCEPTANCE):
        return TableCell(heading, value, "outcome")
    if not source and isinstance(value, int) and value in _YEARS:
        return TableCell(heading, str(value))
    return TableCell(heading, value)


def _long_text(
    heading: ColumnHeading, column: Column, text: str, phrases: Sequence[Phrase]
) -> TableCell:
    is_long = len(text) > _FOLDED_CHARS or text.count("\n") > _FOLDED_LINES
    folded_chars = len(text) if is_long else 0
    has_a_hit = column.built_in is not built_in.REPORT and any(it.is_in(text) for it in phrases)
    if column.reads_reports:
        html = render_report(text, phrases, fragment=True).html
        return TableCell(heading, html, "prose", folded_chars, has_a_hit)
    return TableCell(heading, marked(text, phrases), "stored", folded_chars, has_a_hit)
