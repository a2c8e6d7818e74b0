import asyncio
import json
import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import requests

from batch_reader.presentation.exports.slots import MAX_DOWNLOADS_OF_ONE_USER
from batch_reader.service import Scope
from batch_reader.service.causes.ledger import Ledger
from batch_reader.service.db import calls
from batch_reader.service.db.turns import MAX_SCANS, MAX_SCANS_OF_ONE_USER, turns
from batches.database import MAX_CONNECTIONS
from tests.support.hosts import call, table, tool
from tests.support.programs import wait_until
from tests.support.sites import TOKEN, serve, with_logins

UNAVAILABLE = {"status": "unavailable"}


@pytest.fixture
def held(monkeypatch):
    """Each summary waits in its first chunk until `go_on` is set."""
    state, add = SimpleNamespace(chunks=0, go_on=threading.Event()), Ledger.add

    def waiting(*given):
        state.chunks += 1
        state.go_on.wait(30)
        add(*given)

    monkeypatch.setattr(Ledger, "add", waiting)
    yield state
    state.go_on.set()
    wait_until(lambda: not turns.running)


def start_summaries(host, user, count):
    batch_id = host.add_batch(*[{}] * 1_500, user_id=user, status="running")
    summarize = tool("summarize_batch", scope=Scope(user, "thread-1"))
    return [asyncio.create_task(summarize.ainvoke({"batch_id": batch_id})) for _ in range(count)]


async def until(condition):
    await asyncio.to_thread(wait_until, condition)


async def test_scans_leave_room_for_other_users_and_stop_when_cancelled(host, held):
    tasks = start_summaries(host, "greedy", MAX_CONNECTIONS)
    await until(lambda: len(turns.waiting) == MAX_CONNECTIONS - MAX_SCANS_OF_ONE_USER)
    tasks += start_summaries(host, "second", 3) + start_summaries(host, "third", 1)
    await until(lambda: held.chunks == MAX_SCANS)
    window = await tool("read_batch_result").ainvoke({"batch_id": host.add_batch({})})
    assert json.loads(window)["status"] == "ok"
    assert [turn.user for turn in turns.running].count("greedy") == MAX_SCANS_OF_ONE_USER

    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    held.go_on.set()
    await until(lambda: host.is_sqlite or set(host.our_connections()) == {"idle"})
    assert (held.chunks, turns.running, turns.waiting) == (MAX_SCANS, [], [])


async def test_the_wait_for_a_turn_is_enforced(host, held, monkeypatch):
    running = start_summaries(host, "greedy", MAX_SCANS_OF_ONE_USER)
    await until(lambda: held.chunks == MAX_SCANS_OF_ONE_USER)
    monkeypatch.setattr(calls, "CONNECTION_WAIT_SECONDS", 0.2)
    assert json.loads(await start_summaries(host, "greedy", 1)[0]) == UNAVAILABLE
    held.go_on.set()
    assert {json.loads(answer)["status"] for answer in await asyncio.gather(*running)} == {"ok"}


def test_large_texts_need_a_scans_turn_however_few_they_are(host, monkeypatch):
    monkeypatch.setattr(calls, "CONNECTION_WAIT_SECONDS", 0.01)
    small, large = (host.add_batch(*[{"result": "x" * 1_000_000}] * count) for count in (3, 12))
    taken = [turns.request("user-1", is_a_scan=True) for _ in range(MAX_SCANS_OF_ONE_USER)]
    try:
        assert call("search_batch_results", batch_id=small, text="z")["status"] == "ok"
        assert call("search_batch_results", batch_id=large, text="z") == UNAVAILABLE
    finally:
        for turn in taken:
            turns.leave(turn)
    assert call("search_batch_results", batch_id=large, text="z")["status"] == "ok"


def test_near_its_deadline_a_listing_hands_out_its_cursor_and_a_table_stays_whole(
    host, monkeypatch
):
    batch_id = host.add_batch(*[{"result": "x"}] * 100)
    monkeypatch.setattr(calls.Call, "seconds_left", 4)
    asked = {"batch_id": batch_id, "where": "report contains y"}
    assert call("list_batch_items", **asked)["next_after_position"] == 63
    assert table(batch_id, where="report contains x")["total"] == 100
    monkeypatch.setattr(calls.Call, "seconds_left", 6)
    assert call("list_batch_items", **asked)["next_after_position"] is None


