"""A query that has run, with all that its notes are worked out from."""

from dataclasses import dataclass
from functools import cached_property

from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import sources_of
from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.naming import ANSWER, report_names
from batch_reader.service.language.query import Query
from batch_reader.service.reports.fields import Report
from batch_reader.service.table.evidence import BARE_FRACTION, Evidence, Readings
from batch_reader.service.table.nearest import nearest_keys, nearest_names
from batch_reader.service.table.replies import Replies
from batch_reader.service.table.sampling import sampled_reports
from batch_reader.service.table.tally import Tally

_VALUES_SHOWN = 5


@dataclass(frozen=True)
class Scanned:
    query: Query
    tally: Tally
    snapshot: Snapshot
    baseline: Snapshot | None
    replies: Replies | None

    @property
    def evidence(self) -> Evidence:
        return self.tally.evidence

    @property
    def missing(self) -> dict[str, int]:
        unsaid = self.replies.missing if self.replies else 0
        return self.evidence.per_column("missing") | ({ANSWER: unsaid} if unsaid else {})

    @cached_property
    def nearest(self) -> dict[str, list[str]]:
        """For each report column that no report has."""
        found = self.evidence.per_column("found")
        fields = self.query.namer.fields
        nearest: dict[str, list[str]] = {}
        for snapshot, in_baseline in ((self.snapshot, False), (self.baseline, True)):
            absent = {
                column.name: fields[column]
                for column in self.query.named_columns
                if column in fields
                and column.name not in found
                and bool(column.joined) == in_baseline
            }
            if absent and snapshot:
                reports = sampled_reports(snapshot) if in_baseline else self._sampled
                nearest |= nearest_names(reports, absent)
        return nearest

    def reports_without(self, text: str) -> list[Report]:
        """The sampled ones that have none of these names."""
        names = report_names(text, "columns")
        return [it for it in with_checkpoints(self._sampled, every=5) if it.find(names) is None]

    @cached_property
    def _sampled(self) -> list[Report]:
        return list(sampled_reports(self.snapshot))

    @cached_property
    def unmet(self) -> dict[str, tuple[str, ...]]:
        """For each column whose `=` met nothing, what it was compared with."""
        return {
            name: values
            for name in self.evidence.counts
            for values in self.evidence.tagged(name, "compared")
            if not self.evidence.tagged(name, "met")[values] and self.evidence.tagged(name, "value")
        }

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """What those columns hold instead. Every key is as common as any other."""
        return {
            name: nearest_keys(self.snapshot, wanted[0])
            if name == built_in.ITEM_KEY.name
            else [it for it, _ in self.evidence.tagged(name, "value").most_common(_VALUES_SHOWN)]
            for name, wanted in self.unmet.items()
        }

    @cached_property
    def padded_groups(self) -> list[tuple[str, int, list[str]]]:
        return list(self.tally.groups.near_misses())

    @property
    def near_misses(self) -> dict[str, int]:
        in_groups = {name: count for name, count, _ in self.padded_groups}
        return in_groups | self.evidence.per_column("near_misses")

    @cached_property
    def _readings(self) -> dict[str, Readings]:
        """Of the columns that were read as numbers or dates, and not merely sorted as text."""
        read = {name: self.evidence.readings(name) for name in self.evidence.counts}
        return {name: it for name, it in read.items() if it.numbers + it.dates >= it.sorted_as_text}

    @property
    def not_numeric(self) -> dict[str, int]:
        return {
            name: count
            for name, it in self._readings.items()
            if (count := it.no_number + (0 if it.are_dates else it.neither + it.dates))
        }

    @property
    def not_dates(self) -> dict[str, int]:
        return {
            name: count
            for name, it in self._readings.items()
            if (count := it.no_date + (it.neither + it.numbers if it.are_dates else 0))
        }

    @property
    def numbers_in_prose(self) -> dict[str, int]:
        return {name: it.in_prose for name, it in self._readings.items() if it.in_prose}

    @property
    def units(self) -> dict[str, dict[str, int]]:
        differing = {}
        for name in self._readings:
            units = self.evidence.tagged(name, "unit")
            if units.keys() != {"%", BARE_FRACTION}:
                del units[BARE_FRACTION]
            if len(units) > 1:
                differing[name] = dict(units.most_common(_VALUES_SHOWN))
        return differing

    @property
    def unfinished(self) -> int:
        return self.snapshot.unfinished + (self.baseline.unfinished if self.baseline else 0)

    @property
    def only_in_baseline(self) -> int:
        return len(_keys(self.baseline) - _keys(self.snapshot)) if self.baseline else 0


def _keys(snapshot: Snapshot) -> set[str]:
    chunks = snapshot.scan.whole(snapshot.items.order_by(), sources_of([built_in.ITEM_KEY]))
    return {key for chunk in chunks for key in built_in.ITEM_KEY.values(chunk)}
