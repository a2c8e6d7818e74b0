"""The item list before a batch is chosen."""

from dataclasses import dataclass, replace
from typing import Any, Self

from django.http import QueryDict
from django.utils.http import urlencode

from batch_reader.admin.base import session
from batch_reader.admin.links import AdminLinks
from batch_reader.presentation.pages.item import Steps
from batch_reader.presentation.pages.links import Link, here_with, without_empty_values
from batch_reader.presentation.pages.notices import Notice
from batch_reader.presentation.pages.previews import FETCHED_CHARS
from batch_reader.presentation.pages.view import ARGUMENTS
from batch_reader.service import arguments
from batch_reader.service.catalog.batches import get_batches
from batch_reader.service.catalog.owners import addresses_of
from batch_reader.service.catalog.pasted import words_in
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.items.across_batches import (
    BatchNeeded,
    ItemAddress,
    ItemsAcrossBatches,
    across_batches,
    items_beside,
)
from batch_reader.service.items.listing import ItemRow

AFTER_BATCH = arguments.Token("after_batch", "a batch id")
FROM_LIST = "list"  # On an item's page: the query of the list across batches that led to it.

_CHOOSE_A_BATCH = "Choose a batch first: paste its id, or start from the batch's page."


@dataclass(frozen=True)
class AcrossView:
    """What the list's URL holds."""

    text: str
    status: str | None
    after: ItemAddress | None
    needs_a_batch: bool  # It has some other filter.

    @classmethod
    def parse(cls, query: QueryDict) -> Self:
        given = arguments.from_a_url(ARGUMENTS, query)
        text, status = (given.pop("q") or "").strip(), given.pop("status")
        batch_id = AFTER_BATCH.parse(query.get(AFTER_BATCH.name))
        position = arguments.AFTER_POSITION.parse(query.get(arguments.AFTER_POSITION.name))
        after = ItemAddress(batch_id, position) if batch_id else None
        return cls(text, status, after, any(given.values()))

    @property
    def filters(self) -> dict[str, Any]:
        return without_empty_values({"q": self.text, "status": self.status})

    @property
    def parameters(self) -> dict[str, Any]:
        if self.after is None:
            return self.filters
        cursor = {"after_batch": self.after.batch_id, "after_position": str(self.after.position)}
        return self.filters | cursor

    def read(self) -> ItemsAcrossBatches:
        if self.needs_a_batch:
            raise BatchNeeded
        return session.read(across_batches, self.text, self.status, self.after, FETCHED_CHARS)

    def item_url(self, links: AdminLinks, item_id: str) -> str:
        query = urlencode(self.parameters)
        return links.item_by_id(item_id, {FROM_LIST: query} if query else None)

    def steps(self, links: AdminLinks, place: ItemAddress) -> Steps:
        """Once Previous or Next has left the list's page, the list starts at this item."""
        try:
            ids = session.read(items_beside, self.text, self.status, place)
            listed = [ItemAddress(item.batch_id, item.position) for item in self.read().items]
        except BatchNeeded:
            ids, listed = (None, None), [place]
        just_before = replace(place, position=place.position - 1)
        view = self if place in listed else replace(self, after=just_before)
        previous_url, next_url = (item_id and self.item_url(links, item_id) for item_id in ids)
        list_url = links.all_items(view.parameters)
        return Steps(list_url=list_url, previous_url=previous_url, next_url=next_url)


@dataclass(frozen=True)
class AcrossRow:
    item: ItemRow
    url: str
    batch: BatchInfo
    batch_url: str  # Of the same list, with only this batch's items.
    address: str | None


@dataclass(frozen=True)
class AllItems:
    view: AcrossView
    rows: list[AcrossRow]
    next_url: str | None = None
    problem: Notice | None = None

    statuses = arguments.STATUS

    @classmethod
    def read(cls, links: AdminLinks, query: QueryDict) -> Self:
        view = AcrossView.parse(query)
        try:
            listed = view.read()
            words = words_in(view.text)
            if not listed.items and len(words) == 1 and words != [view.text]:
                view = replace(view, text=words[0])  # It was pasted with its punctuation.
                listed = view.read()
            if view.text and not listed.items and not view.after:
                return cls(view, [], problem=_why_none(view))
        except BatchNeeded:
            problem = Notice(f"This filter is too costly across all batches. {_CHOOSE_A_BATCH}")
            return cls(view, [], problem=problem)
        found = session.read(get_batches, {item.batch_id for item in listed.items})
        batches = {batch.id: batch for batch in found}
        addresses = session.read(addresses_of, {batch.user_id for batch in found})
        batch_urls = {batch.id: links.items(batch.id, view.filters) for batch in found}
        rows = [
            AcrossRow(
                item=item,
                url=view.item_url(links, item.id),
                batch=batch,
                batch_url=batch_urls[batch.id],
                address=addresses.get(batch.user_id),
            )
            for item in listed.items
            if (batch := batches.get(item.batch_id))
        ]
        following = replace(view, after=listed.resume_after)
        return cls(view, rows, here_with(following.parameters) if following.after else None)

    @property
    def first_url(self) -> str | None:
        return here_with(self.view.filters) if self.view.after else None


def _why_none(view: AcrossView) -> Notice:
    if view.status and replace(view, status=None).read().items:
        link = Link("Show any status", here_with({"q": view.text}))
        return Notice(f"Only items that are not {view.status} have this id or key.", [link])
    return Notice(f"No item has this id or key, and words need a batch. {_CHOOSE_A_BATCH}")
