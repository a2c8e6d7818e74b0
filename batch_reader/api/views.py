"""Parse, call the service, present."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponseBase, HttpResponseRedirect
from rest_framework.decorators import action
from rest_framework.request import Request

from batch_reader.api import serializers
from batch_reader.api.links import ApiLinks
from batch_reader.api.owner import OF_THE_ITEM_LIST, OwnerViewSet
from batch_reader.api.renderers import Page
from batch_reader.api.schema import contract
from batch_reader.presentation.exports import downloads
from batch_reader.presentation.pages import batch_list
from batch_reader.presentation.pages.batch import BatchOverview
from batch_reader.presentation.pages.item import ItemPage
from batch_reader.presentation.pages.previews import PREVIEW_CHARS
from batch_reader.service import NotFound, arguments
from batch_reader.service.arguments import OFFSET, PAGE_SIZE, POSITION, Token
from batch_reader.service.catalog.batches import BatchFilter, list_batches
from batch_reader.service.db.batch_info import get_batch
from batch_reader.service.items.detail import get_item
from batch_reader.service.items.listing import list_items
from batch_reader.service.items.search import search
from batch_reader.service.items.windows import WindowRequest, read_window
from batch_reader.service.query.columns import Column
from batch_reader.service.query.query import Query
from batch_reader.service.summary.request import SummaryRequest
from batch_reader.service.summary.summary import summarize
from batch_reader.service.table.page import PageRequest, tabulate

_FROM_NEXT = "taken from the `next` link of the previous page"
BATCH_CURSOR = Token("cursor", _FROM_NEXT)
ITEM_CURSOR = Token("cursor", _FROM_NEXT, "[0-9]{1,10}")
_OF_BATCHES = (arguments.THREAD, arguments.TITLE, arguments.BATCH_STATUS, BATCH_CURSOR, PAGE_SIZE)
_OF_ITEMS = (*arguments.FILTERS, arguments.BASELINE, ITEM_CURSOR, PAGE_SIZE)
_OF_A_TABLE = (*arguments.TABLE, OFFSET, arguments.ROW_LIMIT, arguments.CELL_CHARS)
_OF_A_WINDOW = (OFFSET, arguments.MAX_CHARS, arguments.EXPECTED_REVISION, arguments.SECTION)

NOT_LINKED = (
    "Your account is not linked to a DeerFlow user, so there are no batches to show. "
    "An admin can add an owner link for you."
)


class BatchViewSet(OwnerViewSet):
    noun = "batches"
    lookup_field = "id"

    @contract(serializers.BatchPageSerializer, *_OF_BATCHES)
    def list(self, request: Request) -> Page:
        """Your batches in all threads, newest first."""
        of_the_page = batch_list.ARGUMENTS if self.wants_page else ()
        query = self.query(*(argument.name for argument in of_the_page))
        if self.host_user_id is None:
            nothing = self.paged([], None) | {"detail": NOT_LINKED}
            return self.present(nothing, "batches", heading="Batches", not_linked=NOT_LINKED)
        if self.wants_page and not query["cursor"]:
            listed = batch_list.BatchList.read(self.session, request.query_params)
            found = self.paged(listed.batches, None)
            # The route has only some of the page's filters.
            kept = {name: query[name] for name in ("thread_id", "title", "status") if query[name]}
            json_url = f"?{urlencode(kept | {'format': 'json'})}"
            return self.present(found, "batches", heading="Batches", list=listed, json_url=json_url)
        only = BatchFilter(
            thread_id=query["thread_id"], status=query["status"], title=query["title"]
        )
        try:
            page = self.session.read(list_batches, only, query["cursor"], query["limit"])
        except NotFound:
            raise BATCH_CURSOR.refusal() from None
        return self.present_list(self.paged(page.batches, page.next_before))

    @contract(serializers.BatchSerializer)
    def retrieve(self, request: Request, id: str) -> Page:
        """One batch."""
        if self.wants_page:
            return self._at_a_glance(id)
        return self.present(self.session.read(get_batch, id))

    @action(detail=True)
    @contract(serializers.SummarySerializer, *arguments.SUMMARY)
    def summary(self, request: Request, id: str) -> HttpResponseBase:
        """Counts, the causes of errors and unmet criteria, progress, and the reports' fields."""
        query = self.query()  # It is of the whole batch, so a filter is refused.
        asked = SummaryRequest.parse(query)
        if not self.wants_page:
            return self.present(self.session.read_batch(id, summarize, asked))
        if asked.baseline_batch_id:  # The item list shows a comparison.
            return HttpResponseRedirect(ApiLinks().items(id, query))
        return self._at_a_glance(id, asked.fields)

    @action(detail=True)
    @contract(serializers.TableSerializer, *_OF_A_TABLE)
    def table(self, request: Request, id: str) -> HttpResponseBase:
        """One page of the batch's table, with built-in columns and columns from the reports."""
        if self.wants_page:
            return self.item_list(id)
        query = self.query()
        page = PageRequest(**{name: query[name] for name in ("offset", "limit", "cell_chars")})
        return self.present_list(self.session.read_batch(id, tabulate, Query.parse(query), page))

    @action(detail=True)
    @contract(serializers.MatchPageSerializer, arguments.TEXT, *_OF_ITEMS)
    def search(self, request: Request, id: str) -> HttpResponseBase:
        """Literal, case-insensitive search. An empty page with a `next` is not the end."""
        query = self.query(*OF_THE_ITEM_LIST) if self.wants_page else self.query()
        if self.wants_page:
            return self.item_list(id)
        paging = _paging_of(query)
        page = self.session.read(search, id, Query.parse(query), query["text"], **paging)
        return self.present_list(self.paged(page.matches, page.next_after_position, page.hint))

    @contract(None, *downloads.RESULTS_ARGUMENTS)
    def results(self, request: Request, id: str, file: str) -> HttpResponseBase:
        """The items, whole."""
        return downloads.download(request._request, self.owner, self.session, id, file)

    @contract(None, *downloads.TABLE_ARGUMENTS)
    def whole_table(self, request: Request, id: str, file: str) -> HttpResponseBase:
        """All rows of the table, uncut."""
        return downloads.download(request._request, self.owner, self.session, id, file)

    @contract(None, *arguments.SUMMARY)
    def brief(self, request: Request, id: str, file: str) -> HttpResponseBase:
        """The summary as a file to hand on."""
        return downloads.download_brief(request._request, self.owner, self.session, id, file)

    def _at_a_glance(self, batch_id: str, fields: Sequence[Column] = ()) -> Page:
        page = BatchOverview.read(self.session, ApiLinks(), batch_id, self.request._request, fields)
        batch = page.summary.batch
        found = page.summary if self.action == "summary" else batch
        return self.present(found, "batch", heading=batch.name, batch=batch, page=page)


