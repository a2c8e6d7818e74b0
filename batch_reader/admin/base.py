"""What the batch and item admins share: who may look, that nobody may change, and errors."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse

from batch_reader.admin.links import AdminLinks
from batch_reader.presentation.exports.downloads import NoReport
from batch_reader.presentation.pages.notices import in_words
from batch_reader.presentation.requests import RETRY_AFTER, status_code, while_the_client_waits
from batch_reader.service import BatchReader, InvalidRequest, NotFound, Operator, Unavailable

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
else:
    ModelAdmin = admin.ModelAdmin

reader = BatchReader()
session = reader.session(Operator())


class HostAdmin(ModelAdmin):
    list_parameters: frozenset[str]
    list_view: Callable[..., HttpResponseBase]
    page_view: Callable[..., HttpResponseBase]

    @property
    def links(self) -> AdminLinks:
        return AdminLinks(self.admin_site.name)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", self._checked_list_view, "changelist"),
            self.route("add/", _refuse, "add"),
            self.route("<path:object_id>/delete/", _refuse, "delete"),
            self.route("<path:object_id>/change/", self.page_view, "change"),
            self.route("<path:object_id>/history/", self.page_view, "history"),
            self.route("<path:object_id>/", self.page_view, "page"),
        ]

    def route(self, pattern: str, view: Callable[..., HttpResponseBase], name: str) -> URLPattern:
        def guarded(request: HttpRequest, **kwargs: Any) -> Any:
            if request.method not in ("GET", "HEAD") or not self.has_view_permission(request):
                raise PermissionDenied
            request.current_app = self.admin_site.name
            try:
                with while_the_client_waits(request):
                    return view(request, **kwargs)
            except NoReport as error:
                self.message_user(request, str(error), messages.WARNING)
                return HttpResponseRedirect("./")  # The item's page.
            except (InvalidRequest, NotFound) as error:
                return self._back_to_list(request, error)
            except Unavailable as error:
                page = self.page(request, "unavailable", "Not available right now", error=error)
                page.status_code, page["Retry-After"] = status_code(error), RETRY_AFTER
                return page

        full_name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
        return path(pattern, self.admin_site.admin_view(guarded), name=full_name)

    def _checked_list_view(self, request: HttpRequest) -> HttpResponseBase:
        if unknown := request.GET.keys() - self.list_parameters:  # Or it would look filtered.
            raise InvalidRequest(min(unknown), "left out: this list has no such filter")
        return self.list_view(request)

    def page(
        self, request: HttpRequest, template: str, title: str, **context: Any
    ) -> TemplateResponse:
        shared = {"title": title, "opts": self.opts, "links": self.links}
        context = self.admin_site.each_context(request) | shared | context
        return TemplateResponse(request, f"batch_reader/admin/{template}.html", context)

    def _back_to_list(self, request: HttpRequest, error: Exception) -> HttpResponseRedirect:
        query = request.GET.copy()
        if isinstance(error, InvalidRequest) and error.argument in query:
            del query[error.argument]
        else:
            query.clear()
        said = in_words(error) if isinstance(error, InvalidRequest) else str(error)
        self.message_user(request, said, messages.WARNING)
        name = f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist"
        return HttpResponseRedirect(reverse(name, query=query, current_app=self.admin_site.name))


def _refuse(request: HttpRequest, **kwargs: Any) -> NoReturn:
    raise PermissionDenied
