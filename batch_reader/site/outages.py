"""What the site says when the host database does not answer."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.cache import never_cache

from batch_reader.service import BatchReader, Operator, Unavailable


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        BatchReader().reads(Operator()).ping()
    except Unavailable as error:
        return JsonResponse({"status": error.status}, status=503)
    return JsonResponse({"status": "ok"})


class OutageMiddleware(MiddlewareMixin):
    """For signing in and checking a session. The API and the admin answer for themselves."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Unavailable):
            return None
        # Without the request, whose user would ask the host again.
        return HttpResponse(render_to_string("503.html", {"error": error}), status=503)
