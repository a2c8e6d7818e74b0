"""One page of the table as a browser shows it: headings, rows, notes and downloads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from batch_reader.presentation.markdown.marks import FIRST_MARK_ID, marked
from batch_reader.presentation.markdown.render import render_report
from batch_reader.presentation.pages import suggestions
from batch_reader.presentation.pages.links import Link, Links, Pager
from batch_reader.presentation.pages.notices import Notice
from batch_reader.presentation.pages.previews import FETCHED_CHARS, preview_of, readable
from batch_reader.presentation.pages.view import PAGE_ROWS, ROW_NAMES, View, columns_asked_about
from batch_reader.presentation.wording import label_of
from batch_reader.service import Table
from batch_reader.service.items.listing import ItemRow, items_at
from batch_reader.service.items.survey import Survey, surveyed_page
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column
from batch_reader.service.query.query import MATCH, Query
from batch_reader.service.query.spelling import equal_to
from batch_reader.service.session import Session
from batch_reader.service.table.page import PageRequest
from batch_reader.service.text.phrases import Phrase
from batch_reader.service.text.shortening import clipped, counted
from batch_reader.service.text.wrapping import bare
from batch_reader.service.values.kind import as_text
from batch_reader.service.values.stored import TIME

_CELL_CHARS = 100_000  # The host's default ceiling on a report.
_GROUP_LABEL_CHARS = 600
_PASSAGE_CHARS = 600
_LINE_CHARS = 100  # A longer value is prose.
_GLANCE_CHARS = 60
_FOLDED_CHARS = 900
_FOLDED_LINES = 14
_MARKUP = ("\n", "](", "**")
_YEARS = range(1000, 2200)  # A report's number that may be a year gets no comma.
_IS_PARTIAL = ('stop_reason != "" or truncated = true', 'report != ""')
_FORMATS = {"Excel": "table.xlsx", "CSV": "table.csv", "JSONL": "table.jsonl"}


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
        return self.folded_chars >= _CELL_CHARS


@dataclass(frozen=True)
class TableRow:
    url: str
    cells: list[TableCell]
    item: ItemRow | None = None
    passage: str = ""
    items: int = 0  # Of a group.
    whole: int = 0  # The number of which those are a share. Without one, no share is shown.

    @property
    def lacks_a_report(self) -> bool:
        """Says whether the item has an error or an explanation where others have a report."""
        item = self.item
        if item is None or (item.has_a_report and item.preview.strip() and item.status != "failed"):
            return False
        return bool(preview_of(item))


@dataclass(frozen=True, kw_only=True)
class Listing:
    shown: View  # With the columns and the order that the page adds to those asked for.
    table: Table
    pager: Pager
    headings: list[ColumnHeading]
    rows: list[TableRow]
    notes: list[Notice]
    downloads: list[Link]
    downloads_lack_reports: bool
    cause: str  # An example of the one that the list is limited to.

    @property
    def has_folds(self) -> bool:
        return any(cell.folded_chars for row in self.rows for cell in row.cells)

    @property
    def share_of(self) -> str:
        reports = _reports_in_groups(self.shown.query, self.table)
        return counted(reports, "report") if reports else counted(self.table.total, "item")


def read_listing(
    session: Session, links: Links, batch_id: str, view: View, first: Sequence[str], offset: int
) -> Listing:
    """Reads the rows from `offset`. `first` are the columns until the reader chooses."""

    def query_for(matches: Survey) -> Query:
        return _completed(view, first, matches).query

    cell_chars = _GROUP_LABEL_CHARS if view.is_grouped else _CELL_CHARS
    request = PageRequest(offset=offset, limit=PAGE_ROWS, cell_chars=cell_chars)
    matches, table = session.read_batch(batch_id, surveyed_page, view.query, request, query_for)
    shown = _completed(view, first, matches)
    headings = list(_headings(view, shown.query, table))
    only_in_files = list[str]()
    if view.is_grouped:
        rows = list(_rows_of_groups(view, table, headings))
    else:
        items = session.read_batch(batch_id, items_at, table.positions, FETCHED_CHARS)
        rows = list(_rows_of_items(view, shown.query, table, headings, items, links))
        # What a row shows around its key, such as an error, is a column in a file.
        only_in_files = ["match", *matches.telling] if view.query.searches else [*matches.telling]
    lack_reports = "report" in only_in_files and bool(view.chosen) and "report" not in view.chosen
    if lack_reports:
        only_in_files.remove("report")
    parameters = view.address | view.parameters
    return Listing(
        shown=shown,
        table=table,
        pager=Pager(parameters, offset, len(table.rows), table.row_count, PAGE_ROWS),
        headings=headings,
        rows=rows,
        notes=list(_notes(view, table)),
        downloads=download_links(links, batch_id, shown, only_in_files),
        downloads_lack_reports=lack_reports,
        cause=matches.cause,
    )


def download_links(links: Links, batch_id: str, view: View, more: Iterable[str]) -> list[Link]:
    """Returns a link for each format, with the view's columns and then `more`."""
    query = view.table_arguments | {"titled": "true"}
    query["columns"] = tuple(dict.fromkeys((*query.get("columns", ()), *more)))
    return [Link(label, links.export(batch_id, name, query)) for label, name in _FORMATS.items()]


