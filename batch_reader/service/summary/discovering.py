"""The fields that a sample of the reports suggests, under all their names."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median, mode

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.query.spelling import as_column_name
from batch_reader.service.reports.common_names import names_of
from batch_reader.service.reports.entries import SECTIONS, Place
from batch_reader.service.reports.names import Name, name_key
from batch_reader.service.reports.scanner import Report
from batch_reader.service.table.cells import Cell, Cells
from batch_reader.service.table.deciding import decide
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.fields import mentions_in
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.mentions import Mention

MIN_SHARE = 0.1
MAX_NAMES = 4  # Of one field.

_CANDIDATES = 90
_RARE_SHARE = 0.05  # Enough for another name of a field.
_STATED_NAMES = ("answer", "答案")  # Models give these in a sentence more often than as a label.
_PLACED = 9  # Reports, from which a field's place is judged.
_AGREEMENT = 0.8
_MAX_OVERLAP = 0.1  # Of the reports with another name, which may have both.
_MAX_DISTANCE = 0.25  # Between where two names stand, as a part of their reports.


@dataclass(frozen=True, eq=False)
class Candidate:
    names: tuple[Name, ...]
    reports: Sequence[Report]

    @property
    def name(self) -> str:
        return self.names[0].text

    @property
    def column(self) -> str:
        return "|".join(as_column_name(name.text) for name in self.names)

    @cached_property
    def cells(self) -> Cells:
        # Searching sentences for each name would take most of a summary's time.
        with_doubtful = self.names[0].key in _STATED_NAMES
        reports = with_checkpoints(self.reports, every=5)
        return decide([mentions_in(it, self.names, with_doubtful=with_doubtful) for it in reports])

    @property
    def kind(self) -> Kind:
        return self.cells.kind

    @cached_property
    def having(self) -> dict[int, Mention]:
        """By the report's index."""
        cells: Sequence[Cell] = self.cells.cells or ()
        return {index: cell.mention for index, cell in enumerate(cells) if cell.mention}

    @cached_property
    def keys(self) -> dict[int, Hashable]:
        """Of its values, by the report's index."""
        filled = ((index, value) for index, value in enumerate(self.cells.values) if value)
        return {index: next(iter(self.kind.keys(value)))[0] for index, value in filled}

    @property
    def share(self) -> float:
        return len(self.having) / len(self.reports)

    @cached_property
    def counts(self) -> Counter[Hashable]:
        return Counter(
            key for index, key in self.keys.items() if not self.having[index].is_unstated
        )

    @cached_property
    def place(self) -> float:
        """Where it usually stands, from 0 at a report's start to 1 at its end."""
        reports = (self.reports[index] for index in list(self.having)[:_PLACED])
        found = ((report.likeliest(self.names), len(report.text)) for report in reports)
        return median([entry.start / length for entry, length in found if entry] or [1])

    @cached_property
    def section(self) -> str:
        """The usual one."""
        return mode(mention.where.section for mention in self.having.values())

    @property
    def are_sections(self) -> bool:
        sections = sum(
            mention.where.place in (*SECTIONS, Place.TITLED) for mention in self.having.values()
        )
        return 2 * sections > len(self.having)


def candidates_in(reports: Sequence[Report]) -> list[Candidate]:
    """The commonest first."""
    counts = names_of(with_checkpoints(reports, every=1))
    rare = max(_RARE_SHARE * len(reports), min(2, len(reports)))
    spellings = [name for name, count in counts.items() if count >= rare][:_CANDIDATES]
    stated = [name for name in _STATED_NAMES if name not in map(name_key, spellings)]
    candidates = (Candidate((Name(spelling),), reports) for spelling in (*spellings, *stated))
    found = [candidate for candidate in candidates if len(candidate.having) >= max(rare, 1)]
    return sorted(found, key=lambda candidate: -len(candidate.having))


def joined(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each takes in the later ones that are other names for it. Rare ones are left out."""
    fields, rest = list[Candidate](), list(candidates)
    while rest:
        field, *rest = rest
        for other in list(rest):
            if _is_the_same(field, other):
                rest.remove(other)
                adds_values = other.keys.keys() - field.having.keys()
                if adds_values and len(field.names) < MAX_NAMES:
                    field = Candidate((*field.names, *other.names), field.reports)
        if field.share >= MIN_SHARE:
            fields.append(field)
    return fields


def _is_the_same(field: Candidate, other: Candidate) -> bool:
    are_prose = all(one.are_sections and not one.kind.is_checked for one in (field, other))
    are_alike = field.kind.is_like(other.kind) and field.kind.description == other.kind.description
    if not (are_prose or are_alike):
        return False
    both = field.keys.keys() & other.keys.keys()
    ours, theirs = field.names[0].spelling.core, other.names[0].spelling.core
    are_related = (
        field.names[0].starts_a_word_of(theirs)
        or other.names[0].starts_a_word_of(ours)
        or ours == theirs
    )
    if len(both) > _MAX_OVERLAP * len(other.keys):
        agreeing = sum(field.keys[index] == other.keys[index] for index in both)
        is_a_translation = ours.isascii() != theirs.isascii() and field.kind.is_checked
        return (are_related or is_a_translation) and agreeing >= _AGREEMENT * len(both)
    # Reports in another language differ in every name, so it has to stand in a like place.
    if field.are_sections != other.are_sections or abs(field.place - other.place) > _MAX_DISTANCE:
        return False
    shares_values = are_related and field.counts.keys() & other.counts.keys()
    if isinstance(field.kind, Words) and (field.kind.scale or shares_values):
        return True
    return ours == theirs or (_is_last(field) and _is_last(other) and not field.kind.is_checked)


def _is_last(candidate: Candidate) -> bool:
    return candidate.are_sections and candidate.place > 1 - _MAX_DISTANCE
