"""Parse, call the service, present."""

from functools import cached_property
from typing import Any

from django.http import HttpResponseBase
from django.utils.module_loading import import_string
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.viewsets import ViewSetMixin

from batch_reader.api import serializers
from batch_reader.api.base import ReaderView
from batch_reader.api.renderers import Page, PageRenderer
from batch_reader.api.schema import Contract, ContractSchema, contract
from batch_reader.conf import get_settings
from batch_reader.presentation.downloads import download
from batch_reader.service import BatchReader, NotFound
from batch_reader.service.arguments import (
    BATCH_STATUS,
    EXPECTED_REVISION,
    MAX_CHARS,
    OFFSET,
    PAGE_SIZE,
    POSITION,
    TEXT,
    THREAD,
    Token,
)
from batch_reader.service.filters import FILTER_ARGUMENTS, ItemFilter
from batch_reader.service.listing import LIST_PREVIEW_CHARS
from batch_reader.service.scopes import Owner

_FROM_NEXT = "taken from the `next` link of the previous page"
BATCH_CURSOR = Token("cursor", _FROM_NEXT)
ITEM_CURSOR = Token("cursor", _FROM_NEXT, "[0-9]{1,5}")

NOT_LINKED = (
    "Your account is not linked to a DeerFlow user, so there are no batches to show. "
    "An admin can add an owner link for you."
)


class OwnerViewSet(ViewSetMixin, ReaderView):
    schema = ContractSchema()
    lookup_value_regex = "[^/]+"
    reader = BatchReader()

    @property
    def contract(self) -> Contract:
        return getattr(self, self.action).contract  # type: ignore[no-any-return]

    @cached_property
    def host_user_id(self) -> str | None:
        found = import_string(get_settings().OWNER_RESOLVER)(self.request.user)
        return str(found) if found else None

    @property
    def owner(self) -> Owner:
        if self.host_user_id is None:
            raise NotFound
        return Owner(self.host_user_id)

    @property
    def wants_page(self) -> bool:
        return isinstance(self.request.accepted_renderer, PageRenderer)

    def query(self) -> dict[str, Any]:
        given = self.request.query_params
        return {each.name: each.parse(given.get(each.name)) for each in self.contract.query}

    def present(self, found: Any, template: str, **context: Any) -> Page:
        serializer = self.contract.serializer or serializers.Serializer
        if self.wants_page and "id" in self.kwargs and "batch" not in context:
            context["batch"] = self.reader.get_batch(self.owner, self.kwargs["id"])
        return Page(serializer(found, context={"request": self.request}).data, template, **context)

    def paged(self, results: Any, cursor: str | int | None) -> dict[str, Any]:
        here = self.request.build_absolute_uri()
        link = None if cursor is None else replace_query_param(here, "cursor", cursor)
        return {"next": link, "results": results}


class BatchViewSet(OwnerViewSet):
    noun = "batches"
    lookup_field = "id"

    @contract(serializers.BatchPageSerializer, THREAD, BATCH_STATUS, BATCH_CURSOR, PAGE_SIZE)
    def list(self, request: Request) -> Page:
        """Your batches in all threads, newest first."""
        query = self.query()
        if self.host_user_id is None:
            nothing = self.paged([], None) | {"detail": NOT_LINKED}
            return self.present(nothing, "batches", heading="Batches", notice=NOT_LINKED)
        try:
            page = self.reader.list_batches(
                self.owner,
                before=query["cursor"],
                limit=query["limit"],
                thread_id=query["thread"],
                status=query["status"],
            )
        except NotFound:
            raise BATCH_CURSOR.refusal() from None
        found = self.paged(page.batches, page.next_before)
        return self.present(found, "batches", heading="Batches", batches=page.batches, **query)

    @contract(serializers.BatchSerializer)
    def retrieve(self, request: Request, id: str) -> Page:
        """One batch."""
        batch = self.reader.get_batch(self.owner, id)
        summary = self.reader.summarize(self.owner, id) if self.wants_page else None
        return self.present(batch, "batch", heading=batch.title, batch=batch, summary=summary)

    @action(detail=True)
    @contract(serializers.SummarySerializer)
    def summary(self, request: Request, id: str) -> Page:
        """Counts by status and by outcome, and the errors and unmet criteria in groups."""
        summary = self.reader.summarize(self.owner, id)
        batch = summary.batch
        return self.present(summary, "batch", heading=batch.title, batch=batch, summary=summary)

    @action(detail=True)
    @contract(serializers.MatchPageSerializer, TEXT, ITEM_CURSOR, PAGE_SIZE)
    def search(self, request: Request, id: str) -> Page:
        """Literal, case-insensitive search. An empty page with a `next` is not the end."""
        query = self.query()
        text = query["text"]
        page = self.reader.search(self.owner, id, text, after=_after(query), limit=query["limit"])
        found = self.paged(page.matches, page.next_after_position)
        return self.present(found, "search", heading="Search", matches=page.matches, text=text)

    @contract(None, *FILTER_ARGUMENTS)
    def jsonl(self, request: Request, id: str) -> HttpResponseBase:
        """The items, whole, one JSON object a line."""
        return download(request._request, self.owner, id, "jsonl")

    @contract(None, *FILTER_ARGUMENTS)
    def csv(self, request: Request, id: str) -> HttpResponseBase:
        """The items as a table for Excel."""
        return download(request._request, self.owner, id, "csv")


class ItemViewSet(OwnerViewSet):
    noun = "items"
    lookup_field = "position"

    @contract(serializers.ItemPageSerializer, *FILTER_ARGUMENTS, ITEM_CURSOR, PAGE_SIZE)
    def list(self, request: Request, id: str) -> Page:
        """A batch's items in position order, without their reports."""
        query = self.query()
        only = ItemFilter.parse(query)
        page = self.reader.list_items(
            self.owner,
            id,
            only,
            after=_after(query),
            limit=query["limit"],
            preview_chars=LIST_PREVIEW_CHARS,
        )
        found = self.paged(page.items, page.next_after_position)
        return self.present(
            found, "items", heading="Items", items=page.items, filters=only.as_query()
        )

    @contract(serializers.ItemSerializer)
    def retrieve(self, request: Request, id: str, position: str) -> Page:
        """One item, whole, with its revision."""
        item = self.reader.get_item(self.owner, id, _position(position))
        heading = f"#{item.position} {item.item_key}"
        return self.present(item, "item", heading=heading, batch=item.batch, item=item)

    @action(detail=True)
    @contract(serializers.WindowSerializer, OFFSET, MAX_CHARS, EXPECTED_REVISION)
    def window(self, request: Request, id: str, position: str) -> Page:
        """A stretch of the item's document, as an agent reads it. A stale revision is a 409."""
        window = self.reader.read_window(self.owner, id, _position(position), **self.query())
        return self.present(window, "plain", heading="Window")


def _after(query: dict[str, Any]) -> int:
    return int(query["cursor"] or -1)


def _position(in_path: str) -> int:
    if not in_path.isdecimal():  # In a path, "null" does not stand for the default.
        raise POSITION.refusal()
    return POSITION.parse(in_path)
