"""One page of the table, with its notes and downloads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from batch_reader.presentation.pages.cells import CELL_CHARS, ColumnHeading, headings_of
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.paging import Pager
from batch_reader.presentation.pages.previews import FETCHED_CHARS
from batch_reader.presentation.pages.remarks import Remark, Way
from batch_reader.presentation.pages.rows import TableRow, rows_of_groups, rows_of_items
from batch_reader.presentation.pages.table_notes import notes_of
from batch_reader.presentation.pages.view import PAGE_ROWS, View
from batch_reader.service import Table
from batch_reader.service.items.listing import items_at
from batch_reader.service.items.survey import Survey, surveyed_page
from batch_reader.service.query.built_in import UNMET
from batch_reader.service.session import Session
from batch_reader.service.table.page import PageRequest

_GROUP_LABEL_CHARS = 600
_FORMATS = {"Excel": "table.xlsx", "CSV": "table.csv", "JSONL": "table.jsonl"}


@dataclass(frozen=True, kw_only=True)
class Listing:
    shown: View  # With the columns and the order that the page adds to those asked for.
    table: Table
    pager: Pager
    headings: list[ColumnHeading]
    rows: list[TableRow]
    notes: list[Remark]
    downloads: list[Way]
    downloads_lack_reports: bool
    cause: str  # An example of the one that the list is limited to.

    @property
    def has_folds(self) -> bool:
        return any(cell.folded_chars for row in self.rows for cell in row.cells)


def read_listing(
    session: Session, links: Links, batch_id: str, view: View, first: Sequence[str], offset: int
) -> Listing:
    """`first` are the columns until the reader chooses."""
    chars = _GROUP_LABEL_CHARS if view.is_grouped else CELL_CHARS
    request = PageRequest(offset=offset, limit=PAGE_ROWS, cell_chars=chars)
    survey, table = session.read_batch(
        batch_id, surveyed_page, view.query, request, lambda found: _shown(view, first, found).query
    )
    shown, around = _shown(view, first, survey), list[str]()
    headings = list(headings_of(view, shown.query, table))
    if view.is_grouped:
        rows = rows_of_groups(view, table, headings)
    else:
        items = session.read_batch(batch_id, items_at, table.positions, FETCHED_CHARS)
        rows = rows_of_items(view, shown.query, table, headings, items, links)
        # What a row shows around its key is a column in a file.
        around = ["match", *survey.telling] if view.query.searches else [*survey.telling]
    lack_reports = "report" in around and bool(view.chosen) and "report" not in view.chosen
    if lack_reports:
        around.remove("report")
    parameters = view.address | view.parameters
    return Listing(
        shown=shown,
        table=table,
        pager=Pager(parameters, offset, len(table.rows), table.row_count, PAGE_ROWS),
        headings=headings,
        rows=list(rows),
        notes=list(notes_of(view, table)),
        downloads=downloads_of(links, batch_id, shown, around),
        downloads_lack_reports=lack_reports,
        cause=survey.cause,
    )


def downloads_of(links: Links, batch_id: str, view: View, around: Iterable[str]) -> list[Way]:
    """The same columns in each format."""
    query = view.table_arguments | {"titled": "true"}
    query["columns"] = tuple(dict.fromkeys((*query.get("columns", ()), *around)))
    return [Way(label, links.export(batch_id, name, query)) for label, name in _FORMATS.items()]


def _shown(view: View, first: Sequence[str], survey: Survey) -> View:
    if survey.groups_have_an_order and "sort" not in view.table_arguments:
        return view.changed(sort=view.query.spellings[0])
    if "report" in survey.telling or view.baseline_id:  # Or the first columns would be empty.
        view = view.starting_with(first)
    if survey.is_of_unmet_criteria and not view.is_grouped:
        return view.changed(columns=(UNMET.name, *view.chosen))
    return view
