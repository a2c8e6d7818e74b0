"""The loop that reads a batch's long texts. Each is read once, for all that a plan wants of it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import QuerySet

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.memory import Memory
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.errors import StillReading
from batch_reader.service.query import built_in
from batch_reader.service.query.operators import Search
from batch_reader.service.query.plan import (
    FieldReading,
    LongValuesReading,
    Plan,
    Reading,
    TextReading,
)
from batch_reader.service.query.stored import BuiltIn
from batch_reader.service.reading.store import HAS, Results, Store
from batch_reader.service.reading.texts import texts_at
from batch_reader.service.reading.workers import LEAST_REPORTS, Workers
from batch_reader.service.reports.scanner import Report

MAX_BYTES = 192 * 2**20  # Of what was read. A field of 100,000 items takes 10 to 50 MB.
STEP_SECONDS = 1.0  # Of reading, after which a call queues again behind whoever waits.

_CHUNK_ITEMS = 1_000
_LIGHT_ITEMS = 20_000  # Counting the cells of more needs a scan's turn, even if all are remembered.
_CHECK_SECONDS = 0.0002

results_in_memory = Memory[Results](MAX_BYTES)


@dataclass
class Wanted:
    """A plan, and the items that it is for."""

    snapshot: Snapshot
    plan: Plan
    only: QuerySet[Any] | None = None  # Some of the items, in place of all.
    rows_to_keep: Callable[[Store], Sequence[int]] | None = None  # Such as a sample.
    rows_to_search: Callable[[Store], Sequence[int]] | None = None  # Those that may still match.
    # Held here, so that the call loses nothing when the process's memory is full.
    results: dict[Reading, Results] = field(default_factory=dict)


class _Chunk(NamedTuple):
    """Some items whose report, or whose error, is still to be read."""

    wanted: Wanted
    text: BuiltIn
    positions: Sequence[int]


class _Step(NamedTuple):
    """One reading, as it is applied to each text."""

    read: Callable[[Report], Any]
    results: Results
    of_its_field: Results | None  # For one that reads only a field's long values.
    seen: dict[Any, Any]  # Its different results, of which most fields have few.


def read(*batches: Wanted) -> list[Store]:
    """A store for each batch. All of them are of one snapshot, which is still open on return."""
    scan, step_seconds = batches[0].snapshot.scan, STEP_SECONDS
    if batches[0].only is None and batches[0].snapshot.batch.total_items > _LIGHT_ITEMS:
        scan.wait_for_a_scans_turn()
    may_share = scan.call.may_start_processes
    while True:
        turn = scan.turns_taken
        stores = [_store_of(wanted) for wanted in batches]
        chunks = [chunk for pair in zip(batches, stores, strict=True) for chunk in _unread(*pair)]
        total = sum(sum(store[HAS[built_in.REPORT]]) for store in stores)
        left = sum(len(chunk.positions) for chunk in chunks)
        total, pause_at = max(total, left), time.monotonic() + step_seconds
        with Workers(are_wanted=may_share and left >= LEAST_REPORTS) as workers:
            for wanted, text, positions in chunks:
                while positions:
                    done = _hand_over(workers, wanted, text, positions)
                    done = done or _read_until(pause_at, wanted, text, positions)
                    positions, left = positions[done:], left - done
                    if left and (time.monotonic() > pause_at or scan.call.is_overdue):
                        _next_turn(batches, total - left, total)
                        pause_at = time.monotonic() + STEP_SECONDS
        if scan.turns_taken == turn and not workers.were_used:
            for wanted, store in zip(batches, stores, strict=True):
                _note_as_read(wanted, store)
            return stores
        # Items may have changed between two turns. The next round reads those, and may take
        # longer over it, so that it overtakes a writer.
        step_seconds *= 2
        may_share = False  # It also reads whatever the workers left.


def _note_as_read(wanted: Wanted, store: Store) -> None:
    """The next call then need not look at each item, unless a search has left some out."""
    for reading, results in store.results.items():
        if not (wanted.rows_to_search and _is_a_search(reading)):
            results.whole_store = store.identity


def _next_turn(batches: Sequence[Wanted], done: int, total: int) -> None:
    scan = batches[0].snapshot.scan
    if scan.call.has_taken_too_long:
        raise StillReading(done, total, is_remembered=_are_kept(batches))
    scan.call.on_progress(done, total)
    scan.next_turn()


def _store_of(wanted: Wanted) -> Store:
    snapshot = wanted.snapshot
    store = Store(snapshot, wanted.plan.stored, wanted.only)
    for reading in wanted.plan.readings:
        # Only whoever holds a snapshot may see the batch, and so what was read of it.
        key = snapshot.identity, reading
        if reading not in wanted.results:
            wanted.results[reading] = results_in_memory.get(key) or Results(key)
    _remember(wanted)
    store.results = wanted.results
    return store.subset(wanted.rows_to_keep(store)) if wanted.rows_to_keep else store


def _unread(wanted: Wanted, store: Store) -> Iterator[_Chunk]:
    to_search: Sequence[int] = range(len(store))
    if wanted.rows_to_search and any(map(_is_a_search, wanted.results)):
        to_search = wanted.rows_to_search(store)
    unfinished = [
        key for key, results in wanted.results.items() if results.whole_store != store.identity
    ]
    for text in built_in.TEXTS:
        unread: set[int] = set()
        for reading in (reading for reading in unfinished if reading.text is text):
            rows = to_search if _is_a_search(reading) else range(len(store))
            unread.update(_unread_rows(store, reading, rows))
        positions = [store.positions[row] for row in with_checkpoints(sorted(unread))]
        for start in range(0, len(positions), _CHUNK_ITEMS):
            yield _Chunk(wanted, text, positions[start : start + _CHUNK_ITEMS])


def _is_a_search(reading: Reading) -> bool:
    if isinstance(reading, TextReading | LongValuesReading):
        return isinstance(reading.function, Search)
    return False


def _unread_rows(store: Store, reading: Reading, rows: Iterable[int]) -> list[int]:
    has_text, versions = store[HAS[reading.text]], store.versions
    known = store.results[reading].by_version
    rows = with_checkpoints(rows)
    if isinstance(reading, LongValuesReading):
        of_its_field = store.results[reading.field]
        if not of_its_field.has_long_values:  # What the field lacks is fetched for its sake.
            return []
        rows = (row for row in rows if of_its_field.may_have_a_long_value(versions[row]))
    return [row for row in rows if has_text[row] and versions[row] not in known]


def _hand_over(workers: Workers, wanted: Wanted, text: BuiltIn, positions: Sequence[int]) -> int:
    """Returns how many of these items other processes took, which may be none."""
    if text is not built_in.REPORT or not workers.have_room:
        return 0
    fields = {key: it for key, it in wanted.results.items() if isinstance(key, FieldReading)}
    last = workers.take(texts_at(wanted.snapshot, text, positions), fields) if fields else None
    return 0 if last is None else positions.index(last) + 1


def _read_until(pause_at: float, wanted: Wanted, text: BuiltIn, positions: Sequence[int]) -> int:
    """Returns how many of these items it got through, which is at least one."""
    call = wanted.snapshot.scan.call
    steps = [_step_of(wanted, reading) for reading in wanted.results if reading.text is text]
    check_at = 0.0
    try:
        for stored in texts_at(wanted.snapshot, text, positions):
            _read_one(stored.as_a_report(), stored.version, steps)
            # By the clock, since one hostile report can take as long as a thousand others.
            if (now := time.monotonic()) > check_at:
                call.checkpoint()
                if now > pause_at or call.is_overdue:
                    return positions.index(stored.position) + 1
                check_at = now + _CHECK_SECONDS
        return len(positions)
    finally:
        _remember(wanted)


def _step_of(wanted: Wanted, reading: Reading) -> _Step:
    of_its_field = wanted.results[reading.field] if isinstance(reading, LongValuesReading) else None
    return _Step(reading.read, wanted.results[reading], of_its_field, {})


def _read_one(report: Report, version: int, steps: Sequence[_Step]) -> None:
    for read_it, results, of_its_field, seen in steps:
        if of_its_field and not of_its_field.may_have_a_long_value(version):
            continue
        if version not in results.by_version:  # Another call may have read it meanwhile.
            results.add(version, read_it(report), seen)


def _remember(wanted: Wanted) -> None:
    for results in wanted.results.values():
        results_in_memory.put(results.key, results, results.size)


def _are_kept(batches: Sequence[Wanted]) -> bool:
    every = (results for wanted in batches for results in wanted.results.values())
    return all(results_in_memory.get(results.key) for results in every)
