"""An export as an HTTP response that streams under both WSGI and ASGI."""

import zlib
from collections.abc import AsyncIterator, Generator, Hashable, Iterator
from weakref import finalize

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from batch_reader.presentation.exports.briefs import BRIEFS, brief
from batch_reader.presentation.exports.files import FILES, Writing, causes_of
from batch_reader.presentation.exports.slots import slot
from batch_reader.service import NotFound, arguments
from batch_reader.service.db.calls import patient
from batch_reader.service.items.detail import ItemDetail
from batch_reader.service.query.query import Query
from batch_reader.service.session import Session
from batch_reader.service.summary.request import SummaryRequest
from batch_reader.service.summary.summary import summarize
from batch_reader.service.table.exports import Export

TITLED = arguments.Choice("titled", ("true", "false"))
RESULTS_ARGUMENTS = (*arguments.FILTERS, arguments.SORT, arguments.BASELINE, TITLED)
TABLE_ARGUMENTS = (*arguments.TABLE, TITLED)

_NAME_CHARS = 60


class NoReport(NotFound):
    def __str__(self) -> str:
        return "This item has no report."


def download(
    request: HttpRequest, user: Hashable, session: Session, batch_id: str, name: str
) -> StreamingHttpResponse:
    taken = TABLE_ARGUMENTS if name.startswith("table") else RESULTS_ARGUMENTS
    session.ignored(request.GET, [argument.name for argument in taken], batch_id)  # Or it refuses.
    given = arguments.from_a_url(taken, request.GET)
    query = Query.parse(given)
    with slot(user), patient():
        export = session.export(batch_id, query)
        stem = _descriptive_name(export) if given[TITLED.name] == "true" else batch_id
        rest = FILES[name].chunks(Writing(export))
        first = next(rest)  # Now, while a failure can still be a 404 or a 503.
    chunks = _in_a_slot(user, first, rest)
    response = StreamingHttpResponse(
        # Each kind of server buffers the other's kind of iterator whole.
        _asynchronously(chunks) if isinstance(request, ASGIRequest) else chunks,
        content_type=FILES[name].content_type,
        headers=_saved_as(f"{stem}-{name}") | {"X-Accel-Buffering": "no"},
    )
    finalize(response, rest.close)  # It may hold a temporary file, and never be sent.
    return response


def download_brief(
    request: HttpRequest, user: Hashable, session: Session, batch_id: str, name: str
) -> HttpResponse:
    asked = SummaryRequest.parse(arguments.from_a_url(arguments.SUMMARY, request.GET))
    with slot(user), patient():
        summary = session.read_batch(batch_id, summarize, asked)
        content = b"".join(brief(session, summary, name))
    headers = _saved_as(f"{_slug(summary.title) or batch_id}-{name}")
    return HttpResponse(content, content_type=BRIEFS[name], headers=headers)


def raw_report(item: ItemDetail) -> HttpResponse:
    if item.result is None:
        raise NoReport
    headers = _saved_as(f"{_slug(item.item_key) or item.position}-report.md")
    return HttpResponse(item.result, content_type="text/markdown; charset=utf-8", headers=headers)


def _descriptive_name(export: Export) -> str:
    """Names a file by its batch and what its rows are, as in `reviews-risk-high-3fa2`."""
    given = export.query.given
    words = [*causes_of(export), given.get("status", ""), given.get("acceptance", "")]
    words += given.get("where", ())
    if "truncated" in given:
        words.append("truncated" if given["truncated"] == "true" else "whole")
    if export.query.is_grouped:
        words += ["by", *given["group_by"]] if "group_by" in given else ["totals"]
    parts = [_slug(export.batch.title) or export.batch.id, _slug(" ".join(words))]
    if given:  # Words cannot tell every two views apart, such as two choices of columns.
        parts.append(f"{zlib.crc32(repr(sorted(given.items())).encode()):08x}"[:4])
    return "-".join(filter(None, parts))


def _slug(text: str) -> str:
    return slugify(text.replace("/", " "), allow_unicode=True)[:_NAME_CHARS].rstrip("-")


def _saved_as(name: str) -> dict[str, str]:
    disposition = content_disposition_header(True, name) or ""
    return {"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff"}


def _in_a_slot(user: Hashable, first: bytes, rest: Iterator[bytes]) -> Generator[bytes, None, None]:
    # Taken anew, so that a response which is never sent holds none.
    with slot(user, admitted=True):
        yield first
        yield from rest


async def _asynchronously(chunks: Generator[bytes, None, None]) -> AsyncIterator[bytes]:
    # Django gives each request a thread of its own, so downloads do not wait for one another.
    next_chunk = sync_to_async(lambda: next(chunks, None))
    try:
        while (chunk := await next_chunk()) is not None:
            yield chunk
    finally:
        await sync_to_async(chunks.close)()
