"""A batch's items as a table: its rows or groups, its headings, and its downloads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import QueryDict

from batch_reader.presentation.markdown.marks import FIRST_MARK_ID, marked
from batch_reader.presentation.pages.controls import Controls, submitted
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.paging import Pager
from batch_reader.presentation.pages.previews import FETCHED_CHARS, readable
from batch_reader.presentation.pages.view import IDENTIFYING, PAGE_ROWS, View
from batch_reader.presentation.wording import words
from batch_reader.service import InvalidRequest, NotFound, Table, arguments
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.items.detail import position_of
from batch_reader.service.items.listing import ItemRow, items_at
from batch_reader.service.language.spelling import equal_to
from batch_reader.service.reports.shortening import clipped, counted
from batch_reader.service.session import Session
from batch_reader.service.table.page import PageRequest, tabulate

GO_TO = arguments.Words("go", verbatim=True)

_CELL_CHARS = 600
_SHOWN_CELL_CHARS = 300
_LABELS = {"position": "#", "item_key": "Item", "status": "Execution", "acceptance": "Acceptance"}
_POSITION = re.compile(r"#\s?[0-9][0-9,]*")


@dataclass(frozen=True)
class ColumnHeading:
    name: str
    url: str
    order: str | None  # As `aria-sort` spells it.


@dataclass(frozen=True)
class TableRow:
    url: str
    cells: list[tuple[str, Any]]
    item: ItemRow | None = None
    passage: str = ""
    share: str = ""  # Of a group: its bar's width.


class ItemList:
    def __init__(self, session: Session, links: Links, batch: BatchInfo, query: QueryDict) -> None:
        self._session, self._links, self.batch = session, links, batch
        self.view = View.of(session, batch.id, query)
        self.table: Table | None = None
        self.problem = ""
        self.redirect = self._destination(query)
        if self.redirect:
            return
        offset = arguments.OFFSET.parse(query.get("offset"))
        try:
            request = PageRequest(offset=offset, limit=PAGE_ROWS, cell_chars=_CELL_CHARS)
            self.table = session.read_batch(batch.id, tabulate, self.view.query, request)
        except InvalidRequest as error:
            self.problem = f"{error}."
        except NotFound:
            self.problem = "The batch to compare with does not exist."
        # Read now, while a failure can still be answered.
        self.controls = Controls(session, batch, self.view)
        self.rows = list(self._rows(self.table)) if self.table else []
        self.subject = list(self._subject())

    def _destination(self, query: QueryDict) -> str | None:
        text = self.view.parameters.get("q", "")
        if name := GO_TO.parse(query.get(GO_TO.name)) or (_POSITION.fullmatch(text) and text):
            try:
                return self._links.item(
                    self.batch.id, self._session.read_batch(self.batch.id, position_of, name)
                )
            except NotFound:
                self.problem = f"No item has the number or key “{name}”." if name != text else ""
        if (parameters := submitted(self.view, query)) is not None:
            return self._links.items(self.batch.id, parameters)
        return None

    @property
    def status_code(self) -> int:
        return 200 if self.table else 400

    @cached_property
    def pager(self) -> Pager | None:
        if (table := self.table) is None:
            return None
        parameters = self.view.address | self.view.parameters
        return Pager(parameters, table.offset, len(table.rows), table.row_count, PAGE_ROWS)

    @property
    def notes(self) -> list[str]:
        return [sentence for _, sentence in self.table.sentences()] if self.table else []

    def _subject(self) -> Iterator[str]:
        """What is listed, in words."""
        given = self.view.parameters
        if group := given.get("group"):
            cause = self.table.cause if self.table else ""
            yield f"Cause: {clipped(cause or group, _SHOWN_CELL_CHARS)}"
        if "q" in given:
            yield f"Containing “{given['q']}”"
        for name, label in (("status", "Execution"), ("acceptance", "Acceptance")):
            if name in given:
                yield f"{label}: {words(given[name])}"
        if "truncated" in given:
            yield "Truncated" if given["truncated"] == "true" else "Not truncated"
        yield from given.get("where", ())

    @cached_property
    def headings(self) -> list[ColumnHeading]:
        query, headings = self.view.query, []
        for index in (*range(self._first_chosen), *self._chosen):
            label, name = query.headings[index], query.spellings[index]
            order = None
            if index == query.sorted_index:
                order = "descending" if query.descending else "ascending"
            url = self.view.url(sort=f"-{name}" if order == "ascending" else name)
            headings.append(ColumnHeading(_LABELS.get(label, label), url, order))
        return headings

    @property
    def _first_chosen(self) -> int:
        return 0 if self.view.is_grouped else len(IDENTIFYING)

    @cached_property
    def _chosen(self) -> range:
        """The indexes of the columns between the identifying ones and a `match` that we added."""
        query = self.view.query
        is_added = (
            query.namer.match in query.shown and query.namer.match not in query.namer.spellings
        )
        return range(self._first_chosen, len(query.headings) - is_added)

    def _rows(self, table: Table) -> Iterator[TableRow]:
        if self.view.is_grouped:
            yield from self._groups(table)
            return
        found = self._session.read_batch(self.batch.id, items_at, table.positions, FETCHED_CHARS)
        items, query = {item.position: item for item in found}, self.view.query
        match, phrases = query.namer.match, query.phrases
        for position, row in zip(table.positions, table.rows, strict=True):
            if item := items.get(position):
                url = self._links.item(self.batch.id, position, self.view.parameters)
                cells = [(table.columns[index], _shown(row[index])) for index in self._chosen]
                found_in = row[query.shown.index(match)] if match else None
                passage = marked(readable(found_in, _CELL_CHARS), phrases) if found_in else ""
                yield TableRow(f"{url}#{FIRST_MARK_ID}" if phrases else url, cells, item, passage)

    def _groups(self, table: Table) -> Iterator[TableRow]:
        query = self.view.query
        keys = query.spellings[: len(query.shown)]
        for row in table.rows:
            where = (*self.view.parameters.get("where", ()), *map(equal_to, keys, row))
            url = self.view.url(where=where, group_by=None, sort=None, columns=self._plain_columns)
            cells = list(zip(table.columns, map(_shown, row), strict=True))
            share = 100 * row[len(keys)] / (table.total or 1)
            yield TableRow(url, cells, share=f"{max(share, 0.5):.2f}")

    @property
    def _plain_columns(self) -> list[str]:
        chosen = self.view.parameters.get("columns", ())
        return [each for each in chosen if each not in self.view.columns]

    @property
    def download_label(self) -> str:
        if self.table is None or self.table.scanned_to is not None:
            return "Download all that match"
        noun = "group" if self.view.is_grouped else "item"
        return f"Download {counted(self.table.row_count, noun)}"

    @property
    def downloads(self) -> Iterator[tuple[str, str]]:
        """With chosen columns the table as it is shown, and else the items whole."""
        table = self.view.table_arguments | {"titled": "true"}
        whole = {name: value for name, value in table.items() if name != "columns"}
        if self.view.columns or self.view.is_grouped:
            files = {
                "Excel": ("table.xlsx", table),
                "CSV": ("table.csv", table),
                "JSONL": ("table.jsonl", table),
            }
        else:
            texts = table | {"columns": (*table["columns"], "error", "report")}
            files = {
                "Excel": ("table.xlsx", texts),
                "CSV": ("results.csv", whole),
                "JSONL": ("results.jsonl", whole),
            }
        for label, (name, query) in files.items():
            yield label, self._links.export(self.batch.id, name, query)


def _shown(value: Any) -> Any:
    return readable(value, _SHOWN_CELL_CHARS) if isinstance(value, str) and "\n" in value else value
