"""A batch's page: what its reports found, and how it ran. The brief shows the same."""

from collections import defaultdict
from collections.abc import Sequence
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
from batch_reader.service.query.columns import Column, Namer
from batch_reader.service.query.spelling import as_label, equal_to
from batch_reader.service.session import Session
from batch_reader.service.summary.extremes import Extremes, extremes_of
from batch_reader.service.summary.findings import DOMAINS, Findings, findings_of, outline_of
from batch_reader.service.summary.histograms import Bin
from batch_reader.service.summary.report_fields import ReportField
from batch_reader.service.summary.summary import Summary, summarize_the_run
from batch_reader.service.summary.timeline import Period, timeline

# How long the page waits for the counting: at first, and when its script asks for the rest.
FIRST_SECONDS, LATER_SECONDS = 1, 10
CAUSES_SHOWN = 8  # Of each list. The rest are folded away.

_MOST_BARS = 10  # Of a choice.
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


@dataclass(frozen=True)
class ExtremeItem:
    value: str
    key: str
    heading: str
    url: str


@dataclass(frozen=True, kw_only=True)
class FieldCard:
    field: ReportField
    choices: list[Bar]
    statistics: list[Statistic]
    bins: list[Bar]
    extremes: dict[str, list[ExtremeItem]]  # Under Least and Greatest.
    rarer_values: int  # Of a choice. They have no bar.
    rarer: Bar  # The reports that have those.
    lacking: Bar

    @property
    def bars(self) -> list[Bar]:
        return [*self.choices, *self.bins]

    @property
    def longest(self) -> float | None:
        """Returns the count that fills a histogram's width. A choice's bars are shares of all."""
        return max((bar.items for bar in self.bins), default=None)


@dataclass(frozen=True)
class FindingsPanel:
    found: Findings
    extremes: Extremes
    links: Links | None = None
    batch_id: str = ""

    @cached_property
    def cards(self) -> list[FieldCard]:
        return [self._card(field) for field in self.found.leading]

    @property
    def scores(self) -> list[Bar]:
        bars = []
        for name, mean in self.found.scorecard.items():
            column = self.found.score_columns[name]
            bars.append(Bar(as_label(column), mean, self._url(columns=column, sort=column)))
        return bars

    @property
    def sources(self) -> list[Bar]:
        return self._bars(DOMAINS, self.found.sources)

    @property
    def without_fields_url(self) -> str:
        lacking = [equal_to(f"text({field.plain_column})", None) for field in self.found.leading]
        if lost := self.found.without_fields:
            lacking.append(f"report_chars < {lost.shorter_than}")
        return self._url(where=[*lacking, _HAS_A_REPORT, "status = succeeded"], columns="report")

    @property
    def reports_url(self) -> str:
        return self._url(columns="report")

    @property
    def others(self) -> list[tuple[ReportField, str]]:
        others = [field for field in self.found.report_fields if field.reports is None]
        return [(field, self._url(columns=field.column)) for field in others]

    def _url(self, **view: Any) -> str:
        return self.links.items(self.batch_id, view) if self.links else ""

    def _url_of_counted(self, column: str, *conditions: str) -> str:
        """Findings count only items with a report, also for a column such as `status`."""
        is_of_reports = Namer().column(column, "fields").reads_reports
        return self._url(where=[*conditions] if is_of_reports else [*conditions, _HAS_A_REPORT])

    def _card(self, field: ReportField) -> FieldCard:
        lacking = self.found.counted_reports - (field.reports or 0)
        # That list shows the plain name, so that the reader sees what they have instead.
        lacking_url = self._url(
            where=[equal_to(field.column, None), _HAS_A_REPORT], columns=field.plain_column
        )
        values = _worth_a_bar(field.values)
        in_rarer = (field.reports or 0) - sum(values.values())
        return FieldCard(
            field=field,
            choices=self._bars(field.column, values),
            statistics=self._statistics(field),
            extremes=self._extremes(field),
            rarer_values=len(field.values) - len(values) + (field.other_values or 0),
            rarer=Bar("", in_rarer, self._url(group_by=field.column)),
            bins=[self._bar_of_bin(field, each) for each in field.bins if each.items],
            lacking=Bar("", lacking, lacking_url),
        )

    def _bars(self, column: str, counts: dict[str, int]) -> list[Bar]:
        return [
            Bar(value, items, self._url_of_counted(column, equal_to(column, value)))
            for value, items in counts.items()
        ]

    def _statistics(self, field: ReportField) -> list[Statistic]:
        return [
            Statistic(label, figure(field.numbers[name], _unit_of(field)), url)
            for name, label, url in (
                ("min", "Least", self._url(sort=field.column)),
                ("median", "Median", ""),
                ("mean", "Mean", ""),
                ("max", "Greatest", self._url(sort=f"-{field.column}")),
            )
            if field.numbers.get(name) is not None
        ]

    def _extremes(self, field: ReportField) -> dict[str, list[ExtremeItem]]:
        listed = defaultdict(list)
        for label, keys in (("Least", field.lowest), ("Greatest", field.highest)):
            for key in keys:
                if item := self.extremes.get((field.column, key)):
                    value = figure(item.number, _unit_of(field))
                    url = self.links.item(self.batch_id, item.position) if self.links else ""
                    listed[label].append(ExtremeItem(value, key, item.heading, url))
        return dict(listed)

    def _bar_of_bin(self, field: ReportField, counted: Bin) -> Bar:
        bounds = [(">=", counted.start), ("<", counted.end)]
        conditions = [
            f"{field.column} {sign} {Decimal(repr(bound)):f}"
            for sign, bound in ([("=", counted.start)] if counted.is_one_value else bounds)
            if bound is not None
        ]
        url = self._url_of_counted(field.column, *conditions or [f'{field.column} != ""'])
        return Bar(label_of_bin(counted, _unit_of(field)), counted.items, url)


