"""A table's headings, each with the link that sorts by it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from batch_reader.presentation.pages.view import View
from batch_reader.service import Table
from batch_reader.service.language.query import MATCH, Query

_SHORT = {"position": "#"}


@dataclass(frozen=True, kw_only=True)
class ColumnHeading:
    label: str
    url: str
    order: str | None  # As `aria-sort` spells it.
    is_theirs: bool  # Of the batch that is compared with.
    is_numeric: bool


def headings_of(view: View, query: Query, table: Table) -> Iterator[ColumnHeading]:
    labels = query.headings
    if MATCH in query.shown and MATCH.name not in view.columns:  # It is shown under the key.
        labels = labels[:-1]
    for index, label in enumerate(labels):
        name, order = query.spellings[index], None
        if index == query.sorted_index:
            order = "descending" if query.descending else "ascending"
        yield ColumnHeading(
            label=_SHORT.get(label, label),
            url=view.url(sort=f"-{name}" if order == "ascending" else name),
            order=order,
            is_theirs=index < len(query.shown) and query.shown[index].in_baseline,
            is_numeric=any(_is_a_number(row[index]) for row in table.rows),
        )


def _is_a_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
