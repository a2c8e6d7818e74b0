"""One page of the table, with its notes and downloads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from batch_reader.presentation.pages.cells import CELL_CHARS, ColumnHeading, headings_of
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.paging import Pager
from batch_reader.presentation.pages.previews import FETCHED_CHARS
from batch_reader.presentation.pages.remarks import Remark, Way
from batch_reader.presentation.pages.rows import TableRow, rows_of_groups, rows_of_items
from batch_reader.presentation.pages.table_notes import notes_of
from batch_reader.presentation.pages.view import PAGE_ROWS, View
from batch_reader.service import Table
from batch_reader.service.causes.membership import membership_of
from batch_reader.service.columns import built_in
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.errors import Unfit
from batch_reader.service.fields.rows import CUT_SHORT, HAS
from batch_reader.service.items.listing import item_rows
from batch_reader.service.table.doubts import notes_on
from batch_reader.service.table.page import PageRequest, page_of
from batch_reader.service.table.run import Result, load, run
from batches.verdicts import Outcome

# What a list shows around a key is a column in a file, if any of its items has the flag.
AROUND_A_KEY = {
    "stop_reason": CUT_SHORT,
    "truncated": CUT_SHORT,
    "error": HAS[built_in.ERROR],
    "report": HAS[built_in.REPORT],
}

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
    snapshot: Snapshot, links: Links, view: View, first: Sequence[str], offset: int
) -> Listing:
    """`first` are the columns until the reader chooses. Those get no notes."""
    result = run(view.query, load(snapshot, view.query))
    notes, group, around = notes_on(result), view.parameters.get("group"), list[str]()
    if view.is_grouped:
        shown = _in_order_of_value(view, result)
        result, chars = run(shown.query, result.sheet), _GROUP_LABEL_CHARS
    else:
        around = _around_the_keys(result)
        shown = view.starting_with(first if "report" in around or view.baseline_id else ())
        if _is_of_unmet_criteria(snapshot, view):
            shown = shown.changed(columns=(built_in.UNMET.name, *shown.chosen))
        result, chars = replace(result, query=shown.query), CELL_CHARS
        result.sheet.load(shown.query.columns)
    request = PageRequest(offset=offset, limit=PAGE_ROWS, cell_chars=chars)
    table = page_of(snapshot, result, notes, request)
    headings = list(headings_of(view, shown.query, table))
    if view.is_grouped:
        rows = rows_of_groups(view, table, headings)
    else:
        items = item_rows(snapshot.items_at(table.positions), PAGE_ROWS, FETCHED_CHARS, errors=True)
        rows = rows_of_items(view, shown.query, table, headings, items, links)
    lack_reports = "report" in around and bool(view.chosen) and "report" not in view.chosen
    if lack_reports:
        around.remove("report")
    return Listing(
        shown=shown,
        table=table,
        pager=Pager(
            view.address | view.parameters, offset, len(table.rows), table.row_count, PAGE_ROWS
        ),
        headings=headings,
        rows=list(rows),
        notes=list(notes_of(view, table)),
        downloads=downloads_of(links, snapshot.batch.id, shown, around),
        downloads_lack_reports=lack_reports,
        cause=membership_of(snapshot).example_of(group) if group else "",
    )


def downloads_of(links: Links, batch_id: str, view: View, around: Iterable[str]) -> list[Way]:
    """The same columns in each format."""
    query = view.table_arguments | {"titled": "true"}
    query["columns"] = tuple(dict.fromkeys((*query.get("columns", ()), *around)))
    return [Way(label, links.export(batch_id, name, query)) for label, name in _FORMATS.items()]


def _around_the_keys(result: Result) -> list[str]:
    own, names = result.sheet.rows, ["match"] if result.query.searches else []
    for name, flag in AROUND_A_KEY.items():
        if any(map(own[flag].__getitem__, result.rows)):
            names.append(name)
    return names


def _in_order_of_value(view: View, result: Result) -> View:
    """For groups of a number, a date or a scale, unless the reader has chosen an order."""
    if "sort" in view.table_arguments or len(result.grouped_by) != 1:
        return view
    try:
        result.grouped_by[0].magnitudes(result.rows)
    except Unfit:
        return view
    return view.changed(sort=view.query.spellings[0])


def _is_of_unmet_criteria(snapshot: Snapshot, view: View) -> bool:
    if view.parameters.get("acceptance") in (Outcome.DOES_NOT_HOLD, Outcome.UNVERIFIED):
        return True
    group = view.parameters.get("group")
    causes = membership_of(snapshot).causes.unmet_criteria if group else ()
    return any(cause.group == group for cause in causes)