def _unit_of(field: ReportField) -> str:
    return field.numbers.get("unit") or ""


def _worth_a_bar(counts: dict[str, int]) -> dict[str, int]:
    """Of many values, keeps the commonest that more than one report has, in their order."""
    if len(counts) <= _MOST_BARS:
        return counts
    commonest = sorted(counts, key=lambda value: -counts[value])[:_MOST_BARS]
    kept = [value for value in commonest if counts[value] > 1] or commonest
    return {value: items for value, items in counts.items() if value in kept}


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
        cls,
        session: Session,
        links: Links | None,
        batch_id: str,
        request: HttpRequest,
        fields: Sequence[Column] = (),
    ) -> Self:
        """Without `links`, the page has only counts and reads nothing of the reports."""
        summary = session.read_batch(batch_id, summarize_the_run)
        page = cls(summary, session.read_batch(batch_id, timeline))
        if links is None:
            return page
        try:
            with patient(LATER_SECONDS if "Prefer" in request.headers else FIRST_SECONDS):
                found = session.read_batch(batch_id, findings_of, fields)
                extremes = session.read_batch(batch_id, extremes_of, found)
        except StillReading as reading:
            page = replace(page, reading=reading)
            leading = list(session.read_batch(batch_id, outline_of).leading)
        else:
            panel = FindingsPanel(found, extremes, links, batch_id)
            page = replace(page, summary=replace(summary, **vars(found)), findings=panel)
            leading = found.leading
        table = View({"columns": [field.column for field in leading]}, (), {}, summary.has_criteria)
        downloads = download_links(links, batch_id, table, columns_on_the_run(summary))
        return replace(page, baselines=other_batches(session, summary.batch), downloads=downloads)

    @property
    def has_several_statuses(self) -> bool:
        return sum(items > 0 for items in self.summary.counts.values()) > 1

    @property
    def has_run(self) -> bool:
        """Says whether anything is known of how it ran. Of a folder of reports, nothing is."""
        summary = self.summary
        return bool(
            not summary.batch.is_a_file
            or summary.counts["succeeded"] < self.rows
            or summary.has_criteria
            or summary.models
            or summary.stop_reasons
            or any(summary.token_usage.values())
            or any((summary.retried, summary.truncated, summary.empty_reports))
            or summary.batch.completed_at
        )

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


def columns_on_the_run(summary: Summary) -> list[str]:
    """Lists the columns that follow the findings in a file, without those that are empty."""
    columns = ["stop_reason", "truncated"] if summary.stop_reasons or summary.truncated else []
    if summary.counts["succeeded"] < sum(summary.counts.values()):
        columns.append("error")
    return [*columns, "report"]
