from django.contrib.admin.utils import unquote
from django.http import HttpRequest, HttpResponseBase

from batch_reader.admin import audit
from batch_reader.admin.base import HostAdmin, session
from batch_reader.presentation.pages import batch_list
from batch_reader.presentation.pages.batch import BatchOverview
from batch_reader.service.catalog.owners import addresses_of


class BatchAdmin(HostAdmin):
    list_parameters = frozenset(each.name for each in batch_list.ARGUMENTS)

    def list_view(self, request: HttpRequest) -> HttpResponseBase:
        listed = batch_list.BatchList.read(session, request.GET)
        return self.page(request, "batches", "Batches", list=listed, for_an_admin=True)

    def page_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        links = self.links if request.user.has_perm("batches.view_batchitem") else None
        page = BatchOverview.read(session, links, unquote(object_id), request)
        batch = page.summary.batch
        if links:
            audit.record(request, "viewed the summary", batch)
        address = session.read(addresses_of, [batch.user_id]).get(batch.user_id)
        return self.page(
            request, "batch", batch.name, batch=batch, page=page, address=address, links=links
        )