class ItemViewSet(OwnerViewSet):
    noun = "items"
    lookup_field = "position"

    @contract(serializers.ItemPageSerializer, *_OF_ITEMS)
    def list(self, request: Request, id: str) -> HttpResponseBase:
        """A batch's items in position order, without their reports."""
        if self.wants_page:
            return self.item_list(id)
        query = self.query()
        paging = _paging_of(query) | {"preview_chars": PREVIEW_CHARS}
        page = self.session.read(list_items, id, Query.parse(query), **paging)
        return self.present_list(self.paged(page.items, page.next_after_position, page.hint))

    @contract(serializers.ItemSerializer)
    def retrieve(self, request: Request, id: str, position: str) -> Page:
        """One item, whole, with its revision."""
        item = self.session.read_batch(id, get_item, _position(position))
        if not self.wants_page:
            return self.present(item)
        page = ItemPage.read(self.session, ApiLinks(), item, request.query_params)
        heading = f"#{item.position} {item.item_key}"
        return self.present(item, "item", heading=heading, batch=item.batch, item=item, page=page)

    @action(detail=True)
    @contract(serializers.WindowSerializer, *_OF_A_WINDOW)
    def window(self, request: Request, id: str, position: str) -> Page:
        """A stretch of the item's document, as an agent reads it. A stale revision is a 409."""
        wanted = WindowRequest.parse(self.query() | {"position": _position(position)})
        window = self.session.read(read_window, id, wanted)
        return self.present(window, heading="Window")

    @contract(None)
    def report(self, request: Request, id: str, position: str) -> HttpResponseBase:
        """The report, as it is stored."""
        return downloads.raw_report(self.session.read_batch(id, get_item, _position(position)))


def _paging_of(query: dict[str, Any]) -> dict[str, int]:
    return {"after": int(query["cursor"] or -1), "limit": query["limit"]}


def _position(in_path: str) -> int:
    if not in_path.isdecimal():  # In a path, "null" does not stand for the default.
        raise POSITION.refusal()
    return POSITION.parse(in_path)
