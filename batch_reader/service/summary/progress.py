"""How far a batch has come, and whether it is still moving."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.db.models import Count, Max, Q

from batch_reader.service.catalog.batches import get_batches
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.scan import Scan
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.db.visible import Visible
from batch_reader.service.query.built_in import COMPLETED_AT, STARTED_AT
from batch_reader.service.query.stored import sources_of
from batch_reader.service.summary.pace import time_at_work
from batches.statuses import ACTIVE_ITEM, ENDED_ITEM, BatchStatus, ItemStatus

STALLED_AFTER = timedelta(minutes=30)  # A running item's heartbeat comes far more often.

_HOUR = timedelta(hours=1)


@dataclass(frozen=True, kw_only=True)
class Progress:
    as_of: datetime
    last_activity_at: datetime
    finished_last_hour: int
    stalled: bool
    estimated_finish: datetime | None


@dataclass(frozen=True)
class Standing:
    """A batch as a list shows it."""

    batch: BatchInfo
    counts: dict[str, int]
    progress: Progress | None

    @property
    def last_activity_at(self) -> datetime:
        return self.progress.last_activity_at if self.progress else self.batch.row_updated_at


def by_status(counts: Counter[str]) -> dict[str, int]:
    """Every status that we know, and any other that is stored."""
    return dict.fromkeys(map(str, ItemStatus), 0) | counts


def progress_of(snapshot: Snapshot, counts: dict[str, int]) -> Progress | None:
    batch = snapshot.batch
    if batch.is_finished:
        return None
    now = datetime.now(UTC).replace(microsecond=0)
    recently = Q(status__in=ENDED_ITEM, completed_at__gte=now - _HOUR)
    items = snapshot.items.aggregate(last=Max("updated_at"), ended=Count("pk", filter=recently))
    last = max(batch.row_updated_at, items["last"] or batch.row_updated_at)
    paused = batch.status == BatchStatus.PAUSED
    stalled = not paused and now - last > STALLED_AFTER
    finish = None
    if items["ended"] and not (stalled or paused):
        left = sum(counts[status] for status in ACTIVE_ITEM)
        finish = _estimate(snapshot, recently, left, now)
    return Progress(
        as_of=now,
        last_activity_at=last,
        finished_last_hour=items["ended"],
        stalled=stalled,
        estimated_finish=finish,
    )


def _estimate(snapshot: Snapshot, recently: Q, left: int, now: datetime) -> datetime | None:
    endings, durations = list[float](), list[float]()
    items = snapshot.counted_items.filter(recently)
    for chunk in snapshot.scan.chunks(items, sources_of([STARTED_AT, COMPLETED_AT])):
        runs = list(zip(STARTED_AT.values(chunk), COMPLETED_AT.values(chunk), strict=True))
        endings += [end.timestamp() for _, end in runs if end]
        durations += [(end - start).total_seconds() for start, end in runs if start and end]
    if not endings:
        return None
    since = min(max(now - _HOUR, snapshot.batch.row_created_at), now)
    worked = time_at_work(endings, durations, since.timestamp(), now.timestamp())
    return now + timedelta(seconds=int(worked * left / len(endings)))


def standings_of(visible: Visible, listed: Sequence[BatchInfo]) -> list[Standing]:
    with Scan(visible.database) as scan:
        current = {it.id: it for it in get_batches(visible, [batch.id for batch in listed])}
        snapshots = (Snapshot(visible, scan, current[it.id]) for it in listed if it.id in current)
        return list(map(_standing, snapshots))


def _standing(snapshot: Snapshot) -> Standing:
    def count() -> dict[str, int]:
        snapshot.scan_if_large()
        rows = snapshot.counted_items.values_list("status").annotate(count=Count("*"))
        return by_status(Counter(dict(rows)))

    counts = snapshot.remembered("counts", count, lambda it: any(map(it.get, ACTIVE_ITEM)))
    return Standing(snapshot.batch, counts, progress_of(snapshot, counts))
