"""What the batch and item admins share: who may look, that nobody may change, and errors."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from django.contrib import admin, messages
from django.contrib.admin.views.main import ERROR_FLAG, SEARCH_VAR
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse

from batch_reader.admin.links import AdminLinks
from batch_reader.service import BatchReader, InvalidRequest, NotFound, Unavailable
from batch_reader.service.arguments import SearchText
from batch_reader.service.scopes import Operator

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
else:
    ModelAdmin = admin.ModelAdmin

reader = BatchReader()
OPERATOR = Operator()

_SEARCH = SearchText(SEARCH_VAR)


def search_text(request: HttpRequest) -> str | None:
    """Stripped, since a pasted id brings spaces along."""
    text = request.GET.get(SEARCH_VAR, "").strip()
    return _SEARCH.parse(text) if text else None


class HostAdmin(ModelAdmin):
    """A subclass has `page_view`, and names the parameters that its list takes."""

    list_parameters: frozenset[str]

    actions = None
    show_facets = admin.ShowFacets.NEVER

    class Media:
        css = {"all": ["batch_reader/parts.css"]}

    @property
    def links(self) -> AdminLinks:
        return AdminLinks(self.admin_site.name)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", self.list_view, "changelist"),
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
                return view(request, **kwargs)
            except (InvalidRequest, NotFound) as error:
                return self._back_to_list(request, error)
            except Unavailable as error:
                title = "DeerFlow's database is unavailable"
                return self.page(request, "unavailable", title, status=503, error=error)

        full_name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
        return path(pattern, self.admin_site.admin_view(guarded), name=full_name)

    def list_view(self, request: HttpRequest) -> HttpResponseBase:
        if ERROR_FLAG in request.GET:  # Where the stock list sends a bad page number, silently.
            raise InvalidRequest("the page", "one that this list has")
        # The stock list turns any parameter into a lookup, with which staff who may see only
        # batches could probe reports.
        if unknown := request.GET.keys() - self.list_parameters - {SEARCH_VAR}:
            raise InvalidRequest(min(unknown), "left out: this list has no such filter")
        return self.changelist_view(request, {"links": self.links})

    def page_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        raise NotImplementedError

    def page(
        self, request: HttpRequest, template: str, title: str, status: int = 200, **context: Any
    ) -> TemplateResponse:
        context |= self.admin_site.each_context(request) | {"title": title, "opts": self.opts}
        return TemplateResponse(
            request, f"batch_reader/admin/{template}.html", context, status=status
        )

    def _back_to_list(self, request: HttpRequest, error: Exception) -> HttpResponseRedirect:
        query = request.GET.copy()
        if isinstance(error, InvalidRequest) and error.argument in query:
            del query[error.argument]
        else:
            query.clear()
        self.message_user(request, str(error), messages.WARNING)
        name = f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist"
        return HttpResponseRedirect(reverse(name, query=query, current_app=self.admin_site.name))


def _refuse(request: HttpRequest, **kwargs: Any) -> NoReturn:
    raise PermissionDenied
