"""What the reports found: the leading fields, counted over the whole batch in one scan."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from batch_reader.service.db.scan import Chunk
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.query import Query
from batch_reader.service.language.spelling import equal_to
from batch_reader.service.summary.histograms import Bin, histogram
from batch_reader.service.summary.leading_fields import leading_among
from batch_reader.service.summary.other_names import names_instead_in
from batch_reader.service.summary.report_fields import ReportField, fields_in
from batch_reader.service.table.evidence import BARE_FRACTION
from batch_reader.service.table.groups import Groups
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.notes import Notes
from batch_reader.service.table.sampling import sample_of
from batch_reader.service.table.scanned import Scanned
from batch_reader.service.table.tally import Tally

_HAS_A_REPORT = 'report != ""'


@dataclass(frozen=True)
class Portion:
    """A count, and the conditions under which the table lists exactly those items."""

    items: int
    where: tuple[str, ...]


@dataclass(frozen=True)
class Spread:
    """Of a field's numbers or days."""

    least: Any
    median: Any
    greatest: Any
    unit: str  # Empty unless most values have it, and none has another.
    bins: list[tuple[Bin, Portion]]


@dataclass(frozen=True)
class FieldProfile:
    field: ReportField
    choices: dict[str, Portion]  # Empty unless the field is a choice.
    spread: Spread | None
    lacking: Portion  # The reports that lack the name, or whose value does not fit.
    doubts: Notes


@dataclass(frozen=True)
class Profile:
    fields: tuple[FieldProfile, ...]
    reports: int
    scanned_to: int | None  # The last position counted, if the scan's bound ended it.
    uncounted: tuple[ReportField, ...]  # Such as sections.
    names_instead: dict[str, list[str]]  # For those of them that many reports lack.


def profile_of(snapshot: Snapshot) -> Profile:
    def may_shift(profile: Profile) -> bool:
        return bool(snapshot.unfinished or snapshot.scan.ran_late)

    return snapshot.remembered("profile", lambda: _profile(snapshot), may_shift)


def _profile(snapshot: Snapshot) -> Profile:
    sample = sample_of(snapshot)
    fields = fields_in(snapshot, lambda: sample)
    leading = leading_among(fields)
    uncounted = tuple(field for field in fields if field not in leading)
    instead = names_instead_in(sample, [it.name for it in uncounted if it.column == it.name])
    counters = [_FieldCounter(field) for field in leading]
    reports = _count(snapshot, counters) if counters else 0
    profiles = tuple(counter.profile(snapshot, reports) for counter in counters)
    return Profile(profiles, reports, snapshot.scan.stopped_at, uncounted, instead)


def _count(snapshot: Snapshot, counters: Sequence["_FieldCounter"]) -> int:
    """Shows each report to all the counters, and returns how many there are."""
    wanted = [column for counter in counters for column in counter.query.named_columns]
    reports = 0
    for chunk in Matcher(snapshot, Query.parse({"where": [_HAS_A_REPORT]})).matching(wanted):
        reports += len(chunk)
        for counter in counters:
            counter.add(chunk)
    return reports


class _FieldCounter:
    """The table's groups for a choice, and its totals for a number or a date."""

    def __init__(self, field: ReportField) -> None:
        self.field = field
        totals = [f"{function}({field.column})" for function in ("min", "median", "max")]
        asked = {"group_by": [field.column]} if field.values else {"columns": totals}
        self.query = Query.parse(asked)
        self.tally = Tally(self.query, counted=())

    def add(self, chunk: Chunk) -> None:
        self.tally.evidence.before_reports(chunk)
        self.tally.evidence.of_matches(chunk)
        self.tally.groups.add(chunk)

    def profile(self, snapshot: Snapshot, reports: int) -> FieldProfile:
        column, groups = self.field.column, self.tally.groups
        choices, spread = dict[str, Portion](), None
        if self.field.values:
            choices = self._choices(groups)
            found = sum(portion.items for portion in choices.values())
        else:
            spread = self._spread(groups)
            found = sum(portion.items for _, portion in spread.bins) if spread else 0
        scanned = Scanned(self.query, self.tally, snapshot, baseline=None, replies=None)
        doubts = Notes(
            repeated=scanned.evidence.per_column("repeated"),
            numbers_in_prose=scanned.numbers_in_prose,
            units=scanned.units,
        )
        lacking = Portion(reports - found, (equal_to(column, None), _HAS_A_REPORT))
        return FieldProfile(self.field, choices, spread, lacking, doubts)

    def _choices(self, groups: Groups) -> dict[str, Portion]:
        counts = {choice: items for choice, items in groups.rows() if choice is not None}
        are_letters = all(len(choice) == 1 for choice in self.field.values)
        order = self.field.values if self.field.ordered or are_letters else counts
        return {
            choice: Portion(counts[choice], (equal_to(self.field.column, choice),))
            for choice in order
            if choice in counts
        }

    def _spread(self, groups: Groups) -> Spread | None:
        ((_, least, median, greatest),) = groups.rows()
        if not (operands := groups.found[()].operands[0]):
            return None
        values = [it.date() if isinstance(it, datetime) else it for it in operands]
        bins = [(it, Portion(it.items, tuple(self._within(it)))) for it in histogram(values)]
        return Spread(least, median, greatest, self._unit(values), bins)

    def _within(self, stretch: Bin) -> Iterator[str]:
        column = self.field.column
        if stretch.start is not None:
            yield f"{column} >= {_as_a_bound(stretch.start)}"
        if stretch.end is not None:
            yield f"{column} < {_as_a_bound(stretch.end)}"
        if stretch.start is None and stretch.end is None:
            yield f'{column} != ""'

    def _unit(self, values: Sequence[Any]) -> str:
        units = self.tally.evidence.tagged(self.query.named_columns[0].name, "unit")
        del units[BARE_FRACTION]
        is_shared = len(units) == 1 and 2 * units.total() > len(values)
        return str(next(iter(units))) if is_shared else ""


def _as_a_bound(value: float | date) -> str:
    """A condition takes no exponent."""
    return value.isoformat() if isinstance(value, date) else f"{Decimal(repr(value)):f}"