def _completed(view: View, first: Sequence[str], matches: Survey) -> View:
    """Adds the order and the columns that suit what the view matches."""
    if matches.groups_have_an_order and "sort" not in view.table_arguments:
        return view.changed(sort=view.query.spellings[0])
    if view.is_grouped:
        return view
    has_chosen = bool(view.chosen)
    can_show_fields = "report" in matches.telling or view.baseline_id  # Or they would be empty.
    if can_show_fields and not has_chosen:
        view = view.changed(columns=tuple(first))
    unmet = [built_in.UNMET.name] if matches.is_of_unmet_criteria else []
    asked_about = columns_asked_about(view.query, with_conditions=not has_chosen)
    return view.changed(columns=(*unmet, *view.chosen, *asked_about))


def _headings(view: View, query: Query, table: Table) -> Iterator[ColumnHeading]:
    columns = [*query.shown, None, *(total.column for total in query.aggregates or ())]
    for index, (label, column) in enumerate(zip(query.headings, columns, strict=False)):
        if column == MATCH and MATCH.name not in view.columns:  # It is last, and under the key.
            return
        name = query.spellings[index]
        order = None
        if index == query.sorted_index:
            order = "descending" if query.descending else "ascending"
        yield ColumnHeading(
            label=label_of(label) if label == name else label,
            column=column,
            url=view.url(sort=f"-{name}" if order == "ascending" else name),
            order=order,
            is_numeric=any(type(row[index]) in (int, float) for row in table.rows),
        )


def _rows_of_items(
    view: View,
    query: Query,
    table: Table,
    headings: Sequence[ColumnHeading],
    items: Sequence[ItemRow],
    links: Links,
) -> Iterator[TableRow]:
    by_position = {item.position: item for item in items}
    phrases = query.phrases
    for index, (position, row) in enumerate(zip(table.positions, table.rows, strict=True)):
        if item := by_position.get(position):
            url = view.item_url(links, item.batch_id, position, table.offset + index)
            cells = _cells(view, headings, row)[len(ROW_NAMES) :]
            found_in = row[query.shown.index(MATCH)] if MATCH in query.shown else None
            passage = marked(readable(found_in, _PASSAGE_CHARS), phrases) if found_in else ""
            yield TableRow(f"{url}#{FIRST_MARK_ID}" if phrases else url, cells, item, passage)


def _rows_of_groups(
    view: View, table: Table, headings: Sequence[ColumnHeading]
) -> Iterator[TableRow]:
    query = view.query
    grouped_by = [
        f"text({column.spelling})" if is_text and not column.function else spelling
        for column, spelling, is_text in zip(
            query.shown, query.spellings, table.are_texts, strict=False
        )
    ]
    reports = _reports_in_groups(query, table)
    for row in table.rows:
        url = view.url_of_items(*map(equal_to, grouped_by, row))
        whole = reports or table.total
        labels = [
            label for column, label in zip(query.shown, row, strict=False) if column.is_a_field
        ]
        if reports and all(label is None for label in labels):
            whole = 0  # This group also has the items without a report.
        yield TableRow(url, _cells(view, headings, row), items=row[len(grouped_by)], whole=whole)


def _reports_in_groups(query: Query, table: Table) -> int | None:
    """Groups of a field are shares of the reports, as on the batch's page, and not of the items."""
    is_by_a_field = any(column.is_a_field and not column.in_baseline for column in query.shown)
    return table.total - table.no_report if is_by_a_field and table.no_report else None


def _cells(view: View, headings: Sequence[ColumnHeading], row: Sequence[Any]) -> list[TableCell]:
    return [_cell(view, heading, value) for heading, value in zip(headings, row, strict=False)]


def _cell(view: View, heading: ColumnHeading, value: Any) -> TableCell:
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


def _notes(view: View, table: Table) -> Iterator[Notice]:
    """Words the table's notes, each with a link where the reader can act on it."""
    can_be_narrowed = table.cut_short_items != table.total and not table.sampled_from
    for name, said in table.sentences():
        sentence = said if name in ("hint", "nearest", "values") else said.replace('"', "")
        if name == "hint":
            yield Notice(
                sentence, suggestions.replacing(view, *table.correction) if table.correction else []
            )
        elif name == "cut_short_items" and can_be_narrowed:
            cut_short = view.url(
                where=_IS_PARTIAL, q=None, group_by=None, sort=None, columns=view.plain_columns
            )
            yield Notice(sentence, [Link("List all such items", cut_short)])
        elif name != "only_in_baseline":  # The comparison shows that.
            yield Notice(sentence)
