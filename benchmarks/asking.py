"""Asking, through the real client, against a server on loopback that takes half a second."""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from langchain_openai import ChatOpenAI

from batch_reader.conf import get_settings
from batch_reader.service import BatchReader
from batch_reader.service.answers.remembering import in_the_process
from benchmarks import data
from benchmarks.timing import as_long, report
from tests.support.factories import SCOPE
from tests.support.hosts import HostDatabase, reports, tool
from tests.support.model_server import SECRET, ModelServer, model_server

SECONDS = 0.5
QUESTION = "Is the network leaking?"


def run(new_host: data.NewHost) -> None:
    host = new_host()
    with model_server(SECONDS, keeps_requests=False) as server:
        asyncio.run(_one_call(_add_batch(host, 200), server))
        if host.is_sqlite:  # It takes six minutes, nearly all of them waiting for the server.
            _the_command(host, server)


def _add_batch(host: HostDatabase, size: int) -> str:
    return host.add_batch(*reports(*(f"{n} of {size}\n{data.report(10_000)}" for n in range(size))))


async def _one_call(batch_id: str, server: ModelServer) -> None:
    reader = BatchReader(model=ChatOpenAI(model="m", base_url=server.url, api_key=SECRET))
    read = tool("read_batch_result")

    async def window() -> float:
        await asyncio.sleep(0.05)
        start = time.perf_counter()
        await read.ainvoke({"batch_id": batch_id})
        return time.perf_counter() - start

    in_the_process.clear()
    await reader.aask(SCOPE, batch_id, "To warm up?", where="position = 0")
    alone, beside = [await window() for _ in range(100)], []
    start = time.perf_counter()
    asking = asyncio.create_task(reader.aask(SCOPE, batch_id, QUESTION))
    while not asking.done():
        beside.append(await window())
    seconds, ideal = time.perf_counter() - start, 200 / get_settings().ASK_AT_ONCE * SECONDS
    assert asking.result().asked == 200
    as_long("200 reports, against the ideal", seconds, ideal, at_most=1.15)
    as_long("  a window meanwhile", *map(statistics.median, (beside, alone)), at_most=3)
    before = server.count
    await reader.aask(SCOPE, batch_id, QUESTION, group_by="answer")
    report("  a second call", f"{server.count - before:6} requests", server.count == before)


def _the_command(host: HostDatabase, server: ModelServer) -> None:
    (start_up, idle), (small, _), (large, peak) = (
        _ask(host, _add_batch(host, size), server) for size in (1, 500, 5_000)
    )
    as_long(
        "The command, 5,000 reports against 500", large - start_up, small - start_up, at_most=11
    )
    report("  memory above idle", f"{peak - idle:6.0f} MB (under 100)", peak - idle < 100)


def _ask(host: HostDatabase, batch_id: str, server: ModelServer) -> tuple[float, float]:
    """The command's seconds, and its most megabytes."""
    words = ["ask", batch_id, QUESTION, "--model", "openai:m", "--yes"]
    with tempfile.TemporaryDirectory() as home:
        variables = {
            "BATCH_READER_DATABASE_URL": host.url,
            "BATCH_READER_HOME": home,
            "OPENAI_API_BASE": server.url,
            "OPENAI_API_KEY": SECRET,
        }
        start, most = time.perf_counter(), 0
        command = psutil.Popen(
            [Path(sys.executable).with_name("batch-reader"), *words],
            env=variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while command.poll() is None:
            most = max(most, command.memory_info().rss)
            time.sleep(0.05)
    assert command.returncode == 0
    return time.perf_counter() - start, most / 2**20
