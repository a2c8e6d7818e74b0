"""Reads on behalf of a web request."""

import select
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from django.http import HttpRequest

from batch_reader.presentation.exports.slots import TooManyOwnDownloads
from batch_reader.service import InvalidRequest, NotFound, ReaderError, RestartRequired
from batch_reader.service.db.calls import for_a_request

RETRY_AFTER = "10"  # Seconds.

_CODES = {InvalidRequest: 400, NotFound: 404, RestartRequired: 409, TooManyOwnDownloads: 429}


def status_code(error: ReaderError) -> int:
    return next((code for kind, code in _CODES.items() if isinstance(error, kind)), 503)


def while_the_client_waits(request: HttpRequest) -> AbstractContextManager[None]:
    """Scans inside stop when the client hangs up, where the server lets us see that."""
    return for_a_request(partial(_has_hung_up, request.META.get("gunicorn.socket")))


def _has_hung_up(socket: Any) -> bool:
    if socket is None:
        return False
    watch = select.poll()
    watch.register(socket, getattr(select, "POLLRDHUP", select.POLLHUP))
    return bool(watch.poll(0))
