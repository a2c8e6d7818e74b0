"""One field as the summary gives it: its example, and if it leads, its counts."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from typing import Any

from batch_reader.service.query import built_in
from batch_reader.service.query.aggregates import function_named
from batch_reader.service.query.columns import Column, Namer
from batch_reader.service.summary.discovering import Candidate
from batch_reader.service.summary.histograms import Bin, histogram
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Cells
from batch_reader.service.table.groups import groups_of, in_order
from batch_reader.service.text.shortening import clipped
from batch_reader.service.text.wrapping import first_line
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.lists import ENTRIES
from batch_reader.service.values.numbers.kind import Amounts

MAX_VALUES = 30  # Of a choice. It has more only where stray texts stand among its values.
MAX_ENTRIES = 8

_OFFERED_VALUES = 8
_EXAMPLE_CHARS = 40
_EXTREMES = 3
_FIGURES = ("min", "median", "mean", "max")


@dataclass(frozen=True, kw_only=True)
class ReportField:
    name: str
    column: str
    kind: str
    share: float
    example: str
    values: dict[str, int] = field(default_factory=dict)  # Of a choice or a list.
    ordered: bool = False
    sampled_from: int | None = None  # The number of reports, if a sample of them was counted.
    # The rest is only for one that leads.
    reports: int | None = None
    other_values: int | None = None  # How many more a choice has.
    numbers: dict[str, Any] = field(default_factory=dict)
    lowest: tuple[str, ...] = ()  # Keys.
    highest: tuple[str, ...] = ()
    bins: tuple[Bin, ...] = field(default=(), repr=False)
    plain_column: str = field(default="", repr=False)  # Where `column` keeps to one unit.

    @property
    def given(self) -> dict[str, Any]:
        """What an answer says of it."""
        told = {part.name: getattr(self, part.name) for part in fields(self) if part.repr}
        return {
            name: value for name, value in told.items() if value or name in ("ordered", "example")
        }


def offered(candidate: Candidate, sampled_from: int | None) -> ReportField:
    kind, cells = candidate.kind, candidate.cells
    filled = [mention for index, mention in candidate.having.items() if index in candidate.keys]
    is_few = isinstance(kind, Words) and len(candidate.counts) <= min(
        _OFFERED_VALUES, len(filled) / 2
    )
    return ReportField(
        name=candidate.name,
        column=candidate.column,
        plain_column=candidate.column,
        kind=kind.name,
        share=round(candidate.share, 2),
        example=clipped(
            first_line(next(iter(filled or candidate.having.values())).text), _EXAMPLE_CHARS
        ),
        values=values_of(cells, range(len(cells.values))) if is_few else {},
        ordered=isinstance(kind, Words) and kind.scale is not None,
        sampled_from=sampled_from if is_few else None,
    )


def counted(
    offer: ReportField, batch: BatchCells, column: Column, rows: Sequence[int]
) -> ReportField:
    """Over these reports, which also decide its kind."""
    cells = batch.counted(column)
    if isinstance(cells.kind, Amounts) and cells.kind.only is None and cells.kind.targets:
        offer = replace(offer, column=f"number({offer.column}, {cells.kind.targets[0]})")
        cells = batch.cells(Namer().column(offer.column, "columns"))
    filled = [row for row in rows if cells.values[row] is not None]
    offer = replace(
        offer,
        kind=cells.kind.name,
        share=round(len(filled) / len(rows), 2),
        reports=len(filled),
        values={},
        ordered=isinstance(cells.kind, Words) and cells.kind.scale is not None,
    )
    if isinstance(cells.kind, Amounts) and filled:
        return _with_numbers(offer, cells, filled, batch.store[built_in.ITEM_KEY])
    if cells.kind is ENTRIES:
        return replace(offer, values=dict(islice(values_of(cells, filled).items(), MAX_ENTRIES)))
    values = values_of(cells, filled) if isinstance(cells.kind, Words) else {}
    return replace(
        offer,
        values=dict(islice(values.items(), MAX_VALUES)),
        other_values=max(len(values) - MAX_VALUES, 0) or None,
    )


def values_of(cells: Cells, rows: Sequence[int]) -> dict[str, int]:
    """With the number of reports: in the order of their scale, and else the commonest first."""
    filled = [row for row in rows if cells.values[row] is not None]
    groups = sorted(
        groups_of([cells], filled, most=sys.maxsize), key=lambda group: -len(group.rows)
    )
    if isinstance(cells.kind, Words) and cells.kind.is_checked:
        ranks = cells.magnitudes([group.rows[0] for group in groups])
        groups = [groups[index] for index in in_order(ranks, descending=False)]
    return {str(group.labels[0]): len(group.rows) for group in groups}


def mean_of(numbers: Sequence[float]) -> float:
    mean = function_named("mean").of_numbers(numbers)
    return round(mean, 2) if abs(mean) >= 1 else float(f"{mean:.3g}")


def _with_numbers(
    offer: ReportField, cells: Cells, rows: Sequence[int], keys: Sequence[str]
) -> ReportField:
    numbers = cells.magnitudes(rows)
    figures = {name: function_named(name).of_numbers(numbers) for name in _FIGURES}
    lowest, highest = (
        tuple(keys[rows[index]] for index in in_order(numbers, descending=descending)[:_EXTREMES])
        for descending in (False, True)
    )
    unit = cells.values[rows[0]][1]
    return replace(
        offer,
        numbers=figures | {"mean": mean_of(numbers), "unit": unit or None},
        lowest=lowest,
        highest=highest,
        bins=tuple(histogram(numbers)),
    )
