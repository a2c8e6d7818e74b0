"""The public reader."""

import os
import warnings
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import ImproperlyConfigured

from batch_reader.service import arguments
from batch_reader.service.answers.asking import Asking
from batch_reader.service.answers.limits import ask_within_limits, ask_without_limits
from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.answers.respondent import Respondent
from batch_reader.service.catalog.batches import BatchFilter, BatchPage, list_batches
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.db.calls import aperform, blocking, in_steps, patient
from batch_reader.service.errors import NotFound, TableNote
from batch_reader.service.items.windows import Window, WindowRequest, read_window
from batch_reader.service.query.query import Query
from batch_reader.service.scopes import Viewer, user_of
from batch_reader.service.session import Session
from batch_reader.service.summary.request import SummaryRequest
from batch_reader.service.summary.summary import Summary, summarize
from batch_reader.service.table.exports import Export
from batch_reader.service.table.notes import NO_DOUBTS
from batch_reader.service.table.page import PageRequest, Table, cell, tabulate
from batch_reader.service.text.shortening import printable

Texts = Sequence[str] | str
Given = dict[str, Any]

_P = ParamSpec("_P")
_T = TypeVar("_T")


def _awaitable(method: Callable[_P, _T]) -> Callable[_P, Coroutine[Any, Any, _T]]:
    """The async twin of a method of `BatchReader` that makes one call."""

    @wraps(method)
    async def twin(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        scope: Any = args[1] if len(args) > 1 else kwargs.get("scope")
        return await aperform(partial(method, *args, **kwargs), user_of(scope))

    return twin


class BatchReader:
    """Reads stored batches. It never writes, and never runs, waits for or retries an item.

    A reader holds no connection between calls, so threads and tasks can share one. Each method has
    an async twin, which does not block the event loop and stops its work when it is cancelled.
    """

    def __init__(self, database: str | None = None, *, model: Any = None) -> None:
        """`database` is an alias in Django's `DATABASES`, and `model` a LangChain chat model."""
        if _is_a_location(database):
            raise ImproperlyConfigured(
                "BatchReader takes the alias of an entry in Django's DATABASES, not a path or a "
                "URL. Put that in BATCH_READER_DATABASE_URL before you import "
                "batch_reader.standalone, and call BatchReader()."
            )
        self._database = database
        self._model = model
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

    def summarize(
        self,
        scope: Viewer,
        batch_id: str,
        *,
        fields: Texts = (),
        baseline_batch_id: str = "",
        against: str = "",
    ) -> Summary:
        """Counts, causes, progress and findings, and with a baseline how far the two agree."""
        session = self.session(scope)

        def read(batch: str, baseline: str) -> Summary:
            given = {"fields": fields, "baseline_batch_id": baseline, "against": against}
            return session.read_batch(batch, summarize, SummaryRequest.parse(given))

        return _by_any_name(session, batch_id, baseline_batch_id, read)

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
        *,
        sample: int = 0,
    ) -> Table:
        """One page of the batch's table."""
        session, given = self.session(scope), _given(columns, where, group_by, sort, sample)
        request = PageRequest.parse(offset, limit, cell_chars)

        def read(batch: str, baseline: str) -> Table:
            query = Query.parse(given | {"baseline_batch_id": baseline})
            return session.read_batch(batch, tabulate, query, request)

        return _by_any_name(session, batch_id, baseline_batch_id, read)

    def rows(
        self,
        scope: Viewer,
        batch_id: str,
        columns: Texts = (),
        where: Texts = (),
        group_by: Texts = (),
        sort: str = "",
        baseline_batch_id: str = "",
        *,
        sample: int = 0,
        question: str | None = None,
        choices: Texts = (),
        fill: str = "",
        many: bool = False,
    ) -> Iterator[dict[str, Any]]:
        """All rows of the table, uncut, in flat memory. Its notes come as a `TableNote` warning."""
        given = _given(columns, where, group_by, sort, sample)
        if question is None and not (choices or fill or many):
            export = self._export(scope, batch_id, baseline_batch_id, given)
        else:
            put = PutQuestion.parse(question, choices, fill, many)
            asking = self._asking(scope, batch_id, baseline_batch_id, given, put, blocks=True)
            export = blocking(partial(ask_without_limits, asking))
        _warn_of_notes(export)
        return (_as_a_dict(export, row) for page in export.row_pages() for row in page)

    def ask(
        self,
        scope: Viewer,
        batch_id: str,
        question: str = "",
        choices: Texts = (),
        *,
        fill: str = "",
        many: bool = False,
        columns: Texts = (),
        where: Texts = (),
        group_by: Texts = (),
        sort: str = "",
        sample: int = 0,
        offset: int = arguments.OFFSET.default,
        limit: int = arguments.ROW_LIMIT.default,
        cell_chars: int = arguments.CELL_CHARS.default,
        baseline_batch_id: str = "",
    ) -> Table:
        """One page of the table, with the model's `answer` and `quote` for each selected report."""
        given, request = (
            _given(columns, where, group_by, sort, sample),
            PageRequest.parse(offset, limit, cell_chars),
        )
        put = PutQuestion.parse(question, choices, fill, many)
        asking = self._asking(scope, batch_id, baseline_batch_id, given, put, blocks=True)
        return blocking(partial(_page_of_answers, asking, request))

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
        """A part of one item's document. Pass on the revision to continue."""
        where = {"position": position, "item_key": item_key, "section": section}
        part = {"offset": offset, "max_chars": max_chars, "expected_revision": expected_revision}
        session, request = self.session(scope), WindowRequest.parse(where | part)
        return _by_any_name(
            session, batch_id, "", lambda it, _: session.read(read_window, it, request)
        )

    abatches = _awaitable(batches)
    asummarize = _awaitable(summarize)
    atabulate = _awaitable(tabulate)
    aread_window = _awaitable(read_window)

    async def aask(
        self,
        scope: Viewer,
        batch_id: str,
        question: str = "",
        choices: Texts = (),
        *,
        fill: str = "",
        many: bool = False,
        columns: Texts = (),
        where: Texts = (),
        group_by: Texts = (),
        sort: str = "",
        sample: int = 0,
        offset: int = arguments.OFFSET.default,
        limit: int = arguments.ROW_LIMIT.default,
        cell_chars: int = arguments.CELL_CHARS.default,
        baseline_batch_id: str = "",
    ) -> Table:
        given, request = (
            _given(columns, where, group_by, sort, sample),
            PageRequest.parse(offset, limit, cell_chars),
        )
        put = PutQuestion.parse(question, choices, fill, many)
        asked = (scope, batch_id, baseline_batch_id, given, put)
        return await _page_of_answers(await in_steps(partial(self._asking, *asked)), request)

    async def arows(
        self,
        scope: Viewer,
        batch_id: str,
        columns: Texts = (),
        where: Texts = (),
        group_by: Texts = (),
        sort: str = "",
        baseline_batch_id: str = "",
        *,
        sample: int = 0,
        question: str | None = None,
        choices: Texts = (),
        fill: str = "",
        many: bool = False,
    ) -> AsyncIterator[dict[str, Any]]:
        given = _given(columns, where, group_by, sort, sample)
        named = (scope, batch_id, baseline_batch_id, given)
        if question is None and not (choices or fill or many):
            export = await in_steps(partial(self._export, *named))
        else:
            put = PutQuestion.parse(question, choices, fill, many)
            export = await ask_without_limits(await in_steps(partial(self._asking, *named, put)))
        _warn_of_notes(export)
        pages = export.row_pages()
        while (page := await in_steps(partial(next, pages, None))) is not None:
            for row in page:
                yield _as_a_dict(export, row)

    def _asking(
        self,
        scope: Viewer,
        batch_id: str,
        baseline_id: str,
        given: Given,
        put: PutQuestion,
        *,
        blocks: bool = False,
    ) -> Asking:
        if self._model is None:
            raise ImproperlyConfigured("A question needs a chat model: BatchReader(model=…).")
        session = self.session(scope)
        batch = session.read(find_batch, arguments.BATCH_ID.parse(batch_id)).id
        if baseline := arguments.BASELINE.parse(baseline_id):
            baseline = session.read(find_batch, baseline).id
        respondent = Respondent(self._model, blocks)
        return session.asking(batch, put, given | {"baseline_batch_id": baseline}, respondent)

    def _export(self, scope: Viewer, batch_id: str, baseline_id: str, given: Given) -> Export:
        session = self.session(scope)

        def export(batch: str, baseline: str) -> Export:
            return session.export(batch, Query.parse(given | {"baseline_batch_id": baseline}))

        with patient():
            return _by_any_name(session, batch_id, baseline_id, export)


