"""How a table's headings and values are shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from batch_reader.presentation.markdown.marks import marked
from batch_reader.presentation.markdown.render import render_report
from batch_reader.presentation.pages.view import View
from batch_reader.presentation.wording import label_of
from batch_reader.service import Table
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column
from batch_reader.service.query.query import MATCH, Query
from batch_reader.service.text.phrases import Phrase
from batch_reader.service.text.shortening import clipped
from batch_reader.service.text.wrapping import bare
from batch_reader.service.values.kind import as_text
from batch_reader.service.values.stored import TIME

CELL_CHARS = 100_000  # The host's default ceiling on a report.

_LINE_CHARS = 100  # A longer value is prose.
_GLANCE_CHARS = 60
_FOLDED_CHARS = 900
_FOLDED_LINES = 14
_MARKUP = ("\n", "](", "**")
_YEARS = range(1000, 2200)  # A report's number that may be a year gets no comma.


@dataclass(frozen=True, kw_only=True)
class ColumnHeading:
    label: str
    column: Column | None  # None for the count of a group.
    url: str  # It sorts by this column.
    order: str | None  # As `aria-sort` spells it.
    is_numeric: bool


@dataclass(frozen=True)
class TableCell:
    heading: ColumnHeading
    value: Any
    form: Literal["value", "outcome", "prose", "stored"] = "value"
    folded_chars: int = 0  # The length of a text that is folded.
    has_a_hit: bool = False

    @property
    def is_cut(self) -> bool:
        return self.folded_chars >= CELL_CHARS


def headings_of(view: View, query: Query, table: Table) -> Iterator[ColumnHeading]:
    columns = [*query.shown, None, *(total.column for total in query.aggregates or ())]
    for index, (label, column) in enumerate(zip(query.headings, columns, strict=False)):
        if column == MATCH and MATCH.name not in view.columns:  # It is last, and under the key.
            return
        name, order = query.spellings[index], None
        if index == query.sorted_index:
            order = "descending" if query.descending else "ascending"
        yield ColumnHeading(
            label=label_of(label) if label == name else label,
            column=column,
            url=view.url(sort=f"-{name}" if order == "ascending" else name),
            order=order,
            is_numeric=any(type(row[index]) in (int, float) for row in table.rows),
        )


def cell_of(view: View, heading: ColumnHeading, value: Any) -> TableCell:
    column = heading.column
    if column is None:
        return TableCell(heading, value)
    if isinstance(value, str) and not view.is_grouped:
        if column.names and not view.chosen:  # The first columns are for a glance.
            value = clipped(" ".join(map(bare, value[:_FOLDED_CHARS].splitlines())), _GLANCE_CHARS)
        elif len(value) > _LINE_CHARS or any(mark in value for mark in _MARKUP):
            return _long_text(view.query.phrases, heading, column, value)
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
    phrases: Sequence[Phrase], heading: ColumnHeading, column: Column, text: str
) -> TableCell:
    is_long = len(text) > _FOLDED_CHARS or text.count("\n") > _FOLDED_LINES
    folded_chars = len(text) if is_long else 0
    has_a_hit = column.built_in is not built_in.REPORT and any(it.is_in(text) for it in phrases)
    if column.reads_reports:
        html = render_report(text, phrases).html
        return TableCell(heading, html, "prose", folded_chars, has_a_hit)
    return TableCell(heading, marked(text, phrases), "stored", folded_chars, has_a_hit)
