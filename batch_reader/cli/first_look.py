"""What `batch-reader table` shows on the screen when no column is named."""

from dataclasses import replace

from batch_reader.presentation.pages.previews import FETCHED_CHARS, preview_of
from batch_reader.presentation.pages.view import columns_asked_about
from batch_reader.service import Table
from batch_reader.service.items.listing import items_at
from batch_reader.service.query.query import Query
from batch_reader.service.session import Session
from batch_reader.service.table.page import PageRequest, tabulate
from batch_reader.service.text.shortening import clipped


def first_look(session: Session, batch_id: str, query: Query, request: PageRequest) -> Table:
    """Adds what the rows are filtered and sorted by, and the start of each report or error."""
    columns = [*query.spellings, *columns_asked_about(query)]
    wider = Query.parse({**query.given, "columns": columns})
    table = session.read_batch(batch_id, tabulate, wider, request)
    items = session.read_batch(batch_id, items_at, table.positions, FETCHED_CHARS)
    starts = {item.position: clipped(preview_of(item), request.cell_chars) for item in items}
    rows = [
        [*row, starts.get(position) or None]
        for position, row in zip(table.positions, table.rows, strict=True)
    ]
    return replace(table, columns=(*table.columns, "report or error"), rows=rows)
