"""An export as an HTTP response that streams under both WSGI and ASGI."""

from collections.abc import AsyncIterator, Iterator
from itertools import chain

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from batch_reader.presentation.exports import FORMATS
from batch_reader.service import BatchReader
from batch_reader.service.filters import ItemFilter
from batch_reader.service.scopes import Viewer


def download(
    request: HttpRequest, viewer: Viewer, batch_id: str, extension: str
) -> StreamingHttpResponse:
    export = FORMATS[extension]
    only = ItemFilter.parse(request.GET)
    rest = export.chunks(BatchReader().record_pages(viewer, batch_id, only))
    chunks = chain([next(rest)], rest)  # Read now, while a failure can still be a 404 or 503.
    disposition = content_disposition_header(True, f"{batch_id}-results.{extension}")
    return StreamingHttpResponse(
        # Each kind of server buffers the other's kind of iterator whole.
        _asynchronously(chunks) if isinstance(request, ASGIRequest) else chunks,
        content_type=export.content_type,
        headers={"Content-Disposition": disposition or "", "X-Accel-Buffering": "no"},
    )


async def _asynchronously(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    # Django gives each request a thread of its own, so downloads do not wait for one another.
    next_chunk = sync_to_async(lambda: next(chunks, None))
    while (chunk := await next_chunk()) is not None:
        yield chunk
