"""Reading the long texts of a batch. Each is read once, for all that is wanted of it.

What was read is remembered by item and version, so a running batch reads only its new reports.
"""

import sys
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress, islice
from typing import Any

from django.db.models import QuerySet

from batch_reader.service.db.calls import TakesSteps, current_call, with_checkpoints
from batch_reader.service.db.connections import with_connection
from batch_reader.service.db.memory import Memory
from batch_reader.service.db.snapshot import Snapshot, snapshot_of
from batch_reader.service.db.visible import Visible
from batch_reader.service.errors import NotFound, StillReading
from batch_reader.service.fields.rows import HAS, VERSION, Rows
from batch_reader.service.query import built_in
from batch_reader.service.query.stored import BuiltIn, sources_of
from batch_reader.service.reports.fields import Report

MAX_BYTES = 192 * 2**20  # Of what was read. A field of 100,000 items takes 10 to 50 MB.
STEP_SECONDS = 1.0  # Of reading, after which a call queues again behind whoever waits.

_AT_ONCE = 1_000
_BYTES_AN_ITEM = 80


@dataclass(frozen=True)
class Reading:
    """A pure function of one text. Its values must be hashable."""

    key: Hashable  # The same for two that give the same values.
    read: Callable[[Report], Any]
    text: BuiltIn = built_in.REPORT


@dataclass
class _Results:
    key: Hashable
    by_version: dict[int, Any] = field(default_factory=dict)
    size: int = 0


results_in_memory = Memory[_Results](MAX_BYTES)


def read(
    rows: Rows, readings: Sequence[Reading], only: Sequence[int] | None = None
) -> list[list[Any]]:
    """For each reading, its value for each row or for `only` these. None without such a text."""
    snapshot, call = rows.snapshot, rows.snapshot.scan.call
    chosen = range(len(rows)) if only is None else only
    versions = list(map(rows.versions.__getitem__, chosen))
    results = [(reading, _results_of(snapshot, reading)) for reading in readings]
    for text in {reading.text for reading in readings}:
        having = list(compress(chosen, map(rows[HAS[text]].__getitem__, chosen)))
        backlog = _Backlog(rows, having, [pair for pair in results if pair[0].text is text])
        # Each time the call starts again it may read for longer, so that it overtakes a writer.
        tries = (snapshot.identity, *(reading.key for reading in readings))
        backlog.work(snapshot, call.held.get(tries, STEP_SECONDS))
        if backlog.unread and call.is_out_of_patience:
            raise backlog.still_reading()
        if backlog.unread:
            call.held[tries] = 2 * call.held.get(tries, STEP_SECONDS)
            raise TakesSteps(backlog.steps(snapshot.visible, snapshot.batch.id))
    return [list(map(found.by_version.get, with_checkpoints(versions))) for _, found in results]


def _results_of(snapshot: Snapshot, reading: Reading) -> _Results:
    """Only whoever holds a snapshot may see the batch, and so what was read of it."""
    key, held = (snapshot.identity, reading.text.name, reading.key), snapshot.scan.call.held
    if key not in held:
        held[key] = results_in_memory.get(key) or _Results(key)
        results_in_memory.put(key, held[key], held[key].size)
    return held[key]  # type: ignore[no-any-return]


class _Backlog:
    """The items whose text some of these readings have not seen."""

    def __init__(
        self, rows: Rows, having: Sequence[int], results: Sequence[tuple[Reading, _Results]]
    ) -> None:
        self._results, self._total = results, len(having)
        self._text = results[0][0].text
        versions, positions = rows.versions, rows.positions
        missing = {
            row
            for _, found in results
            for row in with_checkpoints(having)
            if versions[row] not in found.by_version
        }
        self.unread = deque(
            (positions[row], versions[row]) for row in with_checkpoints(sorted(missing))
        )

    def steps(self, visible: Visible, batch_id: str) -> Iterator[None]:
        def step() -> None:
            with snapshot_of(visible, batch_id) as snapshot:
                self.work(snapshot, STEP_SECONDS)

        call = current_call()
        while self.unread and not call.is_out_of_patience:
            call.on_progress(self._total - len(self.unread), self._total)
            try:
                with_connection(visible.database, step)
            except NotFound:
                return  # The call finds that out for itself.
            yield

    def still_reading(self) -> StillReading:
        is_remembered = all(results_in_memory.get(found.key) for _, found in self._results)
        return StillReading(
            self._total - len(self.unread), self._total, is_remembered=is_remembered
        )

    def work(self, snapshot: Snapshot, seconds: float) -> None:
        pause_at = time.monotonic() + seconds
        try:
            while self.unread:
                block = list(islice(self.unread, _AT_ONCE))
                # Another call may have read some of them meanwhile.
                positions = {position for position, version in block if not self._is_read(version)}
                done_to = self._read_block(snapshot, positions, pause_at)
                for position, _ in block:
                    if done_to is None or position <= done_to:
                        self.unread.popleft()
                if time.monotonic() > pause_at:
                    return
        finally:
            for _, found in self._results:
                results_in_memory.put(found.key, found, found.size)

    def _is_read(self, version: int) -> bool:
        return all(version in found.by_version for _, found in self._results)

    def _read_block(self, snapshot: Snapshot, positions: set[int], pause_at: float) -> int | None:
        """The last position that was read, if time ran out."""
        columns = (built_in.POSITION, VERSION, self._text, built_in.TRUNCATED, built_in.ITEM_KEY)
        stores = [partial(_store, reading, found, {}) for reading, found in self._results]
        checkpoint = snapshot.scan.call.checkpoint
        for chunk in snapshot.scan.chunks(_around(snapshot, positions), sources_of(columns)):
            values = (column.values(chunk) for column in columns)
            for position, version, text, is_truncated, key in zip(*values, strict=True):
                if text and position in positions:
                    is_cut = is_truncated and self._text is built_in.REPORT
                    report = Report(text, key=key, is_cut=is_cut)
                    for store in stores:
                        store(version, report)
                    checkpoint()  # One hostile report can take longer than a thousand usual ones.
                    if time.monotonic() > pause_at:
                        return int(position)
        return None


def _store(
    reading: Reading, found: _Results, seen: dict[Any, Any], version: int, report: Report
) -> None:
    """Equal values share one object, since most fields have few different ones."""
    if version not in found.by_version:
        value, known = reading.read(report), len(seen)
        found.by_version[version] = seen.setdefault(value, value)
        found.size += _BYTES_AN_ITEM + (sys.getsizeof(repr(value)) if len(seen) > known else 0)


def _around(snapshot: Snapshot, positions: set[int]) -> QuerySet[Any]:
    """A range is quicker than a list, where it holds few other items."""
    if positions and max(positions) - min(positions) < 1.5 * len(positions):
        return snapshot.items.filter(position__range=(min(positions), max(positions)))
    return snapshot.items_at(sorted(positions))
