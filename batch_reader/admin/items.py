from typing import Any

from django.contrib.admin.utils import unquote
from django.contrib.admin.views.main import ChangeList
from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern

from batch_reader.admin import audit, filters
from batch_reader.admin.base import OPERATOR, HostAdmin, reader
from batch_reader.admin.item_list import AFTER_BATCH, ItemList
from batch_reader.presentation.downloads import download
from batch_reader.presentation.exports import FORMATS
from batch_reader.service import NotFound, Scope
from batch_reader.service.arguments import AFTER_POSITION, POSITION
from batch_reader.service.browsing import locate
from batch_reader.service.filters import FILTER_ARGUMENTS
from batch_reader.tools.read import ReadBatchResult


class BatchItemAdmin(HostAdmin):
    change_list_template = "batch_reader/admin/item_list.html"
    list_filter = (
        filters.BatchFilter,
        filters.GroupFilter,
        filters.ItemStatusFilter,
        filters.OutcomeFilter,
        filters.TruncatedFilter,
    )
    list_parameters = frozenset(
        each.name for each in (filters.BATCH, *FILTER_ARGUMENTS, AFTER_BATCH, AFTER_POSITION)
    )
    search_help_text = "A whole item id or key. Within one batch, also any text in its reports."

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return ItemList

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("of/<batch_id>/<int:position>/", self.position_view, "at"),
            self.route("of/<batch_id>/results.<extension>", self.export_view, "export"),
            *super().get_urls(),
        ]

    def page_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        place = reader.run(OPERATOR, locate, unquote(object_id))
        return self._item_page(request, place.batch_id, place.position)

    def position_view(self, request: HttpRequest, batch_id: str, position: int) -> HttpResponseBase:
        return self._item_page(request, unquote(batch_id), POSITION.parse(position))

    def export_view(self, request: HttpRequest, batch_id: str, extension: str) -> HttpResponseBase:
        if extension not in FORMATS:
            raise NotFound
        batch = reader.get_batch(OPERATOR, unquote(batch_id))
        response = download(request, OPERATOR, batch.id, extension)
        audit.record(request, f"exported the {extension}", batch)
        return response

    def _item_page(self, request: HttpRequest, batch_id: str, position: int) -> HttpResponseBase:
        item = reader.get_item(OPERATOR, batch_id, position)
        audit.record(request, f"viewed item {position}", item.batch)
        tool = ReadBatchResult(scope=Scope(item.batch.user_id, item.batch.thread_id))
        sees_batches = request.user.has_perm("batches.view_batch")
        return self.page(
            request,
            "item",
            f"#{position} {item.item_key}",
            item=item,
            links=self.links,
            batch_url=self.links.batch(batch_id) if sees_batches else None,
            # Not `invoke`, which would hand the report to any tracer that the process has.
            first_window=tool.respond({"batch_id": batch_id, "position": position}),
        )
