"""A batch at a glance."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from django.http import HttpRequest

from batch_reader.presentation.pages.findings import FindingsPanel
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.listing import downloads_of
from batch_reader.presentation.pages.other_batches import OtherBatch, other_batches
from batch_reader.presentation.pages.remarks import Way
from batch_reader.presentation.pages.view import View
from batch_reader.service.db.calls import patient
from batch_reader.service.errors import StillReading
from batch_reader.service.items.survey import TELLING
from batch_reader.service.session import Session
from batch_reader.service.summary.findings import findings_of
from batch_reader.service.summary.summary import Summary, summarize_the_run
from batch_reader.service.summary.timeline import Period, timeline

# How long the page waits for the counting: at first, and when its script asks for the rest.
FIRST_SECONDS, LATER_SECONDS = 1, 10
CAUSES_SHOWN = 8  # Of each list. The rest are folded away.


@dataclass(frozen=True)
class BatchOverview:
    summary: Summary
    periods: list[Period]
    # The rest is only for a viewer who may read the items.
    findings: FindingsPanel | None = None
    reading: StillReading | None = None  # In their place.
    baselines: list[OtherBatch] | None = None
    downloads: list[Way] | None = None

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
        downloads = downloads_of(links, batch_id, table, TELLING)
        return replace(page, baselines=other_batches(session, summary.batch), downloads=downloads)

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
