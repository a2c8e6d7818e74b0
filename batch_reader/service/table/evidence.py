"""What a scan counts beside its rows. The notes are worked out from it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import Column
from batch_reader.service.columns.kinds import DAY, NAME, NUMBER, TEXT, Names, has_value
from batch_reader.service.db.scan import Chunk
from batch_reader.service.language.comparisons import Comparison, ReadAs
from batch_reader.service.language.operators import EQUALS
from batch_reader.service.language.query import Query
from batch_reader.service.reports.values import loosely, starts_with_word

BARE_FRACTION = "none"  # As a unit: 0.7, which may be meant as 70%.
WITHOUT_A_REPORT = "without a report"
WITHOUT_A_VALUE = "without a value"

_MAX_VALUES = 500  # Different ones of a column, among which the commonest are found.
_VALUE_CHARS = 60


class Use(NamedTuple):
    """A text column out of which something is read."""

    text: Column
    read_as: ReadAs
    typed: Column | None = None
    only_sorts: bool = False  # Then a text that is no number is as good as any.


class Readings(NamedTuple):
    """How many of a column's values were what."""

    numbers: int = 0
    dates: int = 0
    neither: int = 0
    no_number: int = 0
    no_date: int = 0
    no_choice: int = 0
    in_prose: int = 0
    sorted_as_text: int = 0

    @property
    def are_dates(self) -> bool:
        return self.dates >= max(self.numbers, 1)


class Evidence:
    """Counts by column and by what was seen."""

    def __init__(self, query: Query, counted: Iterable[Column] = ()) -> None:
        """Of the matching items, it counts those for which a column in `counted` is true."""
        self.counts: dict[str, Counter[Hashable]] = defaultdict(Counter)
        self._counted = list(counted)
        self._fields = {it.name: it.found for it in query.named_columns if it.found}
        early = [each for it in query.conditions if not it.reads_reports for each in it.comparisons]
        late = [each for each in query.comparisons if each not in early]
        self._early, self._late = list(filter(_is_watched, early)), list(filter(_is_watched, late))
        # A value that does not fit is counted where it first matters: before its condition
        # applies, or else among the matches.
        self._early_uses = _without([*_compared(early), *_typed_subjects(early)], [])
        self._late_uses = _without([*_compared(late), *_typed_subjects(late)], self._early_uses)
        typed = [_typed(column) for column in query.named_columns if column.read_from]
        self._final_uses = _without(
            [*typed, *_totalled_or_sorted(query)], self._early_uses + self._late_uses
        )
        # A negation is also met by an item that has no report, or no value.
        negations = (it for it in query.comparisons if it.operator.negates and "" not in it.values)
        subjects = dict.fromkeys(column for it in negations for column in it.subjects)
        self._negated = [it for it in subjects if it.reads_reports and not it.joined]

    @property
    def columns(self) -> list[Column]:
        """What the scan has to fetch for it."""
        uses = (*self._late_uses, *self._final_uses)
        return [*self._fields.values(), *self._counted, *(use.text for use in uses)]

    def before_any(self, chunk: Chunk) -> None:
        self._see(chunk, self._early_uses, self._early)

    def before_reports(self, chunk: Chunk) -> None:
        for name, column in self._fields.items():
            found = column.values(chunk)
            missing = found.count(False)
            self.counts[name]["missing"] += missing
            self.counts[name]["found"] += len(found) - missing - found.count(None)
            self.counts[name]["repeated"] += sum(each.repeated for each in found if each)
        self._see(chunk, self._late_uses, self._late)

    def of_matches(self, chunk: Chunk) -> None:
        self._see(chunk, self._final_uses, ())
        for column in self._counted:
            self.counts[""][column] += sum(map(bool, column.values(chunk)))
        if self._negated:
            self._see_what_is_absent(chunk)

    def merge(self, later: "Evidence") -> None:
        for name, counts in later.counts.items():
            self.counts[name].update(counts)

    def adopt(self, earlier: "Evidence") -> None:
        """For the columns of the scan that chose this one's items, takes that scan's counts."""
        self.counts |= {name: counts for name, counts in earlier.counts.items() if name}
        self.counts[""][WITHOUT_A_REPORT] = earlier.counts[""][WITHOUT_A_REPORT]

    def per_column(self, what: Hashable) -> dict[str, int]:
        return {name: counts[what] for name, counts in self.counts.items() if name and counts[what]}

    def readings(self, name: str) -> Readings:
        counts = self.counts.get(name, Counter())
        return Readings(*(counts[field] for field in Readings._fields))

    def tagged(self, name: str, tag: str) -> Counter[Any]:
        """Such as a column's units, or its values."""
        counts = self.counts.get(name, {}).items()
        return Counter({it[1]: n for it, n in counts if isinstance(it, tuple) and it[0] == tag})

    def _see(self, chunk: Chunk, uses: Sequence[Use], equalities: Sequence[Comparison]) -> None:
        for use in uses:
            texts = use.text.values(chunk)
            counts = self.counts[use.text.name]
            if use.read_as is ReadAs.CHOICE and use.typed:
                cells = zip(texts, use.typed.values(chunk), strict=True)
                counts["no_choice"] += sum(has_value(text) and cell is None for text, cell in cells)
                continue
            for text, times in Counter(filter(has_value, texts)).items():
                for what in _what_it_is(text, use):
                    counts[what] += times
        for comparison in equalities:
            self._see_an_equality(chunk, comparison)

    def _see_what_is_absent(self, chunk: Chunk) -> None:
        reports = built_in.REPORT.values(chunk)
        self.counts[""][WITHOUT_A_REPORT] += sum(not report for report in reports)
        for column in self._negated:
            if column.found:
                cells = zip(reports, column.values(chunk), strict=True)
                lacking = sum(bool(report) and not has_value(cell) for report, cell in cells)
                self.counts[column.name][WITHOUT_A_VALUE] += lacking

    def _see_an_equality(self, chunk: Chunk, comparison: Comparison) -> None:
        column = comparison.subjects[0]
        kind, counts = column.kind, self.counts[column.name]
        met = ("met", comparison.values)
        if counts[met] and kind is not TEXT:
            return
        is_equal = kind.equals(comparison.values)
        starts = [loosely(each) for each in comparison.values]
        for value, times in Counter(filter(has_value, column.values(chunk))).items():
            if is_equal(value):
                counts[met] += times
                continue
            if kind is TEXT and any(
                starts_with_word(loosely(TEXT.line(value)), it) for it in starts
            ):
                counts["near_misses"] += times
            if not counts[met] and len(counts) < _MAX_VALUES:
                counts["value", TEXT.line(value)[:_VALUE_CHARS]] += times
        counts["compared", comparison.values] = 1


