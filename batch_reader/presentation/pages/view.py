"""A view: the search, conditions, columns and order of an item list. Its URL holds all of it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from django.http import QueryDict

from batch_reader.presentation.pages.links import Links, here_with, without_empty_values
from batch_reader.service import NotFound, arguments
from batch_reader.service.arguments.splitting import unquoted
from batch_reader.service.items.across_batches import locate
from batch_reader.service.query import built_in
from batch_reader.service.query.aggregates import is_a_total
from batch_reader.service.query.columns import Column, names_the_baseline
from batch_reader.service.query.operators import CONTAINS, HAS_WORD
from batch_reader.service.query.query import Query, can_sort
from batch_reader.service.query.spelling import as_column_name, as_value
from batch_reader.service.session import Session
from batch_reader.service.summary.findings import Outline

SEARCH = arguments.Words("q", verbatim=True)
ROW = arguments.Integer("row", 0, None, default=0)  # On an item's page: its place in the list.
WHOLE_WORDS = arguments.Choice("whole_words", ("true",))
ARGUMENTS: tuple[arguments.Argument[Any], ...] = (
    SEARCH,
    WHOLE_WORDS,
    # A form can send more than a table takes. The page then says so, and still shows the form.
    replace(arguments.COLUMNS, spare=200),
    replace(arguments.WHERE, spare=200),
    *(argument for argument in arguments.TABLE if argument.name not in ("columns", "where")),
    arguments.FIELDS,
    arguments.AGAINST,
)
PAGE_ROWS = 50
PAGE_SECONDS = 8  # Of reading, after which a page shows how far it is, and reloads.
_COMPARED_AT_FIRST = 2  # Fields, each of which takes two columns.

IDENTIFYING = tuple(column.name for column in built_in.IDENTIFYING)
ROW_NAMES = IDENTIFYING[:2]
THEIR_STATUS = "baseline.status"
_ALWAYS_FIT = {*(it.name for it in built_in.BUILT_IN), THEIR_STATUS, "baseline.acceptance"}


@dataclass(frozen=True)
class View:
    parameters: dict[str, Any]  # Those that are given.
    search: tuple[str, ...]  # The condition that the search box stands for.
    address: dict[str, str]  # What else a link to the same list needs: in the admin, the batch.
    has_criteria: bool = True  # Without any, the rows have no column for acceptance.

    @classmethod
    def of(cls, session: Session, batch_id: str, query: QueryDict) -> Self:
        given = arguments.from_a_url(ARGUMENTS, query)
        text = " ".join((given["q"] or query.get("text", "")).split())
        given["q"] = text
        phrase = unquoted(text).strip() or text
        operator = HAS_WORD if given[WHOLE_WORDS.name] else CONTAINS
        search = (f"text {operator} {as_value(phrase)}",) if text else ()
        with suppress(NotFound):
            if text and (place := session.read(locate, text)).batch_id == batch_id:
                search = (f"position = {place.position}",)  # It is an item's id.
        address = {"batch": batch_id} if "batch" in query else {}
        return cls(without_empty_values(given), search, address)

    def changed(self, **changes: object) -> Self:
        """Returns the view with these parameters. An empty value drops its parameter."""
        parameters = without_empty_values(self.parameters | changes)
        return replace(self, parameters=parameters, search=self.search if "q" in parameters else ())

    def without_the_baseline(self) -> Self:
        """Returns the view without the comparison, and without all that needs one."""
        lists = {"where": self.where, "columns": self.chosen, "group_by": self.group_by}
        kept = {
            name: [entry for entry in entries if not names_the_baseline(entry)]
            for name, entries in lists.items()
        }
        sort = self.parameters.get("sort", "")
        if names_the_baseline(sort):
            sort = None
        return self.changed(**kept, sort=sort, baseline_batch_id=None, fields=None, against=None)

    def url(self, **changes: object) -> str:
        return here_with(self.address | self.parameters, **changes)

    def url_without(self, name: str, entry: str) -> str:
        """Returns the link that drops one entry of a list, such as one of the conditions."""
        return self.url(**{name: [other for other in self.parameters[name] if other != entry]})

    def item_url(self, links: Links, batch_id: str, position: int, row: int) -> str:
        """Returns the link to an item's page, from which the reader can come back to this view."""
        query = dict(self.parameters)
        if "sort" in query:  # If the item leaves a sorted list, only this says where it was.
            query[ROW.name] = row
        return links.item(batch_id, position, query)

    def url_of_items(self, *conditions: str) -> str:
        """Returns the link to the items of the group that meets the conditions."""
        where = tuple(dict.fromkeys((*self.where, *conditions)))
        return self.url(where=where, group_by=None, sort=None, columns=self.plain_columns)

    @property
    def group_by(self) -> tuple[str, ...]:
        return tuple(self.parameters.get("group_by", ()))

    @property
    def where(self) -> tuple[str, ...]:
        return tuple(self.parameters.get("where", ()))

    @property
    def chosen(self) -> tuple[str, ...]:
        """Lists the ticked columns and totals, whether or not this view can show them."""
        return tuple(dict.fromkeys(self.parameters.get("columns", ())))

    @property
    def baseline_id(self) -> str | None:
        return self.parameters.get(arguments.BASELINE.name)

    @property
    def is_filtered(self) -> bool:
        return any(each.name in self.parameters for each in (SEARCH, *arguments.FILTERS))

    @cached_property
    def is_grouped(self) -> bool:
        return bool(self.group_by or (self.chosen and all(map(is_a_total, self.chosen))))

    @property
    def totals(self) -> tuple[str, ...]:
        return tuple(filter(is_a_total, self.chosen))

    @property
    def plain_columns(self) -> tuple[str, ...]:
        return tuple(it for it in self.chosen if not is_a_total(it))

    @cached_property
    def surplus(self) -> tuple[str, ...]:
        """Lists the chosen columns for which a table has no room."""
        shown = self.totals if self.is_grouped else self.plain_columns
        return tuple(it for it in shown if it not in _ALWAYS_FIT)[arguments.COLUMNS.most :]

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Lists the columns that are shown after the identifying ones, or after the groups."""
        if self.is_grouped:
            return tuple(it for it in self.totals if it not in self.surplus)
        columns = [it for it in self.plain_columns if it not in (*IDENTIFYING, *self.surplus)]
        if self.baseline_id and not any(map(names_the_baseline, columns)):
            columns.insert(0, THEIR_STATUS)
        return tuple(columns)

    @cached_property
    def table_arguments(self) -> dict[str, Any]:
        """Returns the arguments with which the table's routes list the same rows."""
        given = self.changed(q=None, whole_words=None, fields=None, against=None).parameters
        given["where"] = (*self.search, *self.where)
        given["columns"] = self.columns
        if not self.is_grouped:
            outcomes = ("status", "acceptance") if self.has_criteria else ("status",)
            given["columns"] = (*ROW_NAMES, *_side_by_side((*outcomes, *self.columns)))
        if "sort" in given and not can_sort(given["sort"], self.group_by, grouped=self.is_grouped):
            del given["sort"]  # The form keeps it when the rows become groups, or the reverse.
        return without_empty_values(given)

    @cached_property
    def query(self) -> Query:
        """The items of a search also have the column `match`, last unless it was chosen."""
        return Query.parse(self.table_arguments).with_the_match()


