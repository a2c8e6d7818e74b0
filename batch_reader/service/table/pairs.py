"""Comparing two columns, such as a field and the baseline's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from batch_reader.service.errors import Unfit
from batch_reader.service.query import functions
from batch_reader.service.query.columns import Column
from batch_reader.service.query.operators import Comparator
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Cells
from batch_reader.service.values.bounds import ORDERINGS
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.numbers.units import converted, family_of


@dataclass(frozen=True)
class Pair:
    """Two columns as they are read in order to be compared, and their cells."""

    batch: BatchCells
    left: Column
    right: Column
    ours: Cells
    theirs: Cells
    mismatch: str = ""  # Why they are compared as they are written, if they are.

    @property
    def is_comparable(self) -> bool:
        sides = self.ours, self.theirs
        are_filled = all(any(value is not None for value in side.values) for side in sides)
        return not are_filled or self.ours.kind.is_like(self.theirs.kind)

    def verdicts(self, operator: Comparator, rows: Sequence[int]) -> list[bool | None]:
        """None where the baseline lacks the key, or a field has no value or another unit."""
        needs_the_key = self.left.in_baseline or self.right.in_baseline
        their_rows, ours, theirs = self.batch.their_rows, self.ours.values, self.theirs.values
        return [
            None
            if needs_the_key and their_rows[row] is None
            else self._verdict(operator, ours[row], theirs[row])
            for row in rows
        ]

    def _verdict(self, operator: Comparator, our: Any, their: Any) -> bool | None:
        our_kind, their_kind = self.ours.kind, self.theirs.kind
        if our is None or their is None:
            if not (self.left.built_in and self.right.built_in) or operator.test in ORDERINGS:
                return None
            return (our is their) != bool(operator.negates)
        if isinstance(our_kind, Amounts) and isinstance(their_kind, Amounts):
            if family_of(our[1]) != family_of(their[1]):
                return None
            their = converted(their[0], their[1], our[1]), our[1]
        if operator.test not in ORDERINGS:
            return (_keys(our_kind, our) == _keys(their_kind, their)) != bool(operator.negates)
        (our,), (their,) = our_kind.magnitudes([our]), their_kind.magnitudes([their])
        return None if our is None or their is None else bool(ORDERINGS[operator.test](our, their))


def compared(
    batch: BatchCells, left: Column, operator: Comparator, right: Column, rows: Sequence[int]
) -> list[bool | None]:
    if operator.test not in ORDERINGS:
        return paired_for_equality(batch, left, right).verdicts(operator, rows)
    pair = _paired(batch, left, right)
    if not pair.is_comparable:
        raise _of_two_kinds(pair)
    return pair.verdicts(operator, rows)


def paired_for_equality(batch: BatchCells, left: Column, right: Column) -> Pair:
    """Values of two kinds are compared as they are written."""
    pair = _paired(batch, left, right)
    if pair.is_comparable:
        return pair
    if left.function:
        raise _of_two_kinds(pair)
    left, right = left.read_as(functions.TEXT), right.read_as(functions.TEXT)
    return Pair(batch, left, right, batch.cells(left), batch.cells(right), str(_of_two_kinds(pair)))


def _paired(batch: BatchCells, left: Column, right: Column) -> Pair:
    left, right = batch.as_counted(left), batch.as_counted(right)
    ours, theirs = batch.cells(left), batch.cells(right)
    if _says_more(ours.kind, theirs.kind) and not right.function:
        theirs = batch.cells(right, ours.kind)
    elif _says_more(theirs.kind, ours.kind):
        ours = batch.cells(left, theirs.kind)
    return Pair(batch, left, right, ours, theirs)


def _says_more(kind: Kind, other: Kind) -> bool:
    """Whether to read both columns of a comparison, such as `Risk > baseline.Risk`, as `kind`.

    That is so if `kind` has a set of choices that `other` does not share, or a unit where `other`
    has none.
    """
    if isinstance(kind, Words) and isinstance(other, Words):
        return kind.is_checked and not other.is_like(kind)
    if isinstance(kind, Amounts) and isinstance(other, Amounts):
        return bool(kind.only) and not other.targets
    return False


def _of_two_kinds(pair: Pair) -> Unfit:
    ours, theirs = pair.ours.kind.description, pair.theirs.kind.description
    return Unfit(f"one side is a {ours}, and the other a {theirs}")


def _keys(kind: Kind, value: Any) -> set[Any]:
    if isinstance(kind, Amounts):
        return {value[0]}
    return {key for key, _ in kind.keys(value)}
