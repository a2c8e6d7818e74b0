"""Fetching many rows in flat memory, within a deadline and a turn."""

import operator
from collections.abc import Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import QuerySet

from batch_reader.service.db.calls import current_call
from batch_reader.service.db.connections import one_snapshot, without_the_connection
from batches.expressions import ByteLength, allow_undecoded

# After so much text, a listing or a search hands out its cursor. Text that is fetched counts by its
# characters, and text that only SQL reads by its bytes.
MAX_SCAN_BYTES = 256_000_000

# A call that reads more than this is no longer light, and needs a turn.
LIGHT_ROWS = 1_000
LIGHT_BYTES = 4_000_000  # More than a page of an export, which must not fail for want of a turn.

MAX_FETCH_ROWS = 250  # More would live long enough to keep the garbage collector busy.
MAX_FETCH_REPORTS = 32  # A report's size is known only once it is fetched.
_FIRST_FETCH_ROWS = 64  # Fetches start small, since a page may need no more.
_FIRST_FETCH_TEXTS = 8
_FETCH_BYTES = 1_000_000


@dataclass(frozen=True, eq=False)
class Source:
    """Something that SQL selects, as the driver gives it: JSON is still text."""

    expression: Any
    texts: tuple[str, ...] = ()  # The long texts that it reads. They count toward the bound.
    is_a_whole_text: bool = False


POSITION = Source("position")
SIZE = object()  # In a chunk, the bytes of text that each row stands for.


class Chunk:
    """Consecutive rows, held by column so that a column is worked out in one `map`."""

    def __init__(self, columns: dict[Hashable, Sequence[Any]]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.positions)

    def __contains__(self, key: Hashable) -> bool:
        return key in self.columns

    @property
    def positions(self) -> Sequence[int]:
        return self.columns[POSITION]

    def add_sizes(self, sizes: Sequence[int]) -> None:
        earlier = self.columns.get(SIZE)
        self.columns[SIZE] = list(map(operator.add, earlier, sizes)) if earlier else sizes


class Scan:
    """All the statements of one read. They see one snapshot for as long as one turn lasts."""

    def __init__(self, database: str) -> None:
        self.call = current_call()
        self.turns_taken = 0  # After its first.
        self._database = database
        self._rows = self._bytes = 0
        self._open = ExitStack()

    def __enter__(self) -> Self:
        self._open.enter_context(one_snapshot(self._database))
        return self

    def __exit__(self, *error: Any) -> None:
        self._open.__exit__(*error)  # No cursor may outlive the loan of its connection.

    def next_turn(self) -> None:
        """Closes its cursors, queues behind whoever waits, and takes a new snapshot."""
        self._open.close()
        with without_the_connection():
            self.call.wait(self.call.queue(is_a_scan=True))
        self._open.enter_context(one_snapshot(self._database))
        self.turns_taken += 1

    def wait_if_overdue(self) -> None:
        if self.call.is_overdue:
            self.next_turn()

    def wait_for_a_scans_turn(self) -> None:
        self.call.become_a_scan()
        self.wait_if_overdue()

    @property
    def is_spent(self) -> bool:
        """Whether a read that has a cursor should answer now."""
        return self._bytes >= MAX_SCAN_BYTES or self.call.should_wrap_up

    def chunks(self, items: QuerySet[Any], sources: Iterable[Source]) -> Iterator[Chunk]:
        return self._open.enter_context(closing(self._fetch(items, sources)))

    def _fetch(
        self, items: QuerySet[Any], sources: Iterable[Source]
    ) -> Generator[Chunk, None, None]:
        wanted = list(dict.fromkeys((POSITION, *sources)))
        selected: dict[Hashable, Any] = {source: source.expression for source in wanted}
        texts = sorted({text for source in wanted for text in source.texts})
        # A text that is fetched is measured here, since SQLite would read it a second time.
        fetched = [source for source in wanted if source.is_a_whole_text]
        if unfetched := [text for text in texts if (text,) not in (it.texts for it in fetched)]:
            selected[SIZE] = reduce(operator.add, map(ByteLength, unfetched))
        compiler = items.values_list(*selected.values()).query.get_compiler(items.db)
        try:
            sql, params = compiler.as_sql()
        except EmptyResultSet:
            return
        most = MAX_FETCH_REPORTS if "result" in texts else MAX_FETCH_ROWS
        count = min(most, _FIRST_FETCH_TEXTS if texts else _FIRST_FETCH_ROWS)
        with connections[items.db].chunked_cursor() as cursor:
            allow_undecoded(cursor)
            cursor.execute(sql, params)
            while rows := cursor.fetchmany(count):
                chunk = Chunk(dict(zip(selected, zip(*rows, strict=True), strict=True)))
                for source in fetched:
                    chunk.add_sizes([len(text) if text else 0 for text in chunk.columns[source]])
                size = sum(chunk.columns.get(SIZE, ()))
                self._spend(len(rows), size)
                yield chunk
                if len(rows) < count:
                    break
                count = max(1, min(most, 4 * count, _FETCH_BYTES * count // (size or 1)))

    def _spend(self, rows: int, size: int) -> None:
        self._rows += rows
        self._bytes += size
        self.call.checkpoint_after_a_fetch()
        if self._rows > LIGHT_ROWS or self._bytes > LIGHT_BYTES:
            self.call.become_a_scan()
