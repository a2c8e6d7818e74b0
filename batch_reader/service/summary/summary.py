"""The summary: how a batch ran, from one scan that fetches no report, and what it found."""

from collections import Counter
from dataclasses import dataclass, field, replace

from django.db.models import Case, Q, When
from django.db.models.functions import Ord
from django.db.models.lookups import GreaterThan, In

from batch_reader.service.causes import problems
from batch_reader.service.causes.largest import Causes
from batch_reader.service.causes.ledger import Ledger
from batch_reader.service.causes.membership import membership_of
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.scan import Chunk, Source
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.query import built_in
from batch_reader.service.query.stored import sources_of
from batch_reader.service.reading.sample import EMPTY_ANSWER
from batch_reader.service.summary.agreement import Agreement
from batch_reader.service.summary.comparison import Baseline, Comparison, comparison_of
from batch_reader.service.summary.findings import Findings, findings_of
from batch_reader.service.summary.progress import Progress, by_status, progress_of
from batch_reader.service.summary.request import SummaryRequest
from batches.expressions import WHITE_SPACE, ByteLength, Trimmed
from batches.statuses import ACTIVE_ITEM, LENGTH_LIMIT, ItemStatus
from batches.verdicts import Outcome

_SUCCEEDED = ItemStatus.SUCCEEDED.value
_MAX_BLANK_BYTES = 1_000  # A longer report is not trimmed, so that PostgreSQL need not read it.
# Trimming is slow on PostgreSQL, and the first character rules out nearly every report.
_STARTS_OF_EMPTY_REPORTS = [0, *map(ord, WHITE_SPACE + EMPTY_ANSWER[0])]
_IS_EMPTY = Source(
    Case(
        When(GreaterThan(ByteLength("result"), _MAX_BLANK_BYTES), then=0),
        When(~Q(In(Ord("result"), _STARTS_OF_EMPTY_REPORTS)), then=0),
        When(In(Trimmed("result"), ["", EMPTY_ANSWER]), then=1),
        default=0,
    )
)
_PLAIN = SummaryRequest()
_MAX_MODELS = 100
_MODEL = Source("model_name")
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
    baseline: Baseline | None = None
    agreement: Agreement | None = None
    # The rest is for people, and in no answer.
    comparison: Comparison | None = field(default=None, repr=False)
    batch: BatchInfo = field(repr=False)
    models: dict[str, int] = field(repr=False)  # With their items, the commonest first.
    empty_at_the_limit: int = field(repr=False)  # Empty replies that reached their length limit.

    @property
    def has_criteria(self) -> bool:
        return self.acceptance[Outcome.NO_CRITERIA] < sum(self.acceptance.values())

    @property
    def at_the_limit(self) -> int:
        """Counts the replies that reached their limit on output tokens."""
        return self.stop_reasons.get(LENGTH_LIMIT, 0)

    @property
    def other_stop_reasons(self) -> dict[str, int]:
        """Without the limit on output tokens, which has a sentence of its own."""
        return {reason: n for reason, n in self.stop_reasons.items() if reason != LENGTH_LIMIT}

    @property
    def truncated_when_stored(self) -> int:
        """Counts the truncated reports whose end was written, but was not kept."""
        return max(self.truncated - self.at_the_limit, 0)


class _Counts:
    def __init__(self) -> None:
        self.endings = Counter[tuple[str, str]]()  # By status and acceptance.
        self.stop_reasons = Counter[str]()
        self.tokens = {column.name: 0 for column in built_in.TOKENS}
        self.models = Counter[str]()
        self.empty = Counter[str | None]()  # By stop reason.
        self.retried = self.truncated = 0

    def add(self, chunk: Chunk) -> None:
        statuses = built_in.STATUS.values(chunk)
        self.endings.update(zip(statuses, built_in.ACCEPTANCE.values(chunk), strict=True))
        reasons = built_in.STOP_REASON.values(chunk)
        self.stop_reasons.update(filter(None, reasons))
        self.models.update(filter(None, chunk.columns[_MODEL]))
        for column in built_in.TOKENS:
            self.tokens[column.name] += sum(filter(None, column.values(chunk)))
        self.retried += sum(attempt > 1 for attempt in built_in.ATTEMPT.values(chunk))
        self.truncated += sum(built_in.TRUNCATED.values(chunk))
        for status, reason, is_empty in zip(
            statuses, reasons, chunk.columns[_IS_EMPTY], strict=True
        ):
            if is_empty and status == _SUCCEEDED:
                self.empty[reason] += 1


def summarize(snapshot: Snapshot, request: SummaryRequest = _PLAIN) -> Summary:
    found = findings_of(snapshot, request.fields)  # First, since it may take several turns.
    summary = replace(summarize_the_run(snapshot), **vars(found))
    if not request.baseline_batch_id:
        return summary
    compared = comparison_of(snapshot, request.baseline_batch_id, found.leading, request.against)
    if not compared.baseline.shared:
        raise InvalidRequest("baseline_batch_id", "a batch that shares a key with this one")
    return replace(
        summary,
        hint=compared.hint or found.hint,
        baseline=compared.baseline,
        agreement=compared.agreement,
        comparison=compared,
    )


def summarize_the_run(snapshot: Snapshot) -> Summary:
    """Returns the summary without its findings, for which no report is read."""

    def may_shift(summary: Summary) -> bool:
        is_running = any(summary.counts[status] for status in ACTIVE_ITEM)
        return is_running or summary.ungrouped_items > 0

    return snapshot.remembered("summary", lambda: _summarize(snapshot), may_shift)


def _summarize(snapshot: Snapshot) -> Summary:
    snapshot.scan_if_large()
    counted, ledger, batch = _Counts(), Ledger(snapshot, may_stop_early=True), snapshot.batch
    sources = [*problems.SOURCES, *sources_of(_COUNTED), _IS_EMPTY, _MODEL]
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
        empty_reports=counted.empty.total(),
        token_usage=counted.tokens,
        progress=progress_of(snapshot, counts),
        batch=batch,
        models=dict(counted.models.most_common(_MAX_MODELS)),
        empty_at_the_limit=counted.empty[LENGTH_LIMIT],
    )
