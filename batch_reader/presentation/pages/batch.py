"""A batch at a glance."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from django.http import HttpRequest

from batch_reader.presentation.pages.findings import FindingsPanel
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.other_batches import OtherBatch, other_batches
from batch_reader.presentation.pages.remarks import Way
from batch_reader.presentation.pages.table_files import downloads_of
from batch_reader.presentation.pages.view import View
from batch_reader.service.db.calls import patient
from batch_reader.service.errors import StillReading
from batch_reader.service.session import Session
from batch_reader.service.summary.findings import findings_of
from batch_reader.service.summary.summary import Summary, summarize_the_run
from batch_reader.service.summary.timeline import Period, timeline

# How long the page waits for the counting: at first, and when its script asks for the rest.
FIRST_SECONDS, LATER_SECONDS = 1, 10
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
    findings: FindingsPanel | None = None
    reading: StillReading | None = None  # In their place.
    baselines: list[OtherBatch] | None = None
    workbook: Way | None = None

    @classmethod
    def read(
        cls, session: Session, links: Links | None, batch_id: str, request: HttpRequest
    ) -> Self:
        """Without `links`, it has counts and reads nothing of the reports."""
        summary = session.read_batch(batch_id, summarize_the_run)
        page = cls(summary, session.read_batch(batch_id, timeline))
        if links is None:
            return page
        columns = list[str]()
        try:
            with patient(LATER_SECONDS if "Prefer" in request.headers else FIRST_SECONDS):
                found = session.read_batch(batch_id, findings_of)
        except StillReading as reading:
            page = replace(page, reading=reading)
        else:
            panel = FindingsPanel(found, links, batch_id)
            page = replace(page, summary=replace(summary, **vars(found)), findings=panel)
            columns = [field.column for field in found.leading]
        table = View({}, (), {}).starting_with(columns)
        workbook = next(downloads_of(links, batch_id, table, is_chosen=False))
        return replace(page, baselines=other_batches(session, summary.batch), workbook=workbook)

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
