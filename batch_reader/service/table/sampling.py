"""Which columns a batch's reports offer, from a sample of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from random import Random

from batch_reader.service.columns import built_in
from batch_reader.service.columns.built_in import sources_of
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.naming import as_column_name
from batch_reader.service.reports.fields import Report
from batch_reader.service.reports.names import Name, name_key
from batch_reader.service.reports.shortening import clipped
from batch_reader.service.reports.values import first_line
from batches.statuses import ItemStatus

EMPTY_ANSWER = "No response generated"  # The host's report for a run that said nothing.

MAX_SAMPLED = 100
MAX_SAMPLED_CHARS = 400_000  # Long reports end the sample early.
MAX_FIELDS = 20
MIN_SHARE = 0.1

_SAMPLED_AT_ONCE = 20
_READ_CHARS = 100_000  # Of one report: the host's default ceiling.
_MAX_NAME_CHARS = 60
_EXAMPLE_CHARS = 40
_NEAREST = 4


@dataclass(frozen=True)
class ReportField:
    name: str
    share: float
    example: str


class Sample:
    def __init__(self, snapshot: Snapshot, positions: Sequence[int]) -> None:
        self.reports: list[Report] = []
        self.counts = Counter[str]()
        self.first: dict[str, tuple[str, Report]] = {}  # Each name's spelling, and where it stood.
        for text in _sampled_texts(snapshot, positions):
            self.reports.append(report := Report(text))
            spellings = (each for each in report.names() if len(each) <= _MAX_NAME_CHARS)
            names = {name_key(each): each for each in spellings if '"' not in each}
            self.counts.update(key for key in names if key and not key.isdigit())
            for key in names.keys() - self.first.keys():
                self.first[key] = names[key], report


def _sampled_texts(snapshot: Snapshot, positions: Sequence[int]) -> Iterator[str]:
    # Seeded, so that the same batch gives the same answer. Every nth could follow a pattern.
    chosen = Random(0).sample(positions, min(len(positions), MAX_SAMPLED))  # noqa: S311
    chars = 0
    while chosen and chars < MAX_SAMPLED_CHARS:
        items, chosen = snapshot.items_at(chosen[:_SAMPLED_AT_ONCE]), chosen[_SAMPLED_AT_ONCE:]
        for chunk in snapshot.scan.whole(items, sources_of([built_in.REPORT])):
            for text in filter(None, built_in.REPORT.values(chunk)):
                chars += len(text)
                if text != EMPTY_ANSWER:
                    yield text[:_READ_CHARS]


def report_fields(snapshot: Snapshot, positions: Sequence[int]) -> tuple[ReportField, ...]:
    """The names that many of the reports at these positions have, the commonest first."""
    sample, fields = Sample(snapshot, positions), list[ReportField]()
    for key, count in sample.counts.most_common(3 * MAX_FIELDS):
        share = count / len(sample.reports)
        if share < MIN_SHARE or count < min(2, len(sample.reports)) or len(fields) == MAX_FIELDS:
            break
        spelling, report = sample.first[key]
        if found := report.find([Name(spelling)]):
            example = clipped(first_line(found.value), _EXAMPLE_CHARS)
            fields.append(ReportField(as_column_name(spelling), round(share, 2), example))
    return tuple(fields)


def offered_fields(snapshot: Snapshot) -> tuple[ReportField, ...]:
    """The summary's `report_fields`, without the rest of a summary."""
    return snapshot.remembered(
        "fields",
        lambda: report_fields(snapshot, _succeeded(snapshot)),
        lambda _: snapshot.unfinished,
    )


def _succeeded(snapshot: Snapshot) -> list[int]:
    chunks = snapshot.scan.whole(snapshot.items.filter(status=ItemStatus.SUCCEEDED), [])
    return [position for chunk in chunks for position in chunk.positions]


def nearest_names(snapshot: Snapshot, absent: Sequence[str]) -> dict[str, list[str]]:
    """For each name, the closest that exist, or else the commonest."""
    if not absent:
        return {}
    sample = Sample(snapshot, _succeeded(snapshot))
    common = {
        key: as_column_name(sample.first[key][0]) for key, _ in sample.counts.most_common(200)
    }
    known = {key: column.name for key, column in built_in.BY_KEY.items()} | common

    def nearest(name: str) -> list[str]:
        key = name_key(name.removeprefix("baseline.").removeprefix("report."))
        sharing_a_word = [each for each in known if set(each.split()) & set(key.split())]
        close = dict.fromkeys([*get_close_matches(key, known), *sharing_a_word]) or common
        return [known[each] for each in list(close)[:_NEAREST]]

    return {name: nearest(name) for name in absent}
