"""A batch at a glance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from batch_reader.presentation.pages.findings import Findings
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.offers import Offers
from batch_reader.presentation.pages.other_batches import OtherBatch, other_batches
from batch_reader.presentation.pages.remarks import Way
from batch_reader.presentation.pages.table_files import downloads_of
from batch_reader.presentation.pages.view import View
from batch_reader.service.session import Session
from batch_reader.service.summary.summary import Summary, summarize
from batch_reader.service.summary.timeline import Period, timeline

CAUSES_SHOWN = 8  # Of each list. The rest are folded away.


@dataclass(frozen=True)
class Bar:
    """In percent of the chart. Failures stand on the axis, where a few are still seen."""

    period: Period
    x: str
    width: str
    failed_y: str
    failed: str
    succeeded_y: str
    succeeded: str


@dataclass(frozen=True)
class BatchOverview:
    summary: Summary
    periods: list[Period]
    # The rest is only for a viewer who may read the items.
    findings: Findings | None = None
    baselines: list[OtherBatch] | None = None
    workbook: Way | None = None

    @classmethod
    def read(cls, session: Session, links: Links | None, batch_id: str) -> Self:
        """Without `links`, it has counts and reads nothing more of the reports."""
        # First, since a finished batch then remembers its fields for the summary.
        findings = Findings.read(session, links, batch_id) if links else None
        summary = session.read_batch(batch_id, summarize)
        periods = session.read_batch(batch_id, timeline)
        if links is None:
            return cls(summary, periods)
        columns = Offers(summary.report_fields).first_columns(compared=False)
        table = View({}, (), {}).starting_with(columns)
        workbook = next(downloads_of(links, batch_id, table, is_chosen=False))
        return cls(summary, periods, findings, other_batches(session, summary.batch), workbook)

    @property
    def stop_reasons(self) -> list[tuple[str, int]]:
        return list(self.summary.stop_reasons.items())

    @property
    def rows(self) -> int:
        return sum(self.summary.counts.values())

    @property
    def unverified_without_success(self) -> int:
        summary = self.summary
        return summary.acceptance["unverified"] - summary.acceptance_of_succeeded["unverified"]

    @cached_property
    def tallest(self) -> int:
        return max((each.succeeded + each.failed for each in self.periods), default=0)

    @property
    def worst(self) -> Period | None:
        return max(self.periods, key=lambda each: each.failed, default=None)

    @cached_property
    def bars(self) -> list[Bar]:
        return [self._bar(index, period) for index, period in enumerate(self.periods)]

    def _bar(self, index: int, period: Period) -> Bar:
        step = 100 / len(self.periods)
        failed, succeeded = (100 * n / self.tallest for n in (period.failed, period.succeeded))
        shares = (
            index * step,
            0.85 * step,
            100 - failed,
            failed,
            100 - failed - succeeded,
            succeeded,
        )
        return Bar(period, *(f"{share:.2f}%" for share in shares))
