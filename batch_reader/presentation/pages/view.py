"""What an item list shows. The URL holds all of it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from django.http import QueryDict

from batch_reader.presentation.pages.batch_list import SEARCH
from batch_reader.presentation.pages.paging import here_with
from batch_reader.service import NotFound, arguments
from batch_reader.service.columns import built_in
from batch_reader.service.items.across_batches import locate
from batch_reader.service.language.aggregates import is_a_total
from batch_reader.service.language.naming import names_the_baseline
from batch_reader.service.language.query import Query, can_sort
from batch_reader.service.language.spelling import as_value
from batch_reader.service.session import Session

ARGUMENTS = (SEARCH, *arguments.TABLE)
PAGE_ROWS = 50

IDENTIFYING = tuple(column.name for column in built_in.IDENTIFYING)


@dataclass(frozen=True)
class View:
    parameters: dict[str, Any]  # Those that are given.
    search: tuple[str, ...]  # The condition that the search box stands for.
    address: dict[str, str]  # What else a link to the same list needs: in the admin, the batch.

    @classmethod
    def of(cls, session: Session, batch_id: str, query: QueryDict) -> Self:
        given = arguments.from_a_url(ARGUMENTS, query)
        text = given["q"] = " ".join((given["q"] or query.get("text", "")).split())
        search = (f"text contains {as_value(text)}",) if text else ()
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
        return bool(self.group_by or (columns and all(map(is_a_total, columns))))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The form keeps columns and totals alike, and those that fit the view are shown."""
        chosen = self.parameters.get("columns", ())
        if self.is_grouped:
            return tuple(filter(is_a_total, chosen))
        columns = tuple(it for it in chosen if not is_a_total(it) and it not in IDENTIFYING)
        if "baseline_batch_id" in self.parameters and not any(map(names_the_baseline, columns)):
            columns += ("baseline.status",)
        return columns

    @cached_property
    def table_arguments(self) -> dict[str, Any]:
        """For the table's routes, which list the same items in the same order."""
        given = {name: value for name, value in self.parameters.items() if name != "q"}
        given["where"] = (*self.search, *given.get("where", ()))
        given["columns"] = self.columns if self.is_grouped else (*IDENTIFYING, *self.columns)
        if "sort" in given and not can_sort(given["sort"], self.group_by, grouped=self.is_grouped):
            del given["sort"]  # The form keeps it when the rows become groups, or the reverse.
        return {name: value for name, value in given.items() if value}

    @cached_property
    def query(self) -> Query:
        """The items of a search also have the column `match`, last unless it was chosen."""
        return Query.parse(self.table_arguments).with_the_match()