def _given(columns: Texts, where: Texts, group_by: Texts, sort: str, sample: int) -> Given:
    return {
        "columns": columns,
        "where": where,
        "group_by": group_by,
        "sort": sort,
        "sample": sample,
    }


def _by_any_name(session: Session, batch: str, baseline: str, read: Callable[[str, str], _T]) -> _T:
    """`read` gets the ids of both. Names are looked up only once they have failed as ids."""
    given = arguments.BATCH_ID.parse(batch), arguments.BASELINE.parse(baseline) or ""
    try:
        return read(*given)
    except NotFound:
        found = tuple(name and session.read(find_batch, name).id for name in given)
        if found == given:
            raise
    return read(*found)


async def _page_of_answers(asking: Asking, request: PageRequest) -> Table:
    export = await ask_within_limits(asking, request, offset=request.offset, is_a_tool=False)
    return await in_steps(partial(export.page, request))


def _as_a_dict(export: Export, row: Sequence[Any]) -> dict[str, Any]:
    return dict(zip(export.query.headings, map(cell, row), strict=True))


def _warn_of_notes(export: Export) -> None:
    if sentences := [text for name, text in export.notes.sentences() if name not in NO_DOUBTS]:
        warnings.warn(printable(" ".join(sentences)), TableNote, stacklevel=3)


def _is_a_location(database: object) -> bool:
    if isinstance(database, str):
        return "/" in database or "\\" in database or database.endswith((".db", ".sqlite3"))
    return isinstance(database, os.PathLike)
