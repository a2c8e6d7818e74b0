"""A table's rows, each with the link that it leads to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from batch_reader.presentation.markdown.marks import FIRST_MARK_ID, marked
from batch_reader.presentation.pages.cells import ColumnHeading, TableCell, cell_of
from batch_reader.presentation.pages.item import item_url
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.previews import readable
from batch_reader.presentation.pages.view import ROW_NAMES, View
from batch_reader.service import Table
from batch_reader.service.items.listing import ItemRow
from batch_reader.service.query.query import MATCH, Query
from batch_reader.service.query.spelling import equal_to

_PASSAGE_CHARS = 600


@dataclass(frozen=True)
class TableRow:
    url: str
    cells: list[TableCell]
    item: ItemRow | None = None
    passage: str = ""
    items: int = 0  # Of a group.


def rows_of_items(
    view: View,
    query: Query,
    table: Table,
    headings: Sequence[ColumnHeading],
    items: Sequence[ItemRow],
    links: Links,
) -> Iterator[TableRow]:
    by_position = {item.position: item for item in items}
    phrases = query.phrases
    for index, (position, row) in enumerate(zip(table.positions, table.rows, strict=True)):
        if item := by_position.get(position):
            url = item_url(links, item.batch_id, position, view, table.offset + index)
            cells = list(map(partial(cell_of, view), headings, row))[len(ROW_NAMES) :]
            found_in = row[query.shown.index(MATCH)] if MATCH in query.shown else None
            passage = marked(readable(found_in, _PASSAGE_CHARS), phrases) if found_in else ""
            yield TableRow(f"{url}#{FIRST_MARK_ID}" if phrases else url, cells, item, passage)


def rows_of_groups(
    view: View, table: Table, headings: Sequence[ColumnHeading]
) -> Iterator[TableRow]:
    query = view.query
    keys = [
        f"text({column.spelling})" if is_text and not column.function else spelling
        for column, spelling, is_text in zip(
            query.shown, query.spellings, table.are_texts, strict=False
        )
    ]
    for row in table.rows:
        url = view.url_of_items(*map(equal_to, keys, row))
        yield TableRow(url, list(map(partial(cell_of, view), headings, row)), items=row[len(keys)])
