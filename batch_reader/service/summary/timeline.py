"""Successes and failures over time."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query.built_in import COMPLETED_AT, STATUS
from batch_reader.service.query.stored import sources_of
from batches.statuses import ItemStatus

MAX_PERIODS = 60

_ROUND_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1_440)
_SHOWN = (ItemStatus.SUCCEEDED, ItemStatus.FAILED)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    succeeded: int
    failed: int


def timeline(snapshot: Snapshot) -> list[Period]:
    return snapshot.remembered(
        "timeline", lambda: _periods(snapshot), lambda _: snapshot.unfinished
    )


def _periods(snapshot: Snapshot) -> list[Period]:
    by_minute = Counter[tuple[int, str]]()
    items = snapshot.items.filter(status__in=_SHOWN)
    for chunk in snapshot.scan.chunks(items, sources_of([STATUS, COMPLETED_AT])):
        endings = zip(COMPLETED_AT.values(chunk), STATUS.values(chunk), strict=True)
        by_minute.update((int(at.timestamp()) // 60, status) for at, status in endings if at)
    now = int(datetime.now(UTC).timestamp()) // 60
    minutes = [minute for minute, _ in by_minute if 0 <= minute <= now + _ROUND_MINUTES[-1]]
    if not minutes:
        return []
    least = (max(minutes) - min(minutes)) // MAX_PERIODS + 1
    step = next((each for each in _ROUND_MINUTES if each >= least), least)
    counts = Counter[tuple[int, str]]()
    for (minute, status), count in by_minute.items():
        counts[minute // step, status] += count
    starts = range(min(minutes) // step, max(minutes) // step + 1)
    return [
        Period(_moment(n * step), _moment((n + 1) * step), *(counts[n, each] for each in _SHOWN))
        for n in starts
    ]


def _moment(minute: int) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(minutes=minute)
