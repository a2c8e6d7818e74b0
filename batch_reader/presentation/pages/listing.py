"""One page of the table, with its notes and downloads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from batch_reader.presentation.markdown.render import MAX_RENDERED_CHARS
from batch_reader.presentation.pages.column_headings import ColumnHeading, headings_of
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.paging import Pager
from batch_reader.presentation.pages.previews import FETCHED_CHARS
from batch_reader.presentation.pages.remarks import Remark, Way
from batch_reader.presentation.pages.rows import TableRow, rows_of_groups, rows_of_items
from batch_reader.presentation.pages.table_files import downloads_of
from batch_reader.presentation.pages.table_notes import notes_of, warnings_of
from batch_reader.presentation.pages.view import PAGE_ROWS, View
from batch_reader.presentation.wording import words
from batch_reader.service import Table
from batch_reader.service.arguments.splitting import unquoted
from batch_reader.service.causes.membership import membership_of
from batch_reader.service.items.listing import items_at
from batch_reader.service.reports.shortening import clipped, counted
from batch_reader.service.session import Session
from batch_reader.service.table.page import PageRequest, tabulate

_GROUP_LABEL_CHARS = 600
_CAUSE_CHARS = 300


@dataclass(frozen=True, kw_only=True)
class Listing:
    view: View
    shown: View  # The same, with the first columns if the reader has chosen none.
    table: Table
    headings: list[ColumnHeading]
    rows: list[TableRow]
    notes: list[Remark]
    downloads: list[Way]
    cause: str  # An example of the one that the list is limited to.

    @classmethod
    def read(
        cls,
        session: Session,
        links: Links,
        batch_id: str,
        view: View,
        first: Sequence[str],
        offset: int,
    ) -> Self:
        shown = view.starting_with(first)
        chars = _GROUP_LABEL_CHARS if view.is_grouped else MAX_RENDERED_CHARS
        request = PageRequest(offset=offset, limit=PAGE_ROWS, cell_chars=chars)
        table = session.read_batch(batch_id, tabulate, shown.query, request, view.query)
        headings = list(headings_of(view, shown.query, table))
        if view.is_grouped:
            rows = rows_of_groups(view, table, headings)
        else:
            items = session.read_batch(batch_id, items_at, table.positions, FETCHED_CHARS)
            rows = rows_of_items(view, shown.query, table, headings, items, links)
        group = view.parameters.get("group")
        return cls(
            view=view,
            shown=shown,
            table=table,
            headings=headings,
            rows=list(rows),
            notes=list(notes_of(view, table)),
            cause=session.read_batch(batch_id, membership_of).example_of(group) if group else "",
            downloads=list(downloads_of(links, batch_id, shown, is_chosen=bool(view.chosen))),
        )

    @cached_property
    def pager(self) -> Pager:
        table, parameters = self.table, self.view.address | self.view.parameters
        return Pager(parameters, table.offset, len(table.rows), table.row_count, PAGE_ROWS)

    @property
    def warnings(self) -> list[Remark]:
        return list(warnings_of(self.view))

    @property
    def has_folds(self) -> bool:
        return any(cell.folded_chars for row in self.rows for cell in row.cells)

    @property
    def download_label(self) -> str:
        noun = "group" if self.view.is_grouped else "item"
        return f"Download {counted(self.table.row_count, noun)}"

    @property
    def subject(self) -> Iterator[str]:
        """What is listed, in words."""
        given = self.view.parameters
        if group := given.get("group"):
            yield f"Cause: {clipped(self.cause or group, _CAUSE_CHARS)}"
        if "q" in given:
            yield f"Containing “{unquoted(given['q'])}”"
        for name, label in (("status", "Execution"), ("acceptance", "Acceptance")):
            if name in given:
                yield f"{label}: {words(given[name])}"
        if "truncated" in given:
            yield "Truncated" if given["truncated"] == "true" else "Not truncated"
        yield from self.view.where