def first_columns(outline: Outline, *, compared: bool) -> tuple[str, ...]:
    """Returns the columns that a list has until the reader chooses.

    A large batch gets no field, since the page would wait for it to be read in all reports.
    """
    leading = () if outline.is_large else outline.leading
    columns = [field.column for field in leading if field.kind != "list"]
    if not compared:
        return tuple(columns)
    ours = columns[:_COMPARED_AT_FIRST]
    return (*(f"baseline.{column}" for column in ("status", *ours)), *ours)


def columns_asked_about(query: Query, *, with_conditions: bool = True) -> list[str]:
    """Lists what the rows are sorted by, and the fields of the conditions, unless it is shown."""
    asked = [query.sort] if isinstance(query.sort, Column) else []
    if with_conditions:
        asked += [column for column in query.counted if column.names]
    # A column that shows `Cost` also shows `number(Cost)`.
    shown = {(column.sources, column.in_baseline) for column in query.shown}
    missing = []
    for column in asked:
        if (column.sources, column.in_baseline) not in shown:
            shown.add((column.sources, column.in_baseline))
            missing.append(_as_a_column(column))
    return missing[: arguments.COLUMNS.most]


def _as_a_column(column: Column) -> str:
    """A condition can name `Known as brand` bare, but among columns that needs its quotes."""
    if column.function or len(column.sources) > 1 or not column.names:
        return column.spelling
    name = as_column_name(column.names[0].text)
    return f"baseline.{name}" if column.in_baseline else name


def _side_by_side(columns: Sequence[str]) -> Iterator[str]:
    """Puts each of the other batch's columns just before the same of this batch."""
    twins = {f"baseline.{it}" for it in columns}
    for column in columns:
        if (theirs := f"baseline.{column}") in columns:
            yield theirs
        if column not in twins:
            yield column
