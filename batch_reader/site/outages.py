"""What the site says when the host database does not answer."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.cache import never_cache

from batch_reader.presentation.pages.notices import outage
from batch_reader.service import Operator, Unavailable
from batch_reader.service.catalog.batches import any_batch
from batch_reader.service.session import Session
from batches.sqlite.idle import idle


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Session(Operator()).read(any_batch)
    except Unavailable as error:
        return JsonResponse({"status": error.status}, status=503)
    finally:
        idle.close_all()  # Frequent checks must not keep SQLite's file open for good.
    return JsonResponse({"status": "ok"})


class OutageMiddleware(MiddlewareMixin):
    """For signing in and checking a session. The API and the admin answer for themselves."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Unavailable):
            return None
        # Without the request, whose user would ask the host again.
        return HttpResponse(render_to_string("503.html", {"notice": outage(error)}), status=503)
