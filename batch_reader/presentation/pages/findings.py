"""What the reports found, as a batch's page and its brief open with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.wording import figure, stretch_of
from batch_reader.service.query.spelling import as_column_name, equal_to
from batch_reader.service.summary.findings import DOMAINS, Findings
from batch_reader.service.summary.histograms import Bin
from batch_reader.service.summary.report_fields import ReportField

_HAS_A_REPORT = 'report != ""'


@dataclass(frozen=True)
class FindingBar:
    label: str
    items: float
    url: str  # Empty in a brief.


@dataclass(frozen=True)
class Figure:
    name: str
    value: str
    url: str = ""
    keys: tuple[str, ...] = ()  # Of the items that have the least, or the greatest.


@dataclass(frozen=True, kw_only=True)
class FindingCard:
    field: ReportField
    choices: list[FindingBar]
    figures: list[Figure]
    bins: list[FindingBar]
    lacking: FindingBar

    @property
    def tallest(self) -> float:
        return max(bar.items for bar in self.bins)


@dataclass(frozen=True)
class FindingsPanel:
    found: Findings
    links: Links | None = None
    batch_id: str = ""

    @property
    def cards(self) -> list[FindingCard]:
        return list(map(self._card, self.found.leading))

    @property
    def scores(self) -> list[FindingBar]:
        return [
            FindingBar(
                name, mean, self._url(columns=as_column_name(name), sort=as_column_name(name))
            )
            for name, mean in self.found.scorecard.items()
        ]

    @property
    def sources(self) -> list[FindingBar]:
        return list(self._bars(DOMAINS, self.found.sources))

    @property
    def without_fields_url(self) -> str:
        lacking = [equal_to(f"text({field.plain_column})", None) for field in self.found.leading]
        return self._url(where=[*lacking, _HAS_A_REPORT, "status = succeeded"], columns="report")

    @property
    def others(self) -> list[tuple[ReportField, str]]:
        others = (field for field in self.found.report_fields if field.reports is None)
        return [(field, self._url(columns=field.column)) for field in others]

    def _url(self, **view: Any) -> str:
        return self.links.items(self.batch_id, view) if self.links else ""

    def _bars(self, column: str, counts: dict[str, int]) -> Iterator[FindingBar]:
        for value, items in counts.items():
            yield FindingBar(value, items, self._url(where=equal_to(column, value)))

    def _card(self, field: ReportField) -> FindingCard:
        column, unit = field.column, field.numbers.get("unit") or ""
        figures = []
        if field.numbers:
            said = {
                name: figure(field.numbers[name], unit) for name in ("min", "median", "mean", "max")
            }
            figures = [
                Figure("Least", said["min"], self._url(sort=column), field.lowest),
                Figure("Median", said["median"]),
                Figure("Mean", said["mean"]),
                Figure("Greatest", said["max"], self._url(sort=f"-{column}"), field.highest),
            ]
        # With the plain name as its column, to see what they have instead.
        lacking = self._url(
            where=[equal_to(column, None), _HAS_A_REPORT], columns=field.plain_column
        )
        return FindingCard(
            field=field,
            choices=list(self._bars(column, field.values)),
            figures=figures,
            bins=[
                FindingBar(
                    stretch_of(stretch, unit),
                    stretch.items,
                    self._url(where=_within(column, stretch)),
                )
                for stretch in field.bins
            ],
            lacking=FindingBar("", self.found.counted_reports - (field.reports or 0), lacking),
        )


def _within(column: str, stretch: Bin) -> list[str]:
    bounds = {">=": stretch.start, "<": stretch.end}
    given = [
        f"{column} {sign} {Decimal(repr(bound)):f}"
        for sign, bound in bounds.items()
        if bound is not None
    ]
    return given or [f'{column} != ""']