def test_every_call_has_a_deadline(host, monkeypatch):
    batch_id = host.add_batch(*[{}] * 100)
    monkeypatch.setattr(calls, "CALL_SECONDS", 0)
    assert call("summarize_batch", batch_id=batch_id) == UNAVAILABLE


def test_sqlite_is_interrupted_inside_a_statement(sqlite_host, monkeypatch):
    batch_id = sqlite_host.add_batch({})
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    sqlite_host.execute("ALTER TABLE subagent_batches RENAME TO stored")
    sqlite_host.execute(f"CREATE VIEW subagent_batches AS SELECT * FROM stored WHERE ({endless})")
    monkeypatch.setattr(calls, "CALL_SECONDS", 0.2)
    assert call("summarize_batch", batch_id=batch_id) == UNAVAILABLE


def test_a_search_in_repetitive_reports_ends_within_the_deadline(host):
    batch_id = host.add_batch(*[{"result": "a" * 1_000_000}] * 30, {"result": "A" * 499 + "B"})
    found = call("search_batch_results", batch_id=batch_id, text="a" * 499 + "b")
    assert [match["position"] for match in found["matches"]] == [30]


def request_and_read_nothing(stack, url, path):
    client = stack.enter_context(socket.socket())
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
    client.settimeout(60)
    client.connect(("127.0.0.1", urlsplit(url).port))
    headers = f"Host: 127.0.0.1\r\nAuthorization: {TOKEN['Authorization']}"
    client.sendall(f"GET {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    return client


DOWNLOAD = "/api/batches/b/results.jsonl"


@contextmanager
def stalling(host, home, count, seconds):
    """A site that bears with stalled clients for so long, and the heads of their responses."""
    host.add_batch(*[{"result": "x" * 100_000}] * 200, id="b")
    limit = {"batch_reader.site.server.STALLED_CLIENT_SECONDS": seconds}
    with serve(constants=limit, **with_logins(host, home)) as (url, _), ExitStack() as stack:
        yield url, [request_and_read_nothing(stack, url, DOWNLOAD).recv(999) for _ in range(count)]


def test_stalled_downloads_are_limited(sqlite_host, tmp_path):
    with stalling(sqlite_host, tmp_path, 16, seconds=600) as (url, heads):
        refused = [head for head in heads if head.startswith(b"HTTP/1.1 429")]
        assert len(refused) >= 8
        assert all(b"Retry-After" in head for head in refused)
        assert requests.get(f"{url}/healthz", timeout=20).ok
        assert requests.get(f"{url}/api/batches/b/items/", headers=TOKEN, timeout=20).ok


@pytest.mark.once
def test_stalled_downloads_are_dropped(sqlite_host, tmp_path):
    with stalling(sqlite_host, tmp_path, MAX_DOWNLOADS_OF_ONE_USER, seconds=1) as (url, heads):
        assert all(head.startswith(b"HTTP/1.1 200") for head in heads)

        def is_served():
            time.sleep(0.2)
            with requests.get(url + DOWNLOAD, headers=TOKEN, stream=True) as response:
                return response.ok

        wait_until(is_served, 90)


def test_a_request_whose_client_has_gone_stops_its_scan(host, owner, held):
    host.add_batch(*[{}] * 1_500, id="b")
    held.go_on.set()
    ours, clients = socket.socketpair()
    with ours, clients:
        assert owner.get("/api/batches/b/table/", **{"gunicorn.socket": ours}).status_code == 200
        clients.close()
        assert owner.get("/api/batches/b/summary/", **{"gunicorn.socket": ours}).status_code == 503
    assert held.chunks == 0


def test_waiting_requests_never_take_all_of_the_servers_threads(host, owner):
    host.add_batch(*[{}] * 1_500, id="b")
    taken = [
        turns.request("user-1", is_a_scan=True)
        for _ in range(MAX_SCANS_OF_ONE_USER + calls.MAX_WAITING_REQUESTS)
    ]
    try:
        response = owner.get("/api/batches/b/summary/")
        assert (response.status_code, response["Retry-After"]) == (503, "10")
        assert (
            owner.get("/healthz").status_code
            == owner.get("/api/batches/b/items/").status_code
            == 200
        )
    finally:
        for turn in taken:
            turns.leave(turn)
