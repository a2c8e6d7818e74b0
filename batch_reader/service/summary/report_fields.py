"""One field as the summary gives it: its example, and if it leads, its counts."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from heapq import nlargest, nsmallest
from itertools import islice
from typing import Any

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.query import built_in
from batch_reader.service.query.aggregates import function_named
from batch_reader.service.query.columns import Column, Namer
from batch_reader.service.summary.discovering import Candidate, WholeReply
from batch_reader.service.summary.histograms import Bin, histogram
from batch_reader.service.table.batch_cells import BatchCells, shown
from batch_reader.service.table.cells import Cells
from batch_reader.service.table.counting_notes import notes_on_a_column
from batch_reader.service.table.groups import groups_of, in_order
from batch_reader.service.text.shortening import clipped
from batch_reader.service.text.wrapping import first_line
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.kind import as_text
from batch_reader.service.values.lists import ENTRIES
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.stored import Numbers

MAX_VALUES = 30  # Of a choice. It has more only where stray texts stand among its values.
MAX_ENTRIES = 8

_STRAY_SHARE = 0.1
_UNTOLD = ("read_as", "missing")  # `kind` and `reports` say these.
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
    values: dict[str, int] = field(default_factory=dict)  # Of a choice or a list that leads.
    ordered: bool = False
    sampled_from: int | None = None  # The number of reports, if a sample of them was counted.
    # The rest is only for one that leads.
    reports: int | None = None
    other_values: int | None = None  # How many more a choice has.
    numbers: dict[str, Any] = field(default_factory=dict)
    lowest: tuple[str, ...] = ()  # Keys.
    highest: tuple[str, ...] = ()
    notes: dict[str, Any] = field(default_factory=dict)  # The table's, such as `repeated`.
    note_sentences: tuple[str, ...] = field(default=(), repr=False)
    bins: tuple[Bin, ...] = field(default=(), repr=False)
    plain_column: str = field(default="", repr=False)  # Where `column` keeps to one unit.

    @property
    def given(self) -> dict[str, Any]:
        """What an answer says of it."""
        told = {part.name: getattr(self, part.name) for part in fields(self) if part.repr}
        return {
            name: value for name, value in told.items() if value or name in ("ordered", "example")
        }


def offered(candidate: Candidate) -> ReportField:
    """As the sample suggests it. It has no counts, since those would be the sample's."""
    filled = [mention for index, mention in candidate.having.items() if index in candidate.keys]
    example = next(iter(filled or candidate.having.values())).text
    return ReportField(
        name=candidate.name,
        column=candidate.column,
        plain_column="report" if isinstance(candidate, WholeReply) else candidate.column,
        kind=candidate.kind.name,
        share=round(candidate.share, 2),
        example=clipped(first_line(example), _EXAMPLE_CHARS),
        ordered=is_ordered(candidate.cells),
    )


def named_by_the_caller(column: Column) -> ReportField:
    spelling = column.spelling
    return ReportField(
        name=column.name, column=spelling, plain_column=spelling, kind="", share=0, example=""
    )


def counted(offer: ReportField, batch: BatchCells, column: Column) -> ReportField:
    """Over all of the store's rows, which also decide its kind."""
    cells = batch.counted(column)
    if isinstance(cells.kind, Amounts) and cells.kind.only is None and cells.kind.targets:
        unit = cells.kind.targets[0]
        inner = offer.column[len("number(") : -1] if column.function else offer.column
        offer = replace(offer, column=f"number({inner}, {unit})")
        column = Namer().column(offer.column, "fields")
        cells = batch.cells(column)
    filled = [
        row for row, value in enumerate(with_checkpoints(cells.values)) if value not in (None, "")
    ]
    notes = notes_on_a_column(batch, column)
    told = {name: value[column.name] for name, value in notes.notes.items() if name not in _UNTOLD}
    offer = replace(
        offer,
        kind=cells.kind.name,
        share=round(len(filled) / max(len(cells.values), 1), 2),
        example=offer.example or _example_of(cells, column, filled),
        reports=len(filled),
        ordered=is_ordered(cells),
        notes=told,
        note_sentences=tuple(sentence for name, sentence in notes.sentences() if name in told),
    )
    if isinstance(cells.kind, Amounts | Numbers) and filled:
        return _with_numbers(offer, cells, filled, batch.store[built_in.ITEM_KEY])
    values = {} if cells.has_long_texts else values_of(cells, filled)
    if cells.kind is ENTRIES:
        return replace(offer, values=dict(islice(values.items(), MAX_ENTRIES)))
    commonest = set(sorted(values, key=lambda value: -values[value])[:MAX_VALUES])
    return replace(
        offer,
        values={value: count for value, count in values.items() if value in commonest},
        other_values=len(values) - len(commonest) or None,
    )


def of_a_sample(counts: ReportField, total: int) -> ReportField:
    """A sample's least and greatest are not the batch's."""
    numbers = counts.numbers and counts.numbers | {"min": None, "max": None}
    return replace(counts, sampled_from=total, numbers=numbers, lowest=(), highest=())


def is_ordered(cells: Cells) -> bool:
    """Whether nearly all values of a choice have a place on its scale."""
    if not (isinstance(cells.kind, Words) and cells.kind.is_checked):
        return False
    words = list(filter(None, cells.values))
    without_a_place = sum(word.rank is None and word.starts_with is None for word in words)
    return without_a_place <= _STRAY_SHARE * len(words)


def _example_of(cells: Cells, column: Column, filled: Sequence[int]) -> str:
    text = as_text(shown(cells, column, filled[0])) if filled else ""
    return clipped(first_line(text), _EXAMPLE_CHARS)


def values_of(cells: Cells, rows: Sequence[int]) -> dict[str, int]:
    """With the number of reports: in the order of their scale, and else the commonest first."""
    filled = [row for row in rows if cells.values[row] is not None]
    groups = sorted(
        groups_of([cells], filled, most=sys.maxsize), key=lambda group: -len(group.rows)
    )
    if is_ordered(cells):
        ranks = cells.sort_keys([group.rows[0] for group in groups])
        groups = [groups[index] for index in in_order(ranks, descending=False)]
    return {str(group.labels[0]): len(group.rows) for group in groups}


def mean_of(numbers: Sequence[float]) -> float:
    mean = function_named("mean").of_numbers(numbers)
    return round(mean, 2) if abs(mean) >= 1 else float(f"{mean:.3g}")


def _with_numbers(
    offer: ReportField, cells: Cells, rows: Sequence[int], keys: Sequence[str]
) -> ReportField:
    numbers = cells.magnitudes(rows)
    figures = {
        name: function_named(name).of_numbers(numbers)
        for name in with_checkpoints(_FIGURES, every=1)
    }
    indexes = range(len(numbers))
    lowest, highest = (
        tuple(
            keys[rows[index]]
            for index in extremes(_EXTREMES, with_checkpoints(indexes), numbers.__getitem__)
        )
        for extremes in (nsmallest, nlargest)
    )
    unit = cells.kind.unit if isinstance(cells.kind, Numbers) else cells.values[rows[0]][1]
    return replace(
        offer,
        numbers=figures | {"mean": mean_of(numbers), "unit": unit or None},
        lowest=lowest,
        highest=highest,
        bins=tuple(histogram(numbers)),
    )
