"""The service's one entry point."""

from collections.abc import Callable, Coroutine, Iterator
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from batch_reader.service import (
    arguments,
    catalogue,
    details,
    listing,
    records,
    search,
    summary,
    windows,
)
from batch_reader.service.connections import unavailable, with_connection
from batch_reader.service.filters import EVERY_ITEM, ItemFilter
from batch_reader.service.scopes import Viewer, Visible, require_identity
from batch_reader.service.threads import in_thread, outside_event_loop
from batches.router import host_alias

_P = ParamSpec("_P")
_T = TypeVar("_T")


def _async_twin(method: Callable[_P, _T]) -> Callable[_P, Coroutine[Any, Any, _T]]:
    async def twin(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        return await in_thread(partial(method, *args, **kwargs))

    twin.__doc__ = f"`{method.__name__}`, without blocking the event loop."
    return twin


class BatchReader:
    """Reads stored batches. It never writes, and never runs, waits for or retries an item.

    A reader holds no connection between calls, so threads and tasks can share one.
    """

    def __init__(self, database: str | None = None) -> None:
        self._database = database
        self._closed = False

    def close(self) -> None:
        """From now on, every read raises `Unavailable`."""
        self._closed = True

    def read_window(
        self,
        scope: Viewer,
        batch_id: str,
        position: int = arguments.POSITION.default,
        offset: int = arguments.OFFSET.default,
        max_chars: int = arguments.MAX_CHARS.default,
        expected_revision: str | None = None,
    ) -> windows.Window:
        """A stretch of one item's document. Pass on the revision to continue."""
        position = arguments.POSITION.parse(position)
        offset = arguments.OFFSET.parse(offset)
        max_chars = arguments.MAX_CHARS.parse(max_chars)
        revision = arguments.EXPECTED_REVISION.parse(expected_revision)
        if offset and revision is None:
            raise arguments.EXPECTED_REVISION.refusal()
        return self.run(scope, windows.read_window, batch_id, position, offset, max_chars, revision)

    aread_window = _async_twin(read_window)

    # What follows serves our own adapters, which parse their arguments first. It is not public.

    def get_batch(self, viewer: Viewer, batch_id: str) -> catalogue.BatchInfo:
        return self.run(viewer, catalogue.get_batch, batch_id)

    def list_batches(
        self,
        viewer: Viewer,
        *,
        before: str | None,
        limit: int,
        thread_id: str | None = None,
        status: str | None = None,
    ) -> catalogue.BatchPage:
        return self.run(viewer, catalogue.list_batches, before, limit, thread_id, status)

    def summarize(self, viewer: Viewer, batch_id: str) -> summary.Summary:
        return self.run(viewer, summary.summarize, batch_id)

    def list_items(
        self,
        viewer: Viewer,
        batch_id: str,
        only: ItemFilter,
        *,
        after: int,
        limit: int,
        preview_chars: int,
    ) -> listing.ItemPage:
        return self.run(viewer, listing.list_items, batch_id, only, after, limit, preview_chars)

    def get_item(self, viewer: Viewer, batch_id: str, position: int) -> details.ItemDetail:
        return self.run(viewer, details.get_item, batch_id, position)

    def search(
        self,
        viewer: Viewer,
        batch_id: str,
        text: str,
        only: ItemFilter = EVERY_ITEM,
        *,
        after: int,
        limit: int,
    ) -> search.MatchPage:
        return self.run(viewer, search.search, batch_id, text, only, after, limit)

    def record_pages(
        self, viewer: Viewer, batch_id: str, only: ItemFilter
    ) -> Iterator[list[dict[str, Any]]]:
        """Whole items, at least one page. A slow consumer holds no connection between pages."""
        after: int | None = arguments.AFTER_POSITION.default
        while after is not None:
            page = self.run(viewer, records.read_records, batch_id, only, after)
            yield page.records
            after = page.next_after_position

    def run(
        self,
        viewer: Viewer,
        read: Callable[Concatenate[Visible, _P], _T],
        *args: _P.args,
        **kwargs: _P.kwargs,
    ) -> _T:
        """Scope, then read: `read` gets the viewer's rows and a connection."""
        require_identity(viewer)
        if self._closed:
            raise unavailable("the reader is closed")
        alias = self._database or host_alias()
        scoped = partial(read, Visible(alias, viewer), *args, **kwargs)
        return outside_event_loop(partial(with_connection, alias, scoped))
