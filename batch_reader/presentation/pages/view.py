"""What an item list shows. The URL holds all of it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from django.http import QueryDict

from batch_reader.presentation.pages.batch_list import SEARCH
from batch_reader.presentation.pages.paging import here_with
from batch_reader.service import NotFound, arguments
from batch_reader.service.items.across_batches import locate
from batch_reader.service.language.query import Query
from batch_reader.service.session import Session

ARGUMENTS = (SEARCH, *arguments.TABLE)
PAGE_ROWS = 50

_TOTAL = re.compile(r"[-+]?(?:sum|mean|avg|min|max|count)\(", re.IGNORECASE)
_IDENTIFYING = ("position", "item_key", "status", "acceptance")
_LONGEST_VALUE = 500


def quoted(text: str) -> str:
    """As a condition's value. Loosely compared, one kind of quote is as good as another."""
    return '"' + text.replace('"', "'").replace("\0", " ")[:_LONGEST_VALUE] + '"'


def equal_to(column: str, value: Any) -> str:
    text = "" if value is None else str(value)
    operator = "starts with" if len(text) > _LONGEST_VALUE else "="
    return f"{column} {operator} {quoted(text)}"


@dataclass(frozen=True)
class View:
    parameters: dict[str, Any]  # Those that are given.
    search: tuple[str, ...]  # The condition that the search box stands for.
    address: dict[str, str]  # What else a link to the same list needs: in the admin, the batch.

    @classmethod
    def of(cls, session: Session, batch_id: str, query: QueryDict) -> Self:
        given = arguments.from_a_url(ARGUMENTS, query)
        text = given["q"] = " ".join((given["q"] or query.get("text", "")).split())
        search = (f"text contains {quoted(text)}",) if text else ()
        with suppress(NotFound):
            if text and (place := session.read(locate, text)).batch_id == batch_id:
                search = (f"position = {place.position}",)  # It is an item's id.
        address = {"batch": batch_id} if "batch" in query else {}
        return cls({name: value for name, value in given.items() if value}, search, address)

    def url(self, **changes: object) -> str:
        return here_with(self.address | self.parameters, **changes)

    @property
    def group_by(self) -> tuple[str, ...]:
        return tuple(self.parameters.get("group_by", ()))

    @cached_property
    def is_grouped(self) -> bool:
        columns = self.parameters.get("columns", ())
        return bool(self.group_by or (columns and all(map(_TOTAL.match, columns))))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The form keeps columns and totals alike, and those that fit the view are shown."""
        chosen = self.parameters.get("columns", ())
        columns = tuple(each for each in chosen if bool(_TOTAL.match(each)) == self.is_grouped)
        compared = "baseline_batch_id" in self.parameters and not self.is_grouped
        if compared and not any("baseline." in each.lower() for each in columns):
            columns += ("baseline.status",)
        return columns if self.is_grouped else tuple(it for it in columns if it not in _IDENTIFYING)

    @cached_property
    def table_arguments(self) -> dict[str, Any]:
        """For the table's routes, which list the same items in the same order."""
        given = {name: value for name, value in self.parameters.items() if name != "q"}
        sort = given.get("sort", "")
        of_groups = bool(_TOTAL.match(sort)) or sort.lstrip("-") == "items"
        if of_groups != self.is_grouped and sort.lstrip("-") not in self.group_by:
            given.pop("sort", None)
        given["where"] = (*self.search, *given.get("where", ()))
        given["columns"] = self.columns if self.is_grouped else (*_IDENTIFYING, *self.columns)
        return {name: value for name, value in given.items() if value}

    @cached_property
    def query(self) -> Query:
        given = self.table_arguments
        if self.is_grouped:
            return Query.parse(given)
        columns = ("position", *self.columns)
        looks_for_text = Query.parse(given | {"columns": ()}).phrases and "match" not in columns
        return Query.parse(given | {"columns": (*columns, "match") if looks_for_text else columns})
