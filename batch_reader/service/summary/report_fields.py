"""The fields that many reports have, each in the spelling that reads it best."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase

from batch_reader.service.columns.kinds import TEXT
from batch_reader.service.columns.of_reports import AS_A_DATE, AS_A_NUMBER, as_a_choice
from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.spelling import as_choice, as_column_name
from batch_reader.service.reports.choices import Choices
from batch_reader.service.reports.fields import Field
from batch_reader.service.reports.names import Name
from batch_reader.service.reports.shortening import clipped
from batch_reader.service.reports.wrapping import first_line
from batch_reader.service.summary.likely_choices import (
    FITTING_SHARE,
    in_their_order,
    likely_choices,
)
from batch_reader.service.table.sampling import Sample, sample_of

MAX_FIELDS = 20
MIN_SHARE = 0.1

_EXAMPLE_CHARS = 40
# A code, or the number of a list's first entry.
_NO_AMOUNT = re.compile(r"\s*+(?:0[0-9]|[0-9]++-?[A-Za-z][-\w]*[0-9]|[(（]?1[.)）、] ?\D{12})")
_STATED_NAMES = ("answer", "答案")  # Models give these in a sentence more often than as a label.
_A_LETTER = as_a_choice(Choices([[letter] for letter in ascii_uppercase[:10]]))


@dataclass(frozen=True)
class ReportField:
    name: str
    share: float
    example: str
    column: str
    values: dict[str, int] = field(default_factory=dict)  # Of a choice: its counts in the sample.
    ordered: bool = False

    @property
    def is_a_number(self) -> bool:
        return self.column.startswith("number(")


def report_fields(
    snapshot: Snapshot, positions: Sequence[int] | None = None
) -> tuple[ReportField, ...]:
    """Of the reports at these positions, or else of all that succeeded. The commonest is first."""
    return fields_in(snapshot, lambda: sample_of(snapshot, positions))


def fields_in(snapshot: Snapshot, sample: Callable[[], Sample]) -> tuple[ReportField, ...]:
    """The same, for a caller who has more to read from the sample."""
    return snapshot.remembered("fields", lambda: _fields(sample()), lambda _: snapshot.unfinished)


def _fields(sample: Sample) -> tuple[ReportField, ...]:
    least = max(MIN_SHARE * len(sample.reports), min(2, len(sample.reports)), 1)
    fields = list[ReportField]()
    for spelling, count in sample.commonest(2 * MAX_FIELDS):
        if count < least or len(fields) == MAX_FIELDS:
            break
        names = [Name(spelling)]
        reports = with_checkpoints(sample.reports, every=5)
        found = [each for report in reports if (each := report.find(names))]
        if len(found) >= least:
            fields.append(_field(as_column_name(spelling), found, len(sample.reports)))
    for name in _STATED_NAMES:
        fields = _with_the_stated(name, fields, sample, least)
    return tuple(sorted(fields, key=lambda each: -each.share)[:MAX_FIELDS])


def _with_the_stated(
    name: str, fields: list[ReportField], sample: Sample, least: float
) -> list[ReportField]:
    """`The answer is (C)` makes a field that only its typed spelling reads."""
    names = [Name(name)]
    others = [each for each in fields if not names[0].is_spelled(each.name)]
    best = max((each.share for each in fields if each not in others), default=0)
    for reading in (_A_LETTER, AS_A_NUMBER):
        reports = with_checkpoints(sample.reports, every=5)
        found = [it for report in reports if (it := report.find_typed(names, reading.starts))]
        if len(found) < least:
            continue
        stated = _field(name, found, len(sample.reports))
        if stated.share > best and stated.column != name:
            return [*others, stated]
    return fields


def _field(name: str, found: Sequence[Field], sampled: int) -> ReportField:
    values = [each.value for each in found]
    share, example = round(len(found) / sampled, 2), clipped(first_line(values[0]), _EXAMPLE_CHARS)
    enough = FITTING_SHARE * len(values)
    if sum(map(AS_A_DATE.starts, values)) >= enough:
        return ReportField(name, share, example, f"date({name})")
    if sum(AS_A_NUMBER.starts(it) and not _NO_AMOUNT.match(it) for it in values) >= enough:
        return ReportField(name, share, example, f"number({name})")
    lines = [TEXT.line(each.value) for each in found]
    choices = likely_choices(
        lines, are_sections=2 * sum(it.is_a_section for it in found) > len(found)
    )
    read = as_a_choice(Choices([[each] for each in choices])).read
    counts = Counter(filter(None, map(read, values)))
    if counts.total() < enough:
        return ReportField(name, share, example, name)
    choices, ordered = in_their_order([each for each, _ in counts.most_common()])
    by_choice = {each: counts[each] for each in choices}
    return ReportField(name, share, example, as_choice(name, choices), by_choice, ordered)
