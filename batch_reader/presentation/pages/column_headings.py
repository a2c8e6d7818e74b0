"""A table's headings, each with the link that sorts by it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from batch_reader.presentation.headings import labels_of
from batch_reader.presentation.pages.view import View
from batch_reader.service import Table
from batch_reader.service.language.query import Query


@dataclass(frozen=True, kw_only=True)
class ColumnHeading:
    label: str
    url: str
    order: str | None  # As `aria-sort` spells it.
    is_theirs: bool  # Of the batch that is compared with.
    is_numeric: bool


def headings_of(view: View, query: Query, table: Table) -> Iterator[ColumnHeading]:
    labels = labels_of(query)
    if _has_an_added_match(query):
        labels = labels[:-1]
    for index, label in enumerate(labels):
        name, order = query.spellings[index], None
        if index == query.sorted_index:
            order = "descending" if query.descending else "ascending"
        yield ColumnHeading(
            label=label,
            url=view.url(sort=f"-{name}" if order == "ascending" else name),
            order=order,
            is_theirs=index < len(query.shown) and bool(query.shown[index].joined),
            is_numeric=any(_is_a_number(row[index]) for row in table.rows),
        )


def _is_a_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _has_an_added_match(query: Query) -> bool:
    """It is the last column, and is shown under the item's key."""
    return query.namer.match in query.shown and query.namer.match not in query.namer.spellings
