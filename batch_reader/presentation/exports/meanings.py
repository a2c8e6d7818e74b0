"""A table as a workbook holds it: each field as what it counts as, and then as it was written.

`Revenue` is asked for as `number(Revenue)`, so that a sum in Excel agrees with our own.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from batch_reader.service import InvalidRequest
from batch_reader.service.db.calls import patient
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column
from batch_reader.service.query.functions import NUMBER, Function
from batch_reader.service.query.query import Query
from batch_reader.service.query.spelling import equal_to
from batch_reader.service.table.exports import Export
from batch_reader.service.text.folding import loosely

_KIND = re.compile(r"\b(?:number|date|choice)\b")  # In the note `read_as`.


@dataclass(frozen=True)
class TypedTable:
    export: Export
    headings: list[str]
    # By a column's index, a function from a choice's spelling to that of its group.
    group_labels: dict[int, Callable[[str], str]]
    read_as: list[str]  # A sentence for each field that is not shown as it was written.

    @classmethod
    def of(cls, export: Export, headings: Sequence[str]) -> Self:
        query = export.query
        shown, headings = list(query.shown), list(headings)
        group_labels, read_as = {}, []
        for index, column in enumerate(query.shown):
            if not _is_shown_as_written(column, query):
                continue
            function, description = _meaning(export, column)
            if function is None:
                continue
            shown[index] = column.read_as(function)
            shown.append(column)
            headings.append(f"{headings[index]}, as written")
            read_as.append(f"“{column.name}” is read as: {description}.")
            if function.arguments:
                headings[index] += f" ({function.arguments[0]})"
            if function.name == "choice":
                group_labels[index] = _group_labels(export, column)
        if len(shown) == len(query.shown):
            return cls(export, headings, {}, [])
        typed = _run(export, replace(query, shown=tuple(shown)))
        if export.rows_left_out:
            typed.keep_first(export.row_count)
        return cls(typed, headings, group_labels, read_as)

    @property
    def notes(self) -> list[tuple[str, str]]:
        notes = [*(("read_as", each) for each in self.read_as), *self.export.notes.sentences()]
        return list(dict.fromkeys(notes))


def _is_shown_as_written(column: Column, query: Query) -> bool:
    """A query that has both `Cost` and `number(Cost)` already has what it asked for."""
    is_a_field = column.is_a_field or built_in.ANSWER in column.sources
    if query.is_grouped or column.function or not is_a_field:
        return False
    return not any(
        other.function and other.function.name in ("number", "date", "choice")
        for other in query.shown
        if other.read_as(None) == column
    )


def _meaning(export: Export, column: Column) -> tuple[Function | None, str]:
    """Returns the function that gives what the column counts as, and a description of that."""
    # The table says how it reads a column only where it counts it, as in an order.
    ordered = _query_beside(export, columns=["position"], sort=f"+{column.spelling} asc")
    try:
        notes = _run(export, ordered).notes
    except InvalidRequest:  # Numbers in several units have no order.
        notes = _run(export, replace(ordered, shown=(column.read_as(NUMBER),), sort=None)).notes
    description = notes.read_as.get(column.name, "")
    units = [unit for unit in notes.units.get(column.name, ()) if unit != "none"]
    if units and "several units" in description:  # A sum must keep to one, as the findings do.
        return Function("number", (units[0],)), f"number in {units[0]}, the commonest unit"
    kind = _KIND.search(description)
    return (Function(kind[0]) if kind else None), description


def _group_labels(export: Export, column: Column) -> Callable[[str], str]:
    """`choice(Risk)` keeps each report's spelling, and a pivot would count `Med` by itself."""

    def labels(*where: str) -> list[str]:
        try:
            groups = _run(export, _query_beside(export, group_by=[column.spelling], where=where))
        except InvalidRequest:  # There are too many groups.
            return []
        return [label for page in groups.row_pages() for label, _ in page if label is not None]

    known = {loosely(label): label for label in labels()}

    def label_of(spelling: str) -> str:
        if known and loosely(spelling) not in known:
            found = labels(equal_to(column.spelling, spelling))
            known[loosely(spelling)] = found[0] if len(found) == 1 else spelling
        return known.get(loosely(spelling), spelling)

    return label_of


def _query_beside(export: Export, **given: object) -> Query:
    """Parses another query on the export's batch, with its baseline and its model's answers."""
    given["baseline_batch_id"] = export.query.baseline_batch_id
    return Query.parse(given, asks=export.query.asks)


def _run(export: Export, query: Query) -> Export:
    with patient():
        return Export.of(export.read_batch, query, export.replies)
