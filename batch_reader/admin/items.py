from dataclasses import replace

from django.contrib.admin.utils import unquote
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.urls import URLPattern

from batch_reader.admin import audit
from batch_reader.admin.all_items import AFTER_BATCH, FROM_LIST, AcrossView, AllItems
from batch_reader.admin.base import HostAdmin, reader, session
from batch_reader.presentation.exports import downloads
from batch_reader.presentation.exports.briefs import BRIEFS
from batch_reader.presentation.exports.files import FILES
from batch_reader.presentation.pages.item import ItemPage
from batch_reader.presentation.pages.item_list import PARAMETERS, item_list
from batch_reader.service import InvalidRequest, NotFound, Scope, arguments
from batch_reader.service.catalog.batches import get_batches
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.db.batch_info import BatchInfo, get_batch
from batch_reader.service.items.across_batches import ItemAddress, locate
from batch_reader.service.items.detail import get_item
from batch_reader.specs import SPECS
from batch_reader.specs.spec import Caller

BATCH = arguments.Token("batch", "a batch id, or a part that only one has")


class BatchItemAdmin(HostAdmin):
    list_parameters = frozenset([*PARAMETERS, BATCH.name, AFTER_BATCH.name, "after_position"])

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("of/<batch_id>/<int:position>/", self.position_view, "at"),
            self.route("of/<batch_id>/<int:position>/report.md", self.report_view, "report"),
            self.route("of/<batch_id>/<slug:stem>.<slug:extension>", self.export_view, "export"),
            *super().get_urls(),
        ]

    def list_view(self, request: HttpRequest) -> HttpResponseBase:
        if name := BATCH.parse(request.GET.get(BATCH.name)):
            if (batch := _batch_named(name)) is None:
                raise InvalidRequest(BATCH.name, BATCH.accepts)
            return self._items_of(request, batch)
        listed = AllItems.read(self.links, request.GET)
        batch = _batch_named(listed.view.text) if listed.problem else None
        if batch and listed.view.text.strip("….") in batch.id:
            filters = replace(listed.view, text="").filters
            return HttpResponseRedirect(self.links.items(batch.id, filters))
        for shown in dict.fromkeys(row.batch for row in listed.rows):
            audit.record(request, "listed items", shown)
        return self.page(request, "all_items", "Items of all batches", list=listed)

    def page_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        place = session.read(locate, unquote(object_id))
        across = None
        if request.GET.keys() <= {FROM_LIST}:  # Any other parameter is of one batch's list.
            across = AcrossView.parse(QueryDict(request.GET.get(FROM_LIST)))
        return self._item_page(request, place.batch_id, place.position, across)

    def position_view(self, request: HttpRequest, batch_id: str, position: int) -> HttpResponseBase:
        return self._item_page(request, unquote(batch_id), arguments.POSITION.parse(position))

    def report_view(self, request: HttpRequest, batch_id: str, position: int) -> HttpResponseBase:
        item = session.read_batch(unquote(batch_id), get_item, arguments.POSITION.parse(position))
        response = downloads.raw_report(item)
        audit.record(request, f"saved the report of item {position}", item.batch)
        return response

    def export_view(
        self, request: HttpRequest, batch_id: str, stem: str, extension: str
    ) -> HttpResponseBase:
        if (name := f"{stem}.{extension}") not in (*FILES, *BRIEFS):
            raise NotFound
        batch = session.read(get_batch, unquote(batch_id))
        if name in BRIEFS:
            audit.record(request, "saved the brief", batch)
            _record_the_baseline(request)
            return downloads.download_brief(request, request.user.pk, session, batch.id, name)
        response = downloads.download(request, request.user.pk, session, batch.id, name)
        audit.record(request, f"exported the {extension}", batch)
        _record_the_baseline(request)
        return response

    def _items_of(self, request: HttpRequest, batch: BatchInfo) -> HttpResponseBase:
        listed = item_list(session, self.links, batch, request.GET)
        if isinstance(listed, str):
            return HttpResponseRedirect(listed)
        audit.record(request, "listed items", batch)
        _record_the_baseline(request)
        title = f"Items of {batch.name}"
        return self.page(request, "items", title, list=listed, batch=batch)

    def _item_page(
        self, request: HttpRequest, batch_id: str, position: int, across: AcrossView | None = None
    ) -> HttpResponseBase:
        item = session.read_batch(batch_id, get_item, position)
        audit.record(request, f"viewed item {position}", item.batch)
        page = ItemPage.read(session, self.links, item, request.GET)
        if across:
            page = replace(page, steps=across.steps(self.links, ItemAddress(batch_id, position)))
        agent = Caller(
            reader=reader, viewer=lambda: Scope(item.batch.user_id, item.batch.thread_id)
        )
        asked = {"batch_id": batch_id, "position": position}
        return self.page(
            request,
            "item",
            f"#{position} {item.item_key}",
            item=item,
            batch=item.batch,
            page=page,
            batch_items_url=across and self.links.items(batch_id, across.filters),
            first_window=SPECS["read_batch_result"].respond(agent, asked).text,
        )


def _batch_named(name: str) -> BatchInfo | None:
    try:
        return session.read(find_batch, name)
    except (NotFound, InvalidRequest):  # None has the name, or several do.
        return None


def _record_the_baseline(request: HttpRequest) -> None:
    if batch_id := arguments.BASELINE.parse(request.GET.get(arguments.BASELINE.name)):
        for batch in session.read(get_batches, [batch_id]):
            audit.record(request, "compared with the items", batch)
