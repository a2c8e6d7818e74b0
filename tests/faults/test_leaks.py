import asyncio
import gc
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from django.db import connections
from django.test import Client

from batch_reader.service.causes.ledger import Ledger
from batch_reader.service.db import memory as remembering
from batch_reader.service.items.windows import documents
from batch_reader.tools import BatchReaderToolkit
from tests.support import corpus as recorded
from tests.support.factories import SCOPE
from tests.support.hosts import needed_by, tool
from tests.support.programs import forked_python, wait_until


def holds_nothing(host):
    if host.is_sqlite:  # Beside the writer's, no snapshot is open that a checkpoint must wait for.
        host.execute("PRAGMA busy_timeout = 0")
        return host.execute("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]
    pool = connections[host.alias].pool.get_stats()
    return pool["pool_available"] == pool["pool_size"] and set(host.our_connections()) == {"idle"}


async def test_a_cancelled_call_leaves_nothing_behind(host, monkeypatch):
    host.add_batch(*[{}] * 2_000, id="b")
    scanning, go_on, add = threading.Event(), threading.Event(), Ledger.add
    monkeypatch.setattr(Ledger, "add", lambda *it: (scanning.set(), go_on.wait(30), add(*it)))
    task = asyncio.create_task(tool("summarize_batch").ainvoke({"batch_id": "b"}))
    await asyncio.to_thread(scanning.wait, 30)
    assert not holds_nothing(host)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    go_on.set()
    wait_until(lambda: holds_nothing(host), 10)


def test_an_abandoned_download_leaves_nothing_behind(corpus):
    owner = recorded.BATCHES["reports"]
    corpus.add_batch(*[{"result": "x"}] * 2_000, id="b", user_id=owner["user_id"])
    chunks = iter(Client().get("/api/batches/b/results.csv", headers=recorded.bearer(owner)))
    assert next(chunks)
    wait_until(lambda: holds_nothing(corpus), 5)


def test_a_forked_child_shares_no_connection_with_its_parent(postgres_host):
    postgres_host.add_batch({}, id="b")
    code = """
import asyncio, os, sys
from contextlib import closing
from django.db import connections
from batch_reader.standalone import BatchReader, Scope

def backend():
    reader, scope = BatchReader(), Scope("user-1", "thread-1")
    asyncio.run(asyncio.wait_for(reader.aread_window(scope, "b"), 20))
    with closing(connections["deerflow"]) as connection:
        return connection.cursor().connection.info.backend_pid

before = backend()
if os.fork() == 0:
    print("child", backend() != before, flush=True)
    sys.exit()
os.wait()
print("parent", backend() == before)
"""
    done = forked_python(code, DATABASE_URL=postgres_host.url)
    assert done.stdout == "child True\nparent True\n"


@pytest.mark.once
@pytest.mark.no_cover
def test_3000_mixed_calls_keep_memory_connections_and_files_level(host):
    host.add_batch(*[{"result": "🌍 report " * 5_000}] * 1_000, id="long")  # 180 MB as documents.
    host.add_batch({"result": "x"}, {"status": "failed", "error": "x"}, id="short")
    *others, reading = BatchReaderToolkit(scope=SCOPE).get_tools()

    def one_call(n):
        if n % 2:
            return reading.invoke({"batch_id": "long", "position": n // 3})
        other = others[n // 2 % 5]
        return other.invoke(needed_by(other, batch_id="short", text=f"x{n}"))

    def level_after(numbers):
        for start in range(numbers.start, numbers.stop, 100):
            with ThreadPoolExecutor(4) as pool:  # Short-lived threads, like a graph's.
                answers = pool.map(one_call, range(start, start + 100))
                assert {json.loads(answer)["status"] for answer in answers} == {"ok"}
        gc.collect()
        return psutil.Process().memory_info().rss, psutil.Process().num_fds()

    memory, files = level_after(range(1_000))
    memory_later, files_later = level_after(range(1_000, 3_000))
    assert memory_later - memory < 40 * 2**20
    assert files_later - files <= 4
    assert 0.9 * remembering.MAX_BYTES < documents.used_bytes <= remembering.MAX_BYTES
    assert host.is_sqlite or len(host.our_connections()) <= 5
