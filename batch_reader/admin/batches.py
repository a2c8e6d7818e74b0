from datetime import UTC, datetime
from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.contrib.admin.views.main import ALL_VAR, ORDER_VAR, PAGE_VAR, ChangeList
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.timesince import timesince

from batch_reader.admin import audit
from batch_reader.admin.base import OPERATOR, HostAdmin, reader, search_text
from batch_reader.admin.filters import BatchStatusFilter, CreatedFilter
from batch_reader.service.catalogue import count_statuses
from batch_reader.templatetags.batch_reader import badge, moment
from batches.expressions import MayContain
from batches.models import Batch


class BatchList(ChangeList):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # The stock list runs its queries while it is built.
        build = super().__init__
        reader.run(OPERATOR, lambda _: build(*args, **kwargs))
        self.search_fields = ("title",)  # Shows the search box.

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        self.result_list = list(self.result_list)
        counts = reader.run(OPERATOR, count_statuses, [batch.id for batch in self.result_list])
        for batch in self.result_list:
            batch.item_counts = counts[batch.id]


class BatchAdmin(HostAdmin):
    list_display = ("heading", "owner", "thread", "state", "progress", "age")
    list_filter = (BatchStatusFilter, CreatedFilter)
    list_parameters = frozenset({"status", "created", PAGE_VAR, ORDER_VAR, ALL_VAR})
    list_per_page = 25  # Each batch shown costs a count of its items.
    list_max_show_all = 25
    ordering = ("-created_at",)
    search_help_text = "Part of a title, or a whole batch, thread or user id."

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return BatchList

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Batch], search_term: str
    ) -> tuple[QuerySet[Batch], bool]:
        if text := search_text(request):
            by_id = Q(id=text) | Q(thread_id=text) | Q(user_id=text)
            queryset = queryset.filter(by_id | Q(MayContain("title", text)))
        return queryset, False

    def page_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        summary = reader.summarize(OPERATOR, unquote(object_id))
        sees_items = request.user.has_perm("batches.view_batchitem")
        if sees_items:
            audit.record(request, "viewed the summary", summary.batch)
        return self.page(
            request,
            "batch",
            summary.batch.title,
            batch=summary.batch,
            summary=summary,
            links=self.links if sees_items else None,
        )

    @admin.display(description="title", ordering="title")
    def heading(self, batch: Batch) -> str:
        return format_html("<bdi>{}</bdi>", batch.title.strip() or batch.id)

    @admin.display(ordering="user_id")
    def owner(self, batch: Batch) -> str:
        return _search_link(batch.user_id)

    @admin.display(ordering="thread_id")
    def thread(self, batch: Batch) -> str:
        return _search_link(batch.thread_id)

    @admin.display(description="status", ordering="status")
    def state(self, batch: Batch) -> str:
        return badge(batch.status)

    def progress(self, batch: Any) -> str:
        return render_to_string("batch_reader/admin/progress.html", {"counts": batch.item_counts})

    @admin.display(ordering="-created_at")
    def age(self, batch: Batch) -> str:
        age = timesince(batch.created_at, datetime.now(UTC), depth=1)
        return format_html('<span title="{}">{}</span>', moment(batch.created_at), age)


def _search_link(an_id: str) -> str:
    return format_html('<a class="br-hint" href="?{}">{}</a>', urlencode({"q": an_id}), an_id)
