"""The one scan: many rows in flat memory, within a bound, a deadline and a turn."""

import math
import operator
import time
from bisect import bisect_left
from collections.abc import Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, compress
from typing import Any, Self

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import QuerySet

from batch_reader.service.db.calls import current_call
from batches.expressions import ByteLength

# In one call: 5,000 reports of 10,000 characters and a baseline's, in any script. Text that is
# fetched counts by its characters, and text that only SQL reads by its bytes.
MAX_SCAN_BYTES = 256_000_000

# A call that reads more than this is no longer light, and needs a turn.
LIGHT_ROWS = 1_000
LIGHT_BYTES = 4_000_000  # More than a page of an export, which must not fail for want of a turn.

MAX_FETCH_ROWS = 250  # More would live long enough to keep the garbage collector busy.
MAX_FETCH_REPORTS = 32  # A report's size is known only once it is fetched.
_FIRST_FETCH_ROWS = 64  # Fetches start small, since a page may need no more.
_FIRST_FETCH_TEXTS = 8
_FETCH_BYTES = 1_000_000
_PART_BYTES = 500_000  # Of text, between two looks at the clock.


@dataclass(frozen=True, eq=False)
class Source:
    """Something that SQL selects, as the driver gives it: JSON is still text."""

    expression: Any
    texts: tuple[str, ...] = ()  # The long texts that it reads. They count toward the bound.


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

    def part(self, start: int, end: int) -> "Chunk":
        if start == 0 and end >= len(self):
            return self
        return Chunk({key: values[start:end] for key, values in self.columns.items()})

    def keep(self, mask: Sequence[object]) -> "Chunk":
        if all(mask):
            return self
        return Chunk({key: list(compress(values, mask)) for key, values in self.columns.items()})


class Scan:
    """All the statements of one read. Use it inside a snapshot."""

    def __init__(self) -> None:
        self.call = current_call()
        self.stopped_at: int | None = None  # The last position read, if the bound ended it.
        self.ran_late = False
        self.pause_at = math.inf  # When a bounded scan stops, for a caller that goes on by itself.
        self._rows = self._bytes = self._bytes_before = 0
        self._done_to: int | None = None
        self._open = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()  # No cursor may outlive the loan of its connection.

    def whole(
        self, items: QuerySet[Any], sources: Iterable[Source], most_rows: int = MAX_FETCH_ROWS
    ) -> Iterator[Chunk]:
        return self._open.enter_context(closing(self._fetch(items, sources, most_rows)))

    def start_over(self) -> None:
        """What was read so far no longer counts toward the bound."""
        self._bytes_before = self._bytes
        self.stopped_at = self._done_to = None

    def bounded(
        self, items: QuerySet[Any], sources: Iterable[Source], most_rows: int = MAX_FETCH_ROWS
    ) -> Iterator[Chunk]:
        """It ends at the bound, with `stopped_at` set if there was more. It may be nested."""
        for chunk in self.whole(items, sources, most_rows):
            sizes, start = chunk.columns.get(SIZE, ()), 0
            while start < len(chunk):
                used = self._bytes - self._bytes_before - sum(sizes[start:])
                room = MAX_SCAN_BYTES - used
                if self._done_to is not None and (room <= 0 or self._is_late()):
                    self.stopped_at = self._done_to
                    return
                fitting = bisect_left(list(accumulate(sizes[start:])), min(room, _PART_BYTES)) + 1
                part = chunk.part(start, start + fitting) if sizes else chunk
                yield part
                if self.stopped_at is not None:
                    return
                self._done_to, start = part.positions[-1], start + len(part)

    def _is_late(self) -> bool:
        self.ran_late |= self.call.should_wrap_up or time.monotonic() > self.pause_at
        return self.ran_late

    def _fetch(
        self, items: QuerySet[Any], sources: Iterable[Source], most: int
    ) -> Generator[Chunk, None, None]:
        wanted = list(dict.fromkeys((POSITION, *sources)))
        selected: dict[Hashable, Any] = {source: source.expression for source in wanted}
        texts = sorted({text for source in wanted for text in source.texts})
        # A text that is fetched is measured here, since SQLite would read it a second time.
        fetched = [source for source in wanted if source.texts == (source.expression,)]
        if unfetched := [text for text in texts if (text,) not in (it.texts for it in fetched)]:
            selected[SIZE] = reduce(operator.add, map(ByteLength, unfetched))
        compiler = items.values_list(*selected.values()).query.get_compiler(items.db)
        try:
            sql, params = compiler.as_sql()
        except EmptyResultSet:
            return
        most = min(most, MAX_FETCH_REPORTS) if "result" in texts else most
        count = min(most, _FIRST_FETCH_TEXTS if texts else _FIRST_FETCH_ROWS)
        with connections[items.db].chunked_cursor() as cursor:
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
        self.call.checkpoint()
        if self._rows > LIGHT_ROWS or self._bytes > LIGHT_BYTES:
            self.call.become_a_scan()
