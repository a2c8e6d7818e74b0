"""`/mcp`: who may call it."""

from importlib.util import find_spec

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import APIException, NotAuthenticated
from rest_framework.request import Request
from rest_framework.settings import api_settings

from batch_reader.accounts.tokens import HostTokenAuthentication
from batch_reader.presentation.requests import while_the_client_waits
from batch_reader.service import Owner, Unavailable


@csrf_exempt  # No cookie counts here.
@never_cache
def endpoint(request: HttpRequest) -> HttpResponse:
    own_origin = f"{request.scheme}://{request.get_host()}"
    if request.headers.get("Origin", own_origin) != own_origin:
        return _refusal(403, "Requests from another site's pages are not served.")
    try:
        owner = _owner(request)
    except APIException as error:
        return _refusal(error.status_code, str(error.detail))
    except Unavailable as error:
        return _refusal(503, str(error))
    if request.method != "POST":
        return _refusal(405, "This server is stateless, and takes only POST.")
    if find_spec("mcp_types") is None:
        return _refusal(501, "This site needs the extra batch-reader[mcp] to serve MCP.")
    from batch_reader.mcp.http import respond

    try:
        body = _body(request)
    except OSError:  # The client hung up, or its chunks are malformed.
        return _refusal(400, "The request's body cannot be read.")
    with while_the_client_waits(request):
        return respond(request, body, owner)


def _body(request: HttpRequest) -> bytes:
    """Under WSGI, Django takes a body with no Content-Length for empty. A chunked one has none."""
    if "Content-Length" in request.headers or not request.META.get("wsgi.input_terminated"):
        return request.body
    most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    body: bytes = request.META["wsgi.input"].read(most + 1)
    if len(body) > most:
        raise RequestDataTooBig("Request body exceeded settings.DATA_UPLOAD_MAX_MEMORY_SIZE.")
    return body


def _owner(request: HttpRequest) -> Owner:
    classes: object = api_settings.DEFAULT_AUTHENTICATION_CLASSES
    if not isinstance(classes, list) or HostTokenAuthentication not in classes:
        raise NotAuthenticated("This site accepts no tokens, and MCP needs one.")
    if found := HostTokenAuthentication().authenticate(Request(request)):
        return Owner(found[0].host_user_id)
    raise NotAuthenticated("Send a DeerFlow token as Authorization: Bearer dfp_…")


def _refusal(code: int, detail: str) -> JsonResponse:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 405: {"Allow": "POST"}}
    return JsonResponse({"detail": detail}, status=code, headers=headers.get(code))
