"""What all our views share. Of the project's `REST_FRAMEWORK`, only authentication applies."""

from collections.abc import Callable
from typing import Any

from django.utils.cache import add_never_cache_headers
from rest_framework.exceptions import NotAcceptable
from rest_framework.metadata import SimpleMetadata
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import APISettings
from rest_framework.views import APIView

from batch_reader.api.errors import exception_handler
from batch_reader.api.renderers import JSONRenderer, PageRenderer
from batch_reader.presentation.requests import while_the_client_waits
from batch_reader.service import Unavailable

# DRF would take an empty dict as "use the project's".
_STOCK_SETTINGS = APISettings({"URL_FORMAT_OVERRIDE": "format"})


class Negotiation(DefaultContentNegotiation):
    settings: Any = _STOCK_SETTINGS

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        try:
            return super().select_renderer(request, renderers, format_suffix)
        except NotAcceptable:  # `Accept: text/csv` on an export, whose errors are JSON.
            return renderers[0], renderers[0].media_type


class ReaderView(APIView):
    settings = _STOCK_SETTINGS
    renderer_classes: Any = (JSONRenderer, PageRenderer)
    parser_classes = ()
    permission_classes: Any = (IsAuthenticated,)
    throttle_classes = ()
    versioning_class = None
    content_negotiation_class: Any = Negotiation
    metadata_class = SimpleMetadata

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        with while_the_client_waits(request):
            return super().dispatch(request, *args, **kwargs)

    def get_exception_handler(self) -> Callable[..., Any]:
        return exception_handler

    def perform_authentication(self, request: Request) -> None:
        try:
            super().perform_authentication(request)
        except Unavailable:
            # Or the error page would ask the host who this is a second time.
            request.user = None  # type: ignore[assignment]
            raise

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)
