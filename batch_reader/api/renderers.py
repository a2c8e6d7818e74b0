from typing import Any

from rest_framework import renderers
from rest_framework.response import Response

from batch_reader.api.links import ApiLinks
from batch_reader.service.text.shortening import abridge

_MAX_SHOWN_CHARS = 400  # Of one string in a page's JSON. The report stands beside it anyway.
_HEADINGS = {
    400: "That address asks for something that we cannot show",
    404: "We cannot find that among your batches",
    409: "This item has changed",
    429: "Please wait a moment",
    503: "Not available right now",
}


class Page(Response):
    """JSON, with the template and the objects from which a browser gets a page."""

    def __init__(self, data: Any, template: str, status: int = 200, **context: Any) -> None:
        super().__init__(data, status)
        self.page_template = template
        self.page_context = context


class JSONRenderer(renderers.JSONRenderer):
    ensure_ascii = False
    compact = True
    strict = False  # A stored NaN is passed on as the host passes it on.


class PageRenderer(renderers.BrowsableAPIRenderer):
    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None
    ) -> Any:
        name = getattr(renderer_context["response"], "page_template", "plain")
        self.template = f"batch_reader/api/{name}.html"
        return super().render(data, accepted_media_type, renderer_context)

    def get_context(self, data: Any, accepted_media_type: Any, renderer_context: Any) -> Any:
        response = renderer_context["response"]
        return {
            **super().get_context(_abridged(data), accepted_media_type, renderer_context),
            "heading": _HEADINGS.get(response.status_code, response.status_text),
            "links": ApiLinks(),
            **getattr(response, "page_context", {}),
        }

    def get_breadcrumbs(self, request: Any) -> list[tuple[str, str]]:
        return []  # The templates name the batch by its title.

    def show_form_for_method(self, *args: Any, **kwargs: Any) -> bool:
        return False


def _abridged(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _abridged(value) for name, value in data.items()}
    if isinstance(data, list):
        return [_abridged(value) for value in data]
    return abridge(data, _MAX_SHOWN_CHARS) if isinstance(data, str) else data
