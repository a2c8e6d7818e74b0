"""One viewer's reads. Every way in passes here: scope, then a connection, then the read.

A read is a plain function of the packages below. Its first parameter is `Visible`, the rows that
the viewer may see, or a `Snapshot` of one of their batches. It runs again if its connection
turns out to be dead.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from batch_reader.service import arguments
from batch_reader.service.answers.asking import Asking
from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.answers.respondent import Respondent
from batch_reader.service.answers.sending import Sender
from batch_reader.service.db.calls import perform
from batch_reader.service.db.connections import with_connection
from batch_reader.service.db.snapshot import Snapshot, snapshot_of
from batch_reader.service.db.visible import Visible
from batch_reader.service.errors import unavailable
from batch_reader.service.query.query import Query
from batch_reader.service.scopes import Viewer, require_identity, user_of
from batch_reader.service.table.checks import require_no_column_among
from batch_reader.service.table.exports import Export
from batches.router import host_alias

_P = ParamSpec("_P")
_T = TypeVar("_T")


@dataclass(frozen=True)
class Session:
    viewer: Viewer
    database: str | None = None  # An alias in Django's `DATABASES`.
    is_closed: Callable[[], bool] = lambda: False

    def read(
        self, read: Callable[Concatenate[Visible, _P], _T], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> _T:
        require_identity(self.viewer)
        if self.is_closed():
            raise unavailable("the reader is closed")
        alias = self.database or host_alias()
        work = partial(read, Visible(alias, self.viewer), *args, **kwargs)
        return perform(partial(with_connection, alias, work), user_of(self.viewer))

    def read_batch(
        self,
        batch_id: str,
        read: Callable[Concatenate[Snapshot, _P], _T],
        /,
        *args: _P.args,
        **kwargs: _P.kwargs,
    ) -> _T:
        def in_a_snapshot(visible: Visible) -> _T:
            with snapshot_of(visible, batch_id) as snapshot:
                return read(snapshot, *args, **kwargs)

        return self.read(in_a_snapshot)

    def ignored(
        self, given: Mapping[str, Any], known: Collection[str], batch_id: str | None = None
    ) -> list[str]:
        """The extra arguments that can be ignored. One that may be meant to narrow is refused."""
        harmless = arguments.ignored(given, known)
        if batch_id and (extras := arguments.given_in_vain(given, known)):
            self.read_batch(batch_id, require_no_column_among, extras)
        return harmless

    def asking(
        self, batch_id: str, question: PutQuestion, given: Mapping[str, Any], respondent: Respondent
    ) -> Asking:
        """A question for each report that the table's arguments select. Nothing is read yet."""
        query, read_batch = Query.parse(given, asks=True), partial(self.read_batch, batch_id)
        return Asking(read_batch, query, question, Sender(respondent, user_of(self.viewer)))

    def export(self, batch_id: str, query: Query) -> Export:
        """All that the query matches, in as many reads as that takes."""
        return Export.of(partial(self.read_batch, batch_id), query)
