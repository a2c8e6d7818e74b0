"""Inputs that would exhaust a process, at their full size. Each must get its right answer."""

import asyncio
import json
import logging
import time
from concurrent.futures import ThreadPoolExecutor

from batch_reader.service import BatchReader, Scope
from benchmarks import data, ours
from benchmarks.timing import report
from tests.support.factories import SCOPE
from tests.support.hosts import HostDatabase, failed, reports, tool

_COLUMNS = [f"Finding {n}" for n in range(20)]


def run(new_host: data.NewHost) -> None:
    host = new_host()
    _one_long_traceback(host)
    _longest_reports(host)
    asyncio.run(_parallel_tables(host))
    _three_exports(host)


def _one_long_traceback(host: HostDatabase) -> None:
    batch_id = host.add_batch(*[failed(data.traceback(0))] * 70_000, status="running")
    group = ours.invoke("summarize_batch", batch_id=batch_id)["errors"][0]["group"]
    total = ours.invoke("tabulate_batch", batch_id=batch_id, where=[f"group = {group}"])["total"]
    report("A group of 70,000 long tracebacks", f"{total:6} items", total == 70_000)


def _longest_reports(host: HostDatabase) -> None:
    batch_id = host.add_batch(*reports(*[data.report(1_000_000)] * 150))
    answer = ours.invoke("tabulate_batch", batch_id=batch_id, columns=_COLUMNS)
    total = answer["total"]
    report("20 columns of 150 of the longest reports", f"{total:6} read", total == 150)


async def _parallel_tables(host: HostDatabase) -> None:
    headings = "".join(f"# Finding {n}x\n" for n in range(15_000))
    batch_id = host.add_batch(*reports(*[headings] * 15), status="running")
    logging.getLogger("batch_reader").disabled = True  # Tables that waited too long are refused.
    asked = {"batch_id": batch_id, "columns": _COLUMNS}
    tables = asyncio.gather(*(tool("tabulate_batch").ainvoke(asked) for _ in range(10)))
    listing, slowest = tool("list_batches", scope=Scope("user-2", "thread-2")), 0.0
    while not tables.done():
        await asyncio.sleep(0.1)
        start = time.perf_counter()
        assert json.loads(await listing.ainvoke({}))["status"] == "ok"
        slowest = max(slowest, time.perf_counter() - start)
    logging.getLogger("batch_reader").disabled = False
    report("A listing beside ten heavy tables, at worst", f"{slowest * 1000:6.0f} ms")


def _three_exports(host: HostDatabase) -> None:
    batch_id = host.add_batch(*reports(*[data.report(100_000)] * 10_000))

    def count(_: int) -> int:
        return sum(1 for _ in BatchReader().rows(SCOPE, batch_id, ["Risk rating"]))

    with ThreadPoolExecutor(3) as pool:
        counts = list(pool.map(count, range(3)))
    report("Three rows() of one user on 1 GB", f"{sum(counts):6} rows", counts == [10_000] * 3)
