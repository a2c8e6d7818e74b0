"""`batches`, `summary`, `table` and `show`: parse, call the service, print."""

import json as json_text
from pathlib import Path
from typing import Any

from batch_reader.cli import export, printing
from batch_reader.cli.connecting import connect, progress
from batch_reader.presentation.exports.files import FILES
from batch_reader.service import InvalidRequest, Owner, arguments
from batch_reader.service.catalog.batches import BatchFilter, list_batches
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.items.detail import get_item, position_of
from batch_reader.service.language.query import Query
from batch_reader.service.reports.shortening import printable
from batch_reader.service.summary.progress import standings_of
from batch_reader.service.summary.summary import summarize
from batch_reader.service.table.page import PageRequest, tabulate

_ROWS_SHOWN = 50
_ROWS_WRITTEN = arguments.Integer("limit", 1, None, default=0)


def batches(user: str | None, thread: str | None, json: bool, **given: Any) -> None:
    only = BatchFilter(
        title=arguments.TITLE.parse(given["title"]),
        status=arguments.BATCH_STATUS.parse(given["status"]),
        thread_id=arguments.THREAD.parse(thread),
    )
    session = connect(None if user is None else Owner(user.strip()))
    before = given["before"] and session.read(find_batch, given["before"]).id
    page = session.read(list_batches, only, before, arguments.PAGE_SIZE.parse(given["limit"]))
    if json:
        _print_json("BatchPageSerializer", {"next": page.next_before, "results": page.batches})
        return
    with progress("Counting items"):
        standings = session.read(standings_of, page.batches)
    printing.batches(standings, page.next_before)


def summary(batch: str, json: bool) -> None:
    session = connect()
    with progress("Reading the batch"):
        found = session.read_batch(session.read(find_batch, batch).id, summarize)
    if json:
        _print_json("SummarySerializer", found)
    else:
        printing.summary(found)


def table(batch: str, baseline: str | None, output: str | None, json: bool, **given: Any) -> None:
    session = connect()
    found = session.read(find_batch, batch)
    query = Query.parse(
        given | {"baseline_batch_id": baseline and session.read(find_batch, baseline).id}
    )
    if output:
        name = f"table{Path(output).suffix.lower()}"
        if name not in FILES or json or given["offset"] or given["cell_chars"]:
            accepts = "a .csv, .jsonl or .xlsx file, without --json, --offset or --cell-chars"
            raise InvalidRequest("--output", accepts)
        export.write(session, found, query, name, output, _ROWS_WRITTEN.parse(given["limit"]))
        return
    limit = given["limit"] or (None if json else _ROWS_SHOWN)
    request = PageRequest.parse(given["offset"], limit, given["cell_chars"])
    with progress("Reading the batch"):
        page = session.read_batch(found.id, tabulate, query, request)
    if json:
        _print_json("TableSerializer", page)
    else:
        printing.table(page)


def show(batch: str, key: str, json: bool) -> None:
    session = connect()
    batch_id = session.read(find_batch, batch).id
    item = session.read_batch(
        batch_id,
        get_item,
        session.read_batch(batch_id, position_of, arguments.ITEM_KEY.parse(key) or ""),
    )
    if json:
        _print_json("ItemSerializer", item)
    else:
        printing.item(item)


def _print_json(serializer: str, value: object) -> None:
    from batch_reader.api import serializers  # It needs Django set up.

    data = getattr(serializers, serializer)(value, context={"links": False}).data
    print(printable(json_text.dumps(data, ensure_ascii=False, indent=2)))  # Its escapes are JSON's.
