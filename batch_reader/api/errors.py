"""The service's exceptions as HTTP."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponseBase
from rest_framework import views
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request

from batch_reader.api.renderers import Page, PageRenderer
from batch_reader.presentation.exports.downloads import NoReport
from batch_reader.presentation.pages.links import Link
from batch_reader.presentation.pages.notices import Notice, in_words, outage
from batch_reader.presentation.requests import RETRY_AFTER, status_code
from batch_reader.service import InvalidRequest, ReaderError, Unavailable


def exception_handler(error: Exception, context: dict[str, Any]) -> HttpResponseBase | None:
    request = context["request"]
    if isinstance(error, ReaderError):
        body = {"status": error.status, "detail": str(error)}
        if isinstance(error, InvalidRequest):
            body["argument"] = error.argument
        page = Page(body, "plain", status_code(error), **_in_a_browser(request, error))
        if isinstance(error, Unavailable):
            page["Retry-After"] = RETRY_AFTER
        return page
    if (
        isinstance(error, NotAuthenticated)
        and isinstance(request.accepted_renderer, PageRenderer)
        and any(isinstance(each, SessionAuthentication) for each in request.authenticators)
    ):
        return redirect_to_login(request.get_full_path())
    return views.exception_handler(error, context)


def _in_a_browser(request: Request, error: ReaderError) -> dict[str, Any]:
    if isinstance(error, NoReport):
        return {"heading": "No report", "notice": Notice(str(error), [Link("Open it", "./")])}
    if isinstance(error, InvalidRequest):
        query = request.query_params.copy()
        is_given = query.pop(error.argument, None)
        links = [Link("Leave it out", f"?{query.urlencode()}")] if is_given else []
        return {"notice": Notice(in_words(error), links)}
    return {"notice": outage(error)} if isinstance(error, Unavailable) else {}
