"""A batch beside its baseline, on a page or in a brief. Each count leads to its items."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.other_batches import short_title
from batch_reader.presentation.pages.view import THEIR_STATUS
from batch_reader.presentation.wording import label_of
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.query.spelling import equal_to
from batch_reader.service.summary.agreement import Agreement
from batch_reader.service.summary.changes import Changes, Crossing, Portion, has_changed
from batch_reader.service.summary.comparison import Comparison
from batch_reader.service.summary.confusion import Confusion, Value

MAX_GRID_VALUES = 30

_NO_VALUE, _NO_KEY = "no value", "no such key"


@dataclass(frozen=True)
class LinkedCount:
    label: str
    items: int
    url: str  # Empty in a brief.
    is_a_change: bool = False


@dataclass(frozen=True)
class Grid:
    corner: str
    values: list[str]
    # For each value in the baseline, a count for each value in this batch.
    rows: list[tuple[str, list[LinkedCount | None]]]


@dataclass(frozen=True)
class ChangedField:
    name: str
    changed: LinkedCount
    grid: Grid


@dataclass(frozen=True)
class ComparisonPanel:
    comparison: Comparison
    batch: BatchInfo
    links: Links | None = None
    their_columns: Sequence[str] = ()  # For the form.
    scored: dict[str, Any] = field(default_factory=dict)  # What that form chose. Links keep it.

    @property
    def changes(self) -> Changes:
        return self.comparison.changes

    @property
    def short_title(self) -> str:
        return short_title(self.changes.baseline.name, [self.batch.name])

    @property
    def counts(self) -> list[LinkedCount]:
        changes = self.changes
        of_a_run = [
            self.count("Newly failed", changes.newly_failed),
            self.count("Newly succeeded", changes.newly_succeeded),
        ]
        return [
            self.count("Keys in both", changes.shared),
            *([] if changes.baseline.is_a_table else of_a_run),
            self.count("Only in this batch", changes.only_here),
            self.count_there("Only in the other", changes.only_there),
        ]

    @property
    def changed_fields(self) -> list[ChangedField]:
        return [self._changed(crossing) for crossing in self.changes.crossings if crossing.cells]

    @cached_property
    def agreement(self) -> "AgreementPanel | None":
        found = self.comparison.agreement
        return AgreementPanel(found, self) if found else None

    def count(
        self, label: str, portion: Portion, columns: Sequence[str] = (), is_a_change: bool = False
    ) -> LinkedCount:
        view = {"baseline_batch_id": self.changes.baseline.id, "where": portion.where}
        url = self._url(self.batch.id, view | {"columns": columns} | self.scored)
        return LinkedCount(label, portion.items, url, is_a_change)

    def count_there(self, label: str, portion: Portion) -> LinkedCount:
        """Of items that only the baseline has."""
        view = {"baseline_batch_id": self.batch.id, "where": portion.where}
        return LinkedCount(label, portion.items, self._url(self.changes.baseline.id, view))

    def _url(self, batch_id: str, view: dict[str, Any]) -> str:
        return self.links.items(batch_id, view) if self.links else ""

    def _changed(self, crossing: Crossing) -> ChangedField:
        column, values = crossing.field.column, crossing.values
        columns = (THEIR_STATUS, f"baseline.{column}", column)

        def shown(value: str | None) -> str:
            return _NO_VALUE if value is None else value

        def cell(then: str | None, now: str | None) -> LinkedCount | None:
            if (portion := crossing.cells.get((then, now))) is None:
                return None
            label = f"{shown(then)} then, {shown(now)} now"
            return self.count(label, portion, columns, has_changed(then, now))

        rows = [(shown(then), [cell(then, now) for now in values]) for then in values]
        rows = [(then, counts) for then, counts in rows if any(counts)]
        grid = Grid("Then\N{NBSP}↓ Now\N{NBSP}→", list(map(shown, values)), rows)
        changed = self.count("changed", crossing.changed, columns)
        return ChangedField(crossing.field.name, changed, grid)


@dataclass(frozen=True)
class AgreementPanel:
    found: Agreement
    panel: ComparisonPanel

    @property
    def name(self) -> str:
        return label_of(self.found.column)

    @property
    def counts(self) -> list[LinkedCount]:
        found, ours, theirs = self.found, self.found.column, self._theirs
        counts = [
            self._count("Agree", found.agree, f"{ours} = {theirs}"),
            self._count("Differ", found.differ, f"{ours} != {theirs}"),
            self._without_a_value("No value here", found.empty - found.absent, f'{theirs} != ""'),
        ]
        absent = self._absent("No such key here", found.absent, f'{found.against} != ""')
        return [*counts, absent] if found.absent else counts

    @cached_property
    def grid(self) -> Grid | None:
        """None where it would be too wide, or where what changed in this field shows the same."""
        table, found = self.found.table, self.found
        is_crossed = any(it.field.column == found.against for it in self.panel.changes.crossings)
        if not table or len(table.values) > MAX_GRID_VALUES:
            return None
        if is_crossed and found.column == found.against:
            return None
        headings = [value.label for value in table.values]
        headings += [_NO_VALUE] * (found.empty > found.absent) + [_NO_KEY] * bool(found.absent)
        rows = [(value.label, self._row(table, value)) for value in table.values if value.theirs]
        has_labels = self.panel.changes.baseline.is_a_table
        down, across = ("Label", "Reply") if has_labels else ("The other", "This batch")
        return Grid(f"{down}\N{NBSP}↓ {across}\N{NBSP}→", headings, rows)

    def _row(self, table: Confusion, expected: Value) -> list[LinkedCount | None]:
        found, is_expected = self.found, equal_to(self._theirs, expected.theirs)
        counts = []
        for given in table.values:
            label, items = f"{expected.label} as {given.label}", table.counts[expected, given]
            is_given = equal_to(found.column, given.ours)
            counts.append(
                self._count(label, items, is_expected, is_given, differs=given != expected)
            )
        absent = table.absent[expected]
        if found.empty > found.absent:
            label, items = f"{expected.label} with no value", table.counts[expected, None] - absent
            counts.append(self._without_a_value(label, items, is_expected))
        if found.absent:
            is_there = equal_to(found.against, expected.theirs)
            counts.append(self._absent(f"{expected.label} with no such key", absent, is_there))
        return [count if count.items else None for count in counts]

    @property
    def _theirs(self) -> str:
        return f"baseline.{self.found.against}"

    def _count(self, label: str, items: int, *where: str, differs: bool = False) -> LinkedCount:
        columns = (self._theirs, self.found.column, "report")
        return self.panel.count(label, Portion(items, where), columns, differs)

    def _without_a_value(self, label: str, items: int, of_the_baseline: str) -> LinkedCount:
        return self._count(label, items, of_the_baseline, equal_to(self.found.column, None))

    def _absent(self, label: str, items: int, condition: str) -> LinkedCount:
        return self.panel.count_there(
            label, Portion(items, (condition, *self.panel.changes.only_there.where))
        )
