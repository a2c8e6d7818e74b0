"""`batches`, `summary`, `table` and `show`: parse, call the service, print."""

from typing import Any

from batch_reader.cli import export, printing
from batch_reader.cli.connecting import connect, progress
from batch_reader.cli.tables import TableOutput
from batch_reader.service import Owner, arguments
from batch_reader.service.catalog.batches import BatchFilter, list_batches
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.items.detail import get_item, position_of
from batch_reader.service.language.query import Query
from batch_reader.service.summary.progress import standings_of
from batch_reader.service.summary.summary import summarize
from batch_reader.service.table.page import tabulate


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
        printing.as_json("BatchPageSerializer", {"next": page.next_before, "results": page.batches})
        return
    with progress("Counting items"):
        standings = session.read(standings_of, page.batches)
    printing.batches(standings, page.next_before)


def summary(batch: str, json: bool) -> None:
    session = connect()
    with progress("Reading the batch"):
        found = session.read_batch(session.read(find_batch, batch).id, summarize)
    if json:
        printing.as_json("SummarySerializer", found)
    else:
        printing.summary(found)


def table(batch: str, baseline: str | None, **given: Any) -> None:
    session, output = connect(), TableOutput.parse(given)
    found = session.read(find_batch, batch)
    query = Query.parse(
        given | {"baseline_batch_id": baseline and session.read(find_batch, baseline).id}
    )
    if output.file:
        output.put(export.found(session, found, query))
        return
    with progress("Reading the batch"):
        page = session.read_batch(found.id, tabulate, query, output.request)
    output.show(page)


def show(batch: str, key: str, json: bool) -> None:
    session = connect()
    batch_id = session.read(find_batch, batch).id
    item = session.read_batch(
        batch_id,
        get_item,
        session.read_batch(batch_id, position_of, arguments.ITEM_KEY.parse(key) or ""),
    )
    if json:
        printing.as_json("ItemSerializer", item)
    else:
        printing.item(item)
