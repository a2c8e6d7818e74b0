"""The item list: the stock sidebar and search box, over the service's pages."""

from typing import Any

from django.contrib import messages
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest

from batch_reader.admin import audit
from batch_reader.admin.base import OPERATOR, reader, search_text
from batch_reader.admin.filters import BATCH
from batch_reader.service import browsing
from batch_reader.service.arguments import AFTER_POSITION, Token
from batch_reader.service.catalogue import get_batches
from batch_reader.service.filters import ItemFilter

AFTER_BATCH = Token("after_batch", "a batch id")

_ASK_FOR_A_BATCH = (
    "This filter is too costly across all batches. Choose a batch first: paste its id under "
    "“By batch”, or start from the batch's page."
)


class ItemList(ChangeList):
    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Any]:
        # Like the stock page number, the cursor is dropped when a filter or the search changes.
        for cursor in (AFTER_BATCH, AFTER_POSITION):
            self.params.pop(cursor.name, None)
            self.filter_params.pop(cursor.name, None)
        self.filter_specs, self.has_filters, *_, self.has_active_filters = self.get_filters(request)
        self.clear_all_filters_qs = self.get_query_string(remove=self.get_filters_params())
        return self.root_queryset.none()

    def get_results(self, request: HttpRequest) -> None:
        self.only = ItemFilter.parse(request.GET)
        batch_id = BATCH.parse(request.GET.get(BATCH.name))
        self.batch = reader.get_batch(OPERATOR, batch_id) if batch_id else None
        stretch = self._read(request, batch_id)
        for batch in reader.run(OPERATOR, get_batches, {item.batch_id for item in stretch.items}):
            audit.record(request, "listed items", batch)

        self.result_list = stretch.items
        # Never counted. Equal numbers keep the search box from stating a total.
        self.result_count = self.full_result_count = len(stretch.items)
        self.show_full_result_count = self.show_admin_actions = False
        self.can_show_all = self.multi_page = False
        self.search_fields = ("item_key",)  # Shows the search box.
        self.first_url = self.get_query_string() if AFTER_POSITION.name in request.GET else None
        self.next_url = None
        if place := stretch.resume_after:
            cursor = {AFTER_BATCH.name: place.batch_id, AFTER_POSITION.name: place.position}
            self.next_url = self.get_query_string(cursor)

    def _read(self, request: HttpRequest, batch_id: str | None) -> browsing.Stretch:
        text = search_text(request)
        position = AFTER_POSITION.parse(request.GET.get(AFTER_POSITION.name))
        if batch_id:
            place = browsing.Place(batch_id, position)
            return reader.run(OPERATOR, browsing.within_batch, text, self.only, place)
        after_batch = AFTER_BATCH.parse(request.GET.get(AFTER_BATCH.name))
        after = browsing.Place(after_batch, position) if after_batch else None
        try:
            return reader.run(OPERATOR, browsing.across_batches, text, self.only, after)
        except browsing.BatchNeeded:
            messages.warning(request, _ASK_FOR_A_BATCH)
            return browsing.Stretch((), None)
