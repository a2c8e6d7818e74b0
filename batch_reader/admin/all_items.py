"""The item list before a batch is chosen."""

from dataclasses import dataclass
from typing import Any, Self

from django.http import QueryDict
from django.utils.http import urlencode

from batch_reader.admin.base import session
from batch_reader.admin.links import AdminLinks
from batch_reader.presentation.pages.batch_list import SEARCH
from batch_reader.presentation.pages.item import Steps
from batch_reader.presentation.pages.paging import here_with
from batch_reader.presentation.pages.previews import FETCHED_CHARS
from batch_reader.presentation.pages.view import ARGUMENTS
from batch_reader.service import arguments
from batch_reader.service.catalog.batches import get_batches
from batch_reader.service.catalog.owners import addresses_of
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.items.across_batches import (
    BatchNeeded,
    ItemAddress,
    Stretch,
    across_batches,
    items_beside,
)
from batch_reader.service.items.listing import ItemRow

AFTER_BATCH = arguments.Token("after_batch", "a batch id")
FROM_LIST = "list"  # On an item's page: the query of the list across batches that led to it.

_FILTERS = (SEARCH.name, arguments.STATUS.name)
_CHOOSE_A_BATCH = "Choose a batch first: paste its id, or start from the batch's page."


@dataclass(frozen=True)
class AcrossView:
    """What the list's URL holds."""

    given: dict[str, Any]
    after: ItemAddress | None

    @classmethod
    def parse(cls, query: QueryDict) -> Self:
        given = arguments.from_a_url(ARGUMENTS, query)
        given[SEARCH.name] = (given[SEARCH.name] or "").strip()
        batch_id = AFTER_BATCH.parse(query.get(AFTER_BATCH.name))
        position = arguments.AFTER_POSITION.parse(query.get(arguments.AFTER_POSITION.name))
        return cls(given, ItemAddress(batch_id, position) if batch_id else None)

    @property
    def filters(self) -> dict[str, str]:
        return {name: self.given[name] for name in _FILTERS if self.given[name]}

    @property
    def parameters(self) -> dict[str, str]:
        if self.after is None:
            return self.filters
        cursor = {"after_batch": self.after.batch_id, "after_position": str(self.after.position)}
        return self.filters | cursor

    def item_url(self, links: AdminLinks, item_id: str) -> str:
        query = urlencode(self.parameters)
        return links.item_by_id(item_id, {FROM_LIST: query} if query else None)

    def steps(self, links: AdminLinks, place: ItemAddress) -> Steps:
        try:
            ids = session.read(items_beside, self.given["q"], self.given["status"], place)
        except BatchNeeded:
            ids = (None, None)
        previous_url, next_url = (each and self.item_url(links, each) for each in ids)
        list_url = links.all_items(self.parameters)
        return Steps(list_url=list_url, previous_url=previous_url, next_url=next_url)


@dataclass(frozen=True)
class AcrossRow:
    item: ItemRow
    url: str
    batch: BatchInfo
    batch_url: str  # Of its batch's items, with the same filters.
    address: str | None


@dataclass(frozen=True)
class AllItems:
    view: AcrossView
    rows: list[AcrossRow]
    next_url: str | None
    problem: str

    statuses = arguments.STATUS

    @classmethod
    def read(cls, links: AdminLinks, query: QueryDict) -> Self:
        view = AcrossView.parse(query)
        try:
            stretch = _stretch_of(view)
        except BatchNeeded:
            problem = f"This filter is too costly across all batches. {_CHOOSE_A_BATCH}"
            return cls(view, [], None, problem)
        if view.given["q"] and not stretch.items:
            problem = f"No item has this id or key, and words need a batch. {_CHOOSE_A_BATCH}"
            return cls(view, [], None, problem)
        found = session.read(get_batches, {item.batch_id for item in stretch.items})
        batches = {batch.id: batch for batch in found}
        addresses = session.read(addresses_of, {batch.user_id for batch in found})
        rows = [
            AcrossRow(
                item,
                view.item_url(links, item.id),
                batch,
                links.items(batch.id, view.filters),
                addresses.get(batch.user_id),
            )
            for item in stretch.items
            if (batch := batches.get(item.batch_id))
        ]
        following = AcrossView(view.given, stretch.resume_after)
        return cls(view, rows, here_with(following.parameters) if following.after else None, "")

    @property
    def first_url(self) -> str | None:
        return here_with(self.view.filters) if self.view.after else None


def _stretch_of(view: AcrossView) -> Stretch:
    if any(value for name, value in view.given.items() if name not in _FILTERS):
        raise BatchNeeded
    text, status = view.given["q"], view.given["status"]
    return session.read(across_batches, text, status, view.after, FETCHED_CHARS)
