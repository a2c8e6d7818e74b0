"""One user's small reads, while another keeps ten scans going on the same event loop."""

import asyncio
import json
import logging
import statistics
import time
from collections.abc import Awaitable, Callable
from itertools import count
from unittest import mock

from batch_reader.service import Scope
from batch_reader.service.db.giving_way import GivingWay
from benchmarks import data
from benchmarks.timing import as_long, interleaved, report
from tests.support.hosts import tool

OTHER = Scope("user-2", "thread-2")
READS = 500
SCANS = 10
_TICK_SECONDS = 0.005

Scan = Callable[[], Awaitable[None]]


def run(new_host: data.NewHost) -> None:
    logging.getLogger("batch_reader").disabled = True  # Scans that waited too long are refused.
    host = new_host()
    # Running, so that no summary of it is remembered.
    large = data.add_batch(host, 100_000, 500, status="running", **vars(OTHER))
    small = data.add_batch(host, 100, 10_000)
    usual = data.add_batch(host, 5_000, 10_000, status="running", **vars(OTHER))
    data.settle(host)
    summarize, tabulate = (
        tool(name, scope=OTHER) for name in ("summarize_batch", "tabulate_batch")
    )
    numbers = count()

    async def summary() -> None:
        await summarize.ainvoke({"batch_id": large})

    async def fill() -> None:
        """A name that was not asked for before, so that every report is read."""
        await tabulate.ainvoke({"batch_id": usual, "group_by": f"Risk rating|{next(numbers)}x"})

    alone, _, _ = asyncio.run(_measure(small, []))
    for name, work in (("summaries", summary), ("tables", fill)):
        beside, refused, lag = asyncio.run(_measure(small, [work] * SCANS))
        for label, index, goal in (("median", 49, None), ("99th percentile", 98, 5)):
            figures = (statistics.quantiles(times, n=100)[index] for times in (beside, alone))
            as_long(f"A read beside ten {name}, {label}", *figures, at_most=goal)
        report("  reads refused", f"{refused:6} of {READS}", refused == 0)
        report("  the event loop's worst lag", f"{lag * 1000:6.0f} ms (at most 50)", lag <= 0.05)
    logging.getLogger("batch_reader").disabled = False

    def scan() -> None:
        tool("summarize_batch", scope=OTHER).invoke({"batch_id": large})

    def rude_scan() -> None:
        with mock.patch.object(GivingWay, "step_aside", _never):
            scan()

    figures = interleaved(scan, rude_scan, rounds=5)
    as_long("A scan alone, against never stepping aside", *figures, at_most=1.1)


def _never(giving_way: GivingWay) -> None:
    pass


async def _measure(small: str, scans: list[Scan]) -> tuple[list[float], int, float]:
    read = tool("read_batch_result")
    times, refused, lags = [], 0, [0.0]

    async def repeat(scan: Scan) -> None:
        while True:
            await scan()

    async def watch() -> None:
        while True:
            start = time.perf_counter()
            await asyncio.sleep(_TICK_SECONDS)
            lags.append(time.perf_counter() - start - _TICK_SECONDS)

    await read.ainvoke({"batch_id": small})
    others = list(map(asyncio.create_task, [watch(), *map(repeat, scans)]))
    for _ in range(READS):
        await asyncio.sleep(_TICK_SECONDS)
        start = time.perf_counter()
        refused += json.loads(await read.ainvoke({"batch_id": small}))["status"] != "ok"
        times.append(time.perf_counter() - start)
    for task in others:
        task.cancel()
    await asyncio.wait(others)
    return times, refused, max(lags)
