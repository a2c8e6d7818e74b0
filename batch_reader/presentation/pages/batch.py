"""A batch's page: what its reports found, and how it ran. The brief shows the same."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Self

from django.http import HttpRequest

from batch_reader.presentation.pages.links import Link, Links
from batch_reader.presentation.pages.other_batches import OtherBatch, other_batches
from batch_reader.presentation.pages.table import download_links
from batch_reader.presentation.pages.view import View
from batch_reader.presentation.wording import figure, label_of_bin
from batch_reader.service.db.calls import patient
from batch_reader.service.errors import StillReading
from batch_reader.service.items.survey import TELLING
from batch_reader.service.query.spelling import as_column_name, equal_to
from batch_reader.service.session import Session
from batch_reader.service.summary.findings import DOMAINS, Findings, findings_of
from batch_reader.service.summary.histograms import Bin
from batch_reader.service.summary.report_fields import ReportField
from batch_reader.service.summary.summary import Summary, summarize_the_run
from batch_reader.service.summary.timeline import Period, timeline

# How long the page waits for the counting: at first, and when its script asks for the rest.
FIRST_SECONDS, LATER_SECONDS = 1, 10
CAUSES_SHOWN = 8  # Of each list. The rest are folded away.

_HAS_A_REPORT = 'report != ""'


@dataclass(frozen=True)
class Bar:
    label: str
    items: float
    url: str  # Empty in a brief.


@dataclass(frozen=True)
class Statistic:
    name: str
    value: str
    url: str = ""
    keys: tuple[str, ...] = ()  # Of the items that have the least, or the greatest.


@dataclass(frozen=True, kw_only=True)
class FieldCard:
    field: ReportField
    choices: list[Bar]
    statistics: list[Statistic]
    bins: list[Bar]
    lacking: Bar

    @property
    def tallest(self) -> float:
        return max(bar.items for bar in self.bins)


@dataclass(frozen=True)
class FindingsPanel:
    found: Findings
    links: Links | None = None
    batch_id: str = ""

    @property
    def cards(self) -> list[FieldCard]:
        return [self._card(field) for field in self.found.leading]

    @property
    def scores(self) -> list[Bar]:
        bars = []
        for name, mean in self.found.scorecard.items():
            column = as_column_name(name)
            bars.append(Bar(name, mean, self._url(columns=column, sort=column)))
        return bars

    @property
    def sources(self) -> list[Bar]:
        return self._bars(DOMAINS, self.found.sources)

    @property
    def without_fields_url(self) -> str:
        lacking = [equal_to(f"text({field.plain_column})", None) for field in self.found.leading]
        return self._url(where=[*lacking, _HAS_A_REPORT, "status = succeeded"], columns="report")

    @property
    def others(self) -> list[tuple[ReportField, str]]:
        others = [field for field in self.found.report_fields if field.reports is None]
        return [(field, self._url(columns=field.column)) for field in others]

    def _url(self, **view: Any) -> str:
        return self.links.items(self.batch_id, view) if self.links else ""

    def _card(self, field: ReportField) -> FieldCard:
        lacking = self.found.counted_reports - (field.reports or 0)
        # That list shows the plain name, so that the reader sees what they have instead.
        lacking_url = self._url(
            where=[equal_to(field.column, None), _HAS_A_REPORT], columns=field.plain_column
        )
        return FieldCard(
            field=field,
            choices=self._bars(field.column, field.values),
            statistics=self._statistics(field) if field.numbers else [],
            bins=[self._bar_of_bin(field, each) for each in field.bins],
            lacking=Bar("", lacking, lacking_url),
        )

    def _bars(self, column: str, counts: dict[str, int]) -> list[Bar]:
        return [
            Bar(value, items, self._url(where=equal_to(column, value)))
            for value, items in counts.items()
        ]

    def _statistics(self, field: ReportField) -> list[Statistic]:
        def shown(name: str) -> str:
            return figure(field.numbers[name], field.numbers["unit"] or "")

        return [
            Statistic("Least", shown("min"), self._url(sort=field.column), field.lowest),
            Statistic("Median", shown("median")),
            Statistic("Mean", shown("mean")),
            Statistic("Greatest", shown("max"), self._url(sort=f"-{field.column}"), field.highest),
        ]

    def _bar_of_bin(self, field: ReportField, counted: Bin) -> Bar:
        conditions = [
            f"{field.column} {sign} {Decimal(repr(bound)):f}"
            for sign, bound in ((">=", counted.start), ("<", counted.end))
            if bound is not None
        ]
        url = self._url(where=conditions or [f'{field.column} != ""'])
        return Bar(label_of_bin(counted, field.numbers["unit"] or ""), counted.items, url)


@dataclass(frozen=True)
class BatchOverview:
    summary: Summary
    periods: list[Period]
    # The rest is only for a viewer who may read the items.
    findings: FindingsPanel | None = None
    reading: StillReading | None = None  # It is shown until there are findings.
    baselines: list[OtherBatch] | None = None
    downloads: list[Link] | None = None

    @classmethod
    def read(
        cls, session: Session, links: Links | None, batch_id: str, request: HttpRequest
    ) -> Self:
        """Without `links`, the page has only counts and reads nothing of the reports."""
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
        downloads = download_links(links, batch_id, table, TELLING)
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
