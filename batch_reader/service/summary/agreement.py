"""How far a column agrees with the baseline's: a run with its labels, or one judge with another.

Two values agree exactly where the table's condition `X = baseline.Y` holds.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from statistics import StatisticsError, correlation, fmean
from typing import Any

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.errors import Unfit
from batch_reader.service.query.columns import Column
from batch_reader.service.query.operators import BY_NAME, EQUALS
from batch_reader.service.summary.confusion import Confusion, to_six_digits
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Empty
from batch_reader.service.table.pairs import Pair, paired_for_equality
from batch_reader.service.values.lists import ENTRIES
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.numbers.units import converted, family_of


@dataclass(frozen=True, kw_only=True)
class Agreement:
    column: str
    against: str
    items: int  # The baseline's keys that have a value.
    agree: int
    differ: int
    empty: int  # This batch has no value for them, or lacks the key.
    accuracy: float
    unread_in_baseline: int | None = None  # Texts that give no value, and so are no items.
    mean_absolute_error: float | None = None
    correlation: float | None = None  # Pearson's.
    values: dict[str, dict[str, Any]] = field(default_factory=dict)
    # By the baseline's value, and then by this batch's, where "" stands for none.
    confusion: dict[str, dict[str, int]] = field(default_factory=dict)
    # The rest is for people.
    table: Confusion | None = field(default=None, repr=False)
    absent: int = field(default=0, repr=False)  # Of `empty`: keys that this batch lacks.

    @property
    def given(self) -> dict[str, Any]:
        """What an answer says of it."""
        told = {part.name: getattr(self, part.name) for part in fields(self) if part.repr}
        return {name: value for name, value in told.items() if value not in (None, {})}


def agreement_of(batch: BatchCells, left: Column, right: Column) -> Agreement | None:
    """None if the baseline has no value to compare with."""
    pair = paired_for_equality(batch, left, right)
    of_the_baseline = batch.in_the_baseline(pair.right, pair.theirs.kind)
    shared = set(batch.their_rows)
    absent = [
        value
        for row, value in enumerate(of_the_baseline.values)
        if row not in shared and _is_given(value)
    ]
    rows = [row for row, value in enumerate(pair.theirs.values) if _is_given(value)]
    if not (items := len(rows) + len(absent)):
        return None

    filled = [row for row in rows if _is_given(pair.ours.values[row])]
    verdicts = pair.verdicts(BY_NAME[EQUALS], filled)
    answered = [row for row, verdict in zip(filled, verdicts, strict=True) if verdict is not None]
    agree = verdicts.count(True)
    if pair.mismatch and answered and not agree:  # An accuracy of 0 would blame the replies.
        raise Unfit(pair.mismatch)
    unread = sum(cell.empty is Empty.UNFIT for cell in of_the_baseline.cells or ())
    agreement = Agreement(
        column=left.spelling,
        against=right.spelling.removeprefix("baseline."),
        items=items,
        agree=agree,
        differ=len(answered) - agree,
        empty=items - len(answered),
        accuracy=to_six_digits(agree / items),
        unread_in_baseline=unread or None,
        absent=len(absent),
    )
    if isinstance(pair.ours.kind, Amounts) and answered:
        agreement = _with_errors(agreement, pair, answered)
    if ENTRIES in (pair.ours.kind, pair.theirs.kind):  # A report has several entries of a list.
        return agreement
    if pair.ours.has_long_texts or pair.theirs.has_long_texts:
        return agreement
    return _with_values(agreement, pair, rows, set(answered), absent)


def _is_given(value: Any) -> bool:
    return value is not None and value != ""


def _with_errors(agreement: Agreement, pair: Pair, rows: Sequence[int]) -> Agreement:
    """In the unit of this batch's first number."""
    _, unit = pair.ours.values[rows[0]]
    rows = [row for row in rows if family_of(pair.ours.values[row][1]) == family_of(unit)]
    ours, theirs = (
        [converted(number, its_unit, unit) for number, its_unit in map(values.__getitem__, rows)]
        for values in (pair.ours.values, pair.theirs.values)
    )
    error = fmean(abs(our - their) for our, their in zip(ours, theirs, strict=True))
    try:
        pearson = to_six_digits(correlation(ours, theirs))
    except StatisticsError:  # One side never varies.
        pearson = None
    return replace(agreement, mean_absolute_error=to_six_digits(error), correlation=pearson)


def _with_values(
    agreement: Agreement, pair: Pair, rows: Sequence[int], answered: set[int], absent: Sequence[Any]
) -> Agreement:
    """Adds how often each of the baseline's values met each of ours, unless there are too many.

    `absent` holds the baseline's values for the keys that this batch lacks.
    """
    ours, theirs = pair.ours.values, pair.theirs.values
    met = Counter(
        (theirs[row], ours[row] if row in answered else None) for row in with_checkpoints(rows)
    )
    # The commonest come first, so that their spelling names a value.
    if (table := Confusion.of(pair, dict(met.most_common()), Counter(absent))) is None:
        return agreement
    return replace(agreement, values=table.scores, confusion=table.by_label, table=table)
