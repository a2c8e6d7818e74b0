"""The public reader."""

import os
from collections.abc import AsyncIterator, Iterator, Sequence
from functools import partial
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from batch_reader.service import arguments
from batch_reader.service.catalog.batches import BatchFilter, BatchPage, list_batches
from batch_reader.service.db.calls import aperform, in_steps
from batch_reader.service.items.windows import Window, WindowRequest, read_window
from batch_reader.service.language.query import Query
from batch_reader.service.scopes import Viewer, user_of
from batch_reader.service.session import Session
from batch_reader.service.summary.summary import Summary, summarize
from batch_reader.service.table.page import PageRequest, Table, tabulate

Texts = Sequence[str] | str


class BatchReader:
    """Reads stored batches. It never writes, and never runs, waits for or retries an item.

    A reader holds no connection between calls, so threads and tasks can share one. Each method has
    an async twin, which does not block the event loop and stops its work when it is cancelled.
    """

    def __init__(self, database: str | None = None) -> None:
        """`database` is an alias in Django's `DATABASES`."""
        if _is_a_location(database):
            raise ImproperlyConfigured(
                "BatchReader takes the alias of an entry in Django's DATABASES, not a path or a "
                "URL. Put that in BATCH_READER_DATABASE_URL before you import "
                "batch_reader.standalone, and call BatchReader()."
            )
        self._database = database
        self._closed = False

    def close(self) -> None:
        """From now on, every read raises `Unavailable`."""
        self._closed = True

    def session(self, viewer: Viewer) -> Session:
        """For our own adapters. It is not public."""
        return Session(viewer, self._database, lambda: self._closed)

    def batches(
        self,
        scope: Viewer,
        before: str | None = None,
        limit: int = arguments.PAGE_SIZE.default,
        *,
        status: str | None = None,
        title: str | None = None,
        thread_id: str | None = None,
    ) -> BatchPage:
        """Newest first. Pass on `next_before` as `before` for older ones."""
        only = BatchFilter(
            status=arguments.BATCH_STATUS.parse(status),
            title=arguments.TITLE.parse(title),
            thread_id=arguments.THREAD.parse(thread_id),
        )
        before, limit = arguments.BEFORE.parse(before), arguments.PAGE_SIZE.parse(limit)
        return self.session(scope).read(list_batches, only, before, limit)

    def summarize(self, scope: Viewer, batch_id: str) -> Summary:
        """Counts, causes, progress, and the columns that the reports offer."""
        return self.session(scope).read_batch(arguments.BATCH_ID.parse(batch_id), summarize)

    def tabulate(
        self,
        scope: Viewer,
        batch_id: str,
        columns: Texts = (),
        where: Texts = (),
        group_by: Texts = (),
        sort: str = "",
        offset: int = arguments.OFFSET.default,
        limit: int = arguments.ROW_LIMIT.default,
        cell_chars: int = arguments.CELL_CHARS.default,
        baseline_batch_id: str = "",
    ) -> Table:
        """One page of the batch's table."""
        request = PageRequest(
            offset=arguments.OFFSET.parse(offset),
            limit=arguments.ROW_LIMIT.parse(limit),
            cell_chars=arguments.CELL_CHARS.parse(cell_chars),
        )
        query = _query(columns, where, group_by, sort, baseline_batch_id)
        return self.session(scope).read_batch(
            arguments.BATCH_ID.parse(batch_id), tabulate, query, request
        )

    def rows(
        self,
        scope: Viewer,
        batch_id: str,
        columns: Texts = (),
        where: Texts = (),
        group_by: Texts = (),
        sort: str = "",
        baseline_batch_id: str = "",
    ) -> Iterator[dict[str, Any]]:
        """All rows of the table, uncut, in flat memory."""
        query = _query(columns, where, group_by, sort, baseline_batch_id)
        pages = self.session(scope).export(arguments.BATCH_ID.parse(batch_id), query).row_pages()
        return (dict(zip(query.headings, row, strict=True)) for page in pages for row in page)

    def read_window(
        self,
        scope: Viewer,
        batch_id: str,
        position: int = arguments.POSITION.default,
        offset: int = arguments.OFFSET.default,
        max_chars: int = arguments.MAX_CHARS.default,
        expected_revision: str | None = None,
        *,
        item_key: str | None = None,
        section: str | None = None,
    ) -> Window:
        """A stretch of one item's document. Pass on the revision to continue."""
        where = {"position": position, "item_key": item_key, "section": section}
        stretch = {"offset": offset, "max_chars": max_chars, "expected_revision": expected_revision}
        request = WindowRequest.parse(where | stretch)
        return self.session(scope).read(read_window, arguments.BATCH_ID.parse(batch_id), request)

    async def abatches(
        self,
        scope: Viewer,
        before: str | None = None,
        limit: int = arguments.PAGE_SIZE.default,
        *,
        status: str | None = None,
        title: str | None = None,
        thread_id: str | None = None,
    ) -> BatchPage:
        only = {"status": status, "title": title, "thread_id": thread_id}
        return await aperform(partial(self.batches, scope, before, limit, **only), user_of(scope))

    async def asummarize(self, scope: Viewer, batch_id: str) -> Summary:
        return await aperform(partial(self.summarize, scope, batch_id), user_of(scope))

    async def atabulate(
        self,
        scope: Viewer,
        batch_id: str,
        columns: Texts = (),
        where: Texts = (),
        group_by: Texts = (),
        sort: str = "",
        offset: int = arguments.OFFSET.default,
        limit: int = arguments.ROW_LIMIT.default,
        cell_chars: int = arguments.CELL_CHARS.default,
        baseline_batch_id: str = "",
    ) -> Table:
        asked = (columns, where, group_by, sort, offset, limit, cell_chars, baseline_batch_id)
        return await aperform(partial(self.tabulate, scope, batch_id, *asked), user_of(scope))

    async def arows(
        self,
        scope: Viewer,
        batch_id: str,
        columns: Texts = (),
        where: Texts = (),
        group_by: Texts = (),
        sort: str = "",
        baseline_batch_id: str = "",
    ) -> AsyncIterator[dict[str, Any]]:
        query = _query(columns, where, group_by, sort, baseline_batch_id)
        export = await in_steps(
            partial(self.session(scope).export, arguments.BATCH_ID.parse(batch_id), query)
        )
        pages = export.row_pages()
        while (page := await in_steps(partial(next, pages, None))) is not None:
            for row in page:
                yield dict(zip(query.headings, row, strict=True))

    async def aread_window(
        self,
        scope: Viewer,
        batch_id: str,
        position: int = arguments.POSITION.default,
        offset: int = arguments.OFFSET.default,
        max_chars: int = arguments.MAX_CHARS.default,
        expected_revision: str | None = None,
        *,
        item_key: str | None = None,
        section: str | None = None,
    ) -> Window:
        asked = (scope, batch_id, position, offset, max_chars, expected_revision)
        return await aperform(
            partial(self.read_window, *asked, item_key=item_key, section=section), user_of(scope)
        )


def _query(columns: Texts, where: Texts, group_by: Texts, sort: str, baseline: str) -> Query:
    given = {"columns": columns, "where": where, "group_by": group_by, "sort": sort}
    return Query.parse(given | {"baseline_batch_id": baseline})


def _is_a_location(database: object) -> bool:
    if isinstance(database, str):
        return "/" in database or "\\" in database or database.endswith((".db", ".sqlite3"))
    return isinstance(database, os.PathLike)
