"""Comparing two columns, such as a field and the baseline's."""

from collections.abc import Sequence
from typing import Any

from batch_reader.service.errors import Unfit
from batch_reader.service.query import functions
from batch_reader.service.query.columns import Column
from batch_reader.service.query.operators import Comparator
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Cells
from batch_reader.service.values.bounds import ORDERINGS
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.numbers.units import converted, family_of


def paired(batch: BatchCells, left: Column, right: Column) -> tuple[Cells, Cells]:
    """Both sides' cells. Two choices are read on one scale, so that their spellings join."""
    ours, theirs = batch.counted(left), batch.counted(right)
    if isinstance(ours.kind, Words) and isinstance(theirs.kind, Words):
        if ours.kind.is_checked and not (theirs.kind.is_like(ours.kind) or right.function):
            theirs = batch.cells(right, ours.kind)
        elif theirs.kind.is_checked and not ours.kind.is_like(theirs.kind):
            ours = batch.cells(left, theirs.kind)
    return ours, theirs


def are_comparable(ours: Cells, theirs: Cells) -> bool:
    are_filled = all(any(value is not None for value in side.values) for side in (ours, theirs))
    return not are_filled or ours.kind.is_like(theirs.kind)


def compared(
    batch: BatchCells, left: Column, operator: Comparator, right: Column, rows: Sequence[int]
) -> list[bool | None]:
    """None where the baseline lacks the key, or a field has no value or another unit."""
    ours, theirs = paired(batch, left, right)
    if not are_comparable(ours, theirs):
        if operator.test in ORDERINGS or left.function:
            raise Unfit(
                f"one side is a {ours.kind.description}, and the other a {theirs.kind.description}"
            )
        ours, theirs = (batch.cells(side.read_as(functions.TEXT)) for side in (left, right))
    needs_the_key = left.in_baseline or right.in_baseline
    needs_both_values = not (left.built_in and right.built_in)

    def verdict(row: int) -> bool | None:
        our, their = ours.values[row], theirs.values[row]
        if needs_the_key and batch.their_rows[row] is None:
            return None
        if our is None or their is None:
            if needs_both_values or operator.test in ORDERINGS:
                return None
            return (our is their) != bool(operator.negates)
        if isinstance(ours.kind, Amounts) and isinstance(theirs.kind, Amounts):
            if family_of(our[1]) != family_of(their[1]):
                return None
            their = converted(their[0], their[1], our[1]), our[1]
        if operator.test not in ORDERINGS:
            return (_keys(ours, our) == _keys(theirs, their)) != bool(operator.negates)
        (our,), (their,) = ours.kind.magnitudes([our]), theirs.kind.magnitudes([their])
        return None if our is None or their is None else bool(ORDERINGS[operator.test](our, their))

    return list(map(verdict, rows))


def _keys(cells: Cells, value: Any) -> set[Any]:
    if isinstance(cells.kind, Amounts):
        return {value[0]}
    return {key for key, _ in cells.kind.keys(value)}
