"""The names that reports have in place of one that they lack, such as 结论 for Conclusion."""

from collections.abc import Sequence
from functools import cached_property
from statistics import median

from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.naming import report_names
from batch_reader.service.language.spelling import as_column_name
from batch_reader.service.reports.fields import Field
from batch_reader.service.reports.names import Name
from batch_reader.service.table.sampling import Sample, sample_of

MAX_OTHER_NAMES = 3

_CANDIDATES = 40
_MIN_GAIN = 0.05  # Of the sampled reports, to which another name has to give a value.
_MIN_COVERED = 0.7  # Of them, with all the names. Or the field is just a rare one.
_MAX_OVERLAP = 0.1  # Of the reports with another name, which may have both.
_MAX_DISTANCE = 0.25  # Between where the two names stand, as a part of their reports.

Finds = dict[int, Field]  # By the report's index in the sample.


def names_instead(snapshot: Snapshot, columns: Sequence[str]) -> dict[str, list[str]]:
    """For those of these plain columns that many reports lack. Judged from a sample."""
    if not columns:
        return {}
    return snapshot.remembered(
        ("instead", *columns),
        lambda: names_instead_in(sample_of(snapshot), columns),
        lambda _: snapshot.unfinished,
    )


def names_instead_in(sample: Sample, columns: Sequence[str]) -> dict[str, list[str]]:
    census = _Census(sample)
    return {column: names for column in columns if (names := census.instead_of(column))}


class _Census:
    """Which of the sampled reports have which of the common names, and where."""

    def __init__(self, sample: Sample) -> None:
        self._sample, self._reports = sample, sample.reports
        self._least = max(2, _MIN_GAIN * len(sample.reports))

    @cached_property
    def _common(self) -> dict[str, Finds]:
        return {
            spelling: self._finds([Name(spelling)])
            for spelling, count in self._sample.commonest(_CANDIDATES)
            if count >= self._least
        }

    def instead_of(self, column: str) -> list[str]:
        own = self._finds(report_names(column, "columns"))
        if not own or len(self._reports) - len(own) < self._least:
            return []
        covered, names = set(own), list[str]()
        for spelling, finds in sorted(self._common.items(), key=lambda it: -len(it[1])):
            gain = len(finds.keys() - covered)
            is_apart = gain >= max(self._least, (1 - _MAX_OVERLAP) * len(finds))
            if is_apart and len(names) < MAX_OTHER_NAMES and self._are_alike(own, finds):
                names.append(as_column_name(spelling))
                covered |= finds.keys()
        return names if len(covered) >= _MIN_COVERED * len(self._reports) else []

    def _finds(self, names: Sequence[Name]) -> Finds:
        found = enumerate(report.find(names) for report in self._reports)
        return {index: field for index, field in found if field}

    def _are_alike(self, ours: Finds, theirs: Finds) -> bool:
        """Reports in another language differ in every name, so it has to stand in a like place."""
        places = zip(self._place(ours), self._place(theirs), strict=True)
        is_near = all(abs(one - other) <= _MAX_DISTANCE for one, other in places)
        return is_near and _are_sections(ours) == _are_sections(theirs)

    def _place(self, finds: Finds) -> tuple[float, float]:
        """Its usual start and end, from 0 at a report's start to 1 at the end of its last field."""
        starts, ends = [], []
        for index, field in finds.items():
            others = (each[index].end for each in self._common.values() if index in each)
            length = max(1, field.end, *others)
            starts.append(field.start / length)
            ends.append(field.end / length)
        return median(starts), median(ends)


def _are_sections(finds: Finds) -> bool:
    return 2 * sum(field.is_a_section for field in finds.values()) > len(finds)
