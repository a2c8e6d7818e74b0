"""The summary: one scan that fetches no report, and a sample of the reports."""

from array import array
from collections import Counter
from dataclasses import dataclass, field
from itertools import compress

from django.db.models import Case, Q, When

from batch_reader.service.batches import BatchInfo
from batch_reader.service.db.scan import Chunk, Source
from batch_reader.service.queries import columns
from batch_reader.service.queries.columns import sources_of
from batch_reader.service.queries.field_names import EMPTY_ANSWER, ReportField, report_fields
from batch_reader.service.reading import Reading
from batch_reader.service.summary import findings
from batch_reader.service.summary.causes import Ledger
from batch_reader.service.summary.groups import Causes, largest_causes
from batch_reader.service.summary.progress import Progress, by_status, progress_of
from batches.statuses import ACTIVE_ITEM, ItemStatus
from batches.verdicts import Outcome

_SUCCEEDED = ItemStatus.SUCCEEDED.value
_IS_EMPTY = Source(Case(When(Q(result=None) | Q(result__in=("", EMPTY_ANSWER)), then=1), default=0))
_COUNTED = (columns.ATTEMPT, columns.TRUNCATED, columns.STOP_REASON, *columns.TOKENS)


@dataclass(frozen=True, kw_only=True)
class Summary(Causes):
    batch_id: str
    title: str
    batch_status: str
    total_items: int
    counts: dict[str, int]
    acceptance: dict[str, int]
    acceptance_of_succeeded: dict[str, int]
    retried: int
    truncated: int
    stop_reasons: dict[str, int]
    empty_reports: int
    token_usage: dict[str, int]  # Of each item's last attempt, which is all that the host keeps.
    progress: Progress | None
    report_fields: tuple[ReportField, ...]
    batch: BatchInfo = field(repr=False)


class _Counts:
    def __init__(self) -> None:
        self.endings = Counter[tuple[str, str]]()  # By status and acceptance.
        self.stop_reasons = Counter[str]()
        self.tokens = {column.name: 0 for column in columns.TOKENS}
        self.retried = self.truncated = self.empty = 0
        self.succeeded = array("q")

    def add(self, chunk: Chunk) -> None:
        statuses = columns.STATUS.values(chunk)
        self.endings.update(zip(statuses, columns.ACCEPTANCE.values(chunk), strict=True))
        self.stop_reasons.update(filter(None, columns.STOP_REASON.values(chunk)))
        for column in columns.TOKENS:
            self.tokens[column.name] += sum(filter(None, column.values(chunk)))
        self.retried += sum(map((1).__lt__, columns.ATTEMPT.values(chunk)))
        self.truncated += sum(columns.TRUNCATED.values(chunk))
        succeeded = list(map(_SUCCEEDED.__eq__, statuses))
        self.empty += sum(compress(chunk.columns[_IS_EMPTY], succeeded))
        self.succeeded.extend(compress(chunk.positions, succeeded))


def summarize(reading: Reading) -> Summary:
    def may_shift(summary: Summary) -> bool:
        return any(summary.counts[status] for status in ACTIVE_ITEM)

    return reading.remembered("summary", lambda: _summarize(reading), may_shift)


def _summarize(reading: Reading) -> Summary:
    reading.take_turn_if_large()
    counted, ledger, batch = _Counts(), Ledger(reading), reading.batch
    sources = [*findings.SOURCES, *sources_of(_COUNTED), _IS_EMPTY]
    for chunk in reading.scan.whole(reading.items, sources):
        counted.add(chunk)
        ledger.add(chunk)
    statuses = Counter[str]()
    acceptance = dict.fromkeys(map(str, Outcome), 0)
    for (status, outcome), count in counted.endings.items():
        statuses[status] += count
        acceptance[outcome] += count
    counts = by_status(statuses)
    return Summary(
        **vars(largest_causes(ledger)),
        batch_id=batch.id,
        title=batch.title,
        batch_status=batch.status,
        total_items=batch.total_items,
        counts=counts,
        acceptance=acceptance,
        acceptance_of_succeeded={each: counted.endings[_SUCCEEDED, each] for each in acceptance},
        retried=counted.retried,
        truncated=counted.truncated,
        stop_reasons=dict(counted.stop_reasons.most_common()),
        empty_reports=counted.empty,
        token_usage=counted.tokens,
        progress=progress_of(reading, counts),
        report_fields=report_fields(reading, counted.succeeded),
        batch=batch,
    )
