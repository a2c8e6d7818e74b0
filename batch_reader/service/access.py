"""Scope, then read: the one way from a reader to the database."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from batch_reader.service import arguments
from batch_reader.service.batches import get_batch
from batch_reader.service.db.calls import perform
from batch_reader.service.db.connections import with_connection
from batch_reader.service.errors import unavailable
from batch_reader.service.queries.finder import Finder
from batch_reader.service.queries.query import Query
from batch_reader.service.reading import Reading, scanning
from batch_reader.service.scopes import Viewer, Visible, require_identity
from batches.router import host_alias

_T = TypeVar("_T")


class Access:
    def __init__(self, database: str | None) -> None:
        self._database = database
        self.closed = False

    def rows(self, viewer: Viewer, read: Callable[[Visible], _T]) -> _T:
        """`read` gets the viewer's rows and a connection. It must be safe to repeat."""
        require_identity(viewer)
        if self.closed:
            raise unavailable("the reader is closed")
        alias = self._database or host_alias()
        return perform(partial(with_connection, alias, partial(read, Visible(alias, viewer))))

    def batch(self, viewer: Viewer, batch_id: str, read: Callable[[Reading], _T]) -> _T:
        """`read` gets one of the viewer's batches, in a snapshot."""
        batch_id = arguments.BATCH_ID.parse(batch_id)

        def in_a_snapshot(visible: Visible) -> _T:
            with scanning(visible) as scan:
                return read(Reading(visible, scan, get_batch(visible, batch_id)))

        return self.rows(viewer, in_a_snapshot)

    def query(
        self, viewer: Viewer, batch_id: str, query: Query, read: Callable[[Finder], _T]
    ) -> _T:
        return self.batch(viewer, batch_id, lambda reading: read(Finder(reading, query)))