def _what_it_is(text: str, use: Use) -> list[Hashable]:
    kind = use.text.kind
    assert isinstance(kind, Names)  # noqa: S101 - only texts are read
    if use.read_as is ReadAs.DATE:
        return [] if kind.moment(text) else ["no_date"]
    if use.read_as is ReadAs.EITHER and isinstance(kind.magnitude(text), datetime):
        return ["dates"]
    if (amount := kind.amount(text)) is None:
        if use.read_as is ReadAs.NUMBER:
            return ["no_number"]
        return ["sorted_as_text" if use.only_sorts else "neither"]
    unit = amount.unit or (BARE_FRACTION if 0 < amount.number < 1 else "")
    seen: list[Hashable] = ["numbers"]
    if amount.in_prose:
        seen.append("in_prose")
    if unit:
        seen.append(("unit", unit))
    return seen


def _is_watched(comparison: Comparison) -> bool:
    """An equality that a typing error, or a padded value, would fail in silence."""
    is_an_equality = comparison.operator.test == EQUALS and len(comparison.subjects) == 1
    is_free_text = comparison.subjects[0].kind in (TEXT, NAME)
    return is_an_equality and is_free_text and all(comparison.values)


def _typed_subjects(comparisons: Iterable[Comparison]) -> list[Use]:
    return [_typed(column) for it in comparisons for column in it.subjects if column.read_from]


def _typed(column: Column) -> Use:
    read_as = {NUMBER: ReadAs.NUMBER, DAY: ReadAs.DATE}.get(column.kind, ReadAs.CHOICE)
    return Use(column.read_from or column, read_as, column)


def _compared(comparisons: Iterable[Comparison]) -> list[Use]:
    uses = [
        Use(column, comparison.read_as)
        for comparison in comparisons
        for column in comparison.subjects
        if comparison.read_as and column.kind.is_text
    ]
    return _without(uses, [])


def _totalled_or_sorted(query: Query) -> list[Use]:
    # The strictest reading of a column comes first, and is the one that is counted.
    totals = sorted(query.aggregates or (), key=lambda it: it.read_as is not ReadAs.NUMBER)
    uses = [Use(each.column, each.read_as) for each in totals if each.column.kind.is_text]
    if isinstance(query.sort, Column) and query.sort.kind is TEXT:
        uses.append(Use(query.sort, ReadAs.EITHER, only_sorts=True))
    return uses


def _without(uses: Iterable[Use], counted: Sequence[Use]) -> list[Use]:
    """One use of each column, so that no value is counted twice."""
    taken, kept = {use.text for use in counted}, []
    for use in uses:
        if use.text not in taken:
            taken.add(use.text)
            kept.append(use)
    return kept
