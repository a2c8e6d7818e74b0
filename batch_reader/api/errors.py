"""The service's exceptions as HTTP."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponseBase
from rest_framework import views
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from batch_reader.api.renderers import Page, PageRenderer
from batch_reader.presentation.pages.refusals import in_words
from batch_reader.presentation.pages.remarks import Remark, Way
from batch_reader.presentation.requests import RETRY_AFTER, status_code
from batch_reader.service import InvalidRequest, ReaderError, Unavailable


def exception_handler(error: Exception, context: dict[str, Any]) -> HttpResponseBase | None:
    request = context["request"]
    if isinstance(error, ReaderError):
        body = {"status": error.status, "detail": str(error)}
        if isinstance(error, InvalidRequest):
            body["argument"] = error.argument
            page = Page(body, "plain", refusal=_refusal(request, error))
            page.status_code = status_code(error)
            return page
        headers = {"Retry-After": RETRY_AFTER} if isinstance(error, Unavailable) else None
        return Response(body, status=status_code(error), headers=headers)
    if (
        isinstance(error, NotAuthenticated)
        and isinstance(request.accepted_renderer, PageRenderer)
        and any(isinstance(each, SessionAuthentication) for each in request.authenticators)
    ):
        return redirect_to_login(request.get_full_path())
    return views.exception_handler(error, context)


def _refusal(request: Request, error: InvalidRequest) -> Remark:
    query = request.query_params.copy()
    ways = [Way("Leave it out", f"?{query.urlencode()}")] if query.pop(error.argument, None) else []
    return Remark(in_words(error), ways)
