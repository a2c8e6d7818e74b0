"""The summary: how a batch ran, from one scan that fetches no report, and what it found."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import compress

from django.db.models import Case, Q, When

from batch_reader.service.causes import problems
from batch_reader.service.causes.largest import Causes
from batch_reader.service.causes.ledger import Ledger
from batch_reader.service.causes.membership import membership_of
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.scan import Chunk, Source
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.query.stored import sources_of
from batch_reader.service.reading.sample import EMPTY_ANSWER
from batch_reader.service.summary.findings import Findings, findings_of
from batch_reader.service.summary.progress import Progress, by_status, progress_of
from batches.statuses import ACTIVE_ITEM, ItemStatus
from batches.verdicts import Outcome

_SUCCEEDED = ItemStatus.SUCCEEDED.value
_IS_EMPTY = Source(Case(When(Q(result=None) | Q(result__in=("", EMPTY_ANSWER)), then=1), default=0))
_COUNTED = (built_in.ATTEMPT, built_in.TRUNCATED, built_in.STOP_REASON, *built_in.TOKENS)


@dataclass(frozen=True, kw_only=True)
class Summary(Findings, Causes):
    batch_id: str
    title: str
    batch_status: str
    total_items: int
    gaps: str | None = None
    counts: dict[str, int]
    acceptance: dict[str, int]
    acceptance_of_succeeded: dict[str, int]
    retried: int
    truncated: int
    stop_reasons: dict[str, int]
    empty_reports: int
    token_usage: dict[str, int]  # Of each item's last attempt, which is all that the host keeps.
    progress: Progress | None = None
    batch: BatchInfo = field(repr=False)


class _Counts:
    def __init__(self) -> None:
        self.endings = Counter[tuple[str, str]]()  # By status and acceptance.
        self.stop_reasons = Counter[str]()
        self.tokens = {column.name: 0 for column in built_in.TOKENS}
        self.retried = self.truncated = self.empty = 0

    def add(self, chunk: Chunk) -> None:
        statuses = built_in.STATUS.values(chunk)
        self.endings.update(zip(statuses, built_in.ACCEPTANCE.values(chunk), strict=True))
        self.stop_reasons.update(filter(None, built_in.STOP_REASON.values(chunk)))
        for column in built_in.TOKENS:
            self.tokens[column.name] += sum(filter(None, column.values(chunk)))
        self.retried += sum(attempt > 1 for attempt in built_in.ATTEMPT.values(chunk))
        self.truncated += sum(built_in.TRUNCATED.values(chunk))
        succeeded = [status == _SUCCEEDED for status in statuses]
        self.empty += sum(compress(chunk.columns[_IS_EMPTY], succeeded))


def summarize(snapshot: Snapshot) -> Summary:
    found = findings_of(snapshot)  # First, since it may take several turns.
    return replace(summarize_the_run(snapshot), **vars(found))


def summarize_the_run(snapshot: Snapshot) -> Summary:
    """Without the findings."""

    def may_shift(summary: Summary) -> bool:
        is_running = any(summary.counts[status] for status in ACTIVE_ITEM)
        return is_running or summary.ungrouped_items > 0

    return snapshot.remembered("summary", lambda: _summarize(snapshot), may_shift)


def _summarize(snapshot: Snapshot) -> Summary:
    snapshot.scan_if_large()
    counted, ledger, batch = _Counts(), Ledger(snapshot, may_stop_early=True), snapshot.batch
    sources = [*problems.SOURCES, *sources_of(_COUNTED), _IS_EMPTY]
    for chunk in snapshot.scan.chunks(snapshot.items, sources):
        counted.add(chunk)
        ledger.add(chunk)
    statuses = Counter[str]()
    acceptance = dict.fromkeys(map(str, Outcome), 0)
    for (status, outcome), count in counted.endings.items():
        statuses[status] += count
        acceptance[outcome] += count
    counts = by_status(statuses)
    return Summary(
        **vars(membership_of(snapshot, ledger).causes),
        batch_id=batch.id,
        title=batch.title,
        batch_status=batch.status,
        total_items=batch.total_items,
        gaps=batch.gaps,
        counts=counts,
        acceptance=acceptance,
        acceptance_of_succeeded={each: counted.endings[_SUCCEEDED, each] for each in acceptance},
        retried=counted.retried,
        truncated=counted.truncated,
        stop_reasons=dict(counted.stop_reasons.most_common()),
        empty_reports=counted.empty,
        token_usage=counted.tokens,
        progress=progress_of(snapshot, counts),
        batch=batch,
    )
