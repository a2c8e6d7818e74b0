from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from django.db import connections

from batch_reader.service.db import connections as borrowing
from batches import database
from batches.database import MAX_CONNECTIONS
from tests.support.hosts import as_the_host, call, open_host, read
from tests.support.programs import wait_until

UNAVAILABLE = {"status": "unavailable"}


@pytest.fixture
def short_limits(monkeypatch):
    """For the hosts that are opened after it."""
    monkeypatch.setattr(database, "CONNECTION_WAIT_SECONDS", 2)
    monkeypatch.setattr(database, "STATEMENT_TIMEOUT_SECONDS", 2)


@pytest.fixture
def no_second_wait(monkeypatch):
    monkeypatch.setattr(borrowing, "_discard_dead", lambda _: pytest.fail("it tried again"))


def test_the_real_limits_add_up_to_less_than_30_seconds():
    assert database.CONNECTION_WAIT_SECONDS + database.STATEMENT_TIMEOUT_SECONDS < 30


def within_30_seconds(*attempts):
    pool = ThreadPoolExecutor()
    started = [pool.submit(attempt) for attempt in attempts]
    pool.shutdown(wait=False)
    wait_until(lambda: all(each.done() for each in started), 30)
    return [each.result() for each in started]


def take_every_connection(stack, alias):
    pool = connections[alias].pool
    pool.open()
    for _ in range(MAX_CONNECTIONS):
        stack.enter_context(pool.connection())


@pytest.mark.parametrize("name", ["read_batch_result", "summarize_batch"])
def test_the_very_next_call_succeeds_after_every_connection_is_killed(postgres_host, name):
    postgres_host.add_batch({}, id="b")
    with ExitStack() as stack:
        take_every_connection(stack, postgres_host.alias)
    killed = postgres_host.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND application_name = 'batch-reader'"
    )
    assert len(killed) == MAX_CONNECTIONS
    assert call(name, batch_id="b")["status"] == "ok"


@pytest.mark.usefixtures("short_limits")
def test_a_stopped_server_is_unavailable_and_we_recover_when_it_starts(server, client):
    with open_host(server.url) as host, as_the_host(host.alias):
        host.add_batch({}, id="b")
        assert read("b")["status"] == "ok"
        connections[host.alias].pool.reconnect_timeout /= 10
        server.stop()
        answer, health = within_30_seconds(lambda: read("b"), lambda: client.get("/healthz"))
        assert (answer, health.status_code) == (UNAVAILABLE, 503)
        # No attempt to reconnect is left backing off, which a later call would have to wait for.
        wait_until(lambda: connections[host.alias].pool.get_stats()["pool_size"] == 0, 15)
        server.start()
        assert read("b")["status"] == "ok"
        assert client.get("/healthz").status_code == 200


@pytest.mark.usefixtures("short_limits", "no_second_wait")
def test_a_locked_table_is_unavailable_and_then_normal(host):
    host.add_batch({}, id="b")
    if host.is_sqlite:
        host.execute("PRAGMA locking_mode = EXCLUSIVE")
    host.connection.execute("BEGIN EXCLUSIVE" if host.is_sqlite else "LOCK subagent_batch_items")
    try:
        answers = within_30_seconds(
            lambda: read("b"), lambda: call("summarize_batch", batch_id="b")
        )
    finally:
        host.reopen()
    assert answers == [UNAVAILABLE] * 2
    assert read("b")["status"] == "ok"


@pytest.mark.usefixtures("short_limits", "no_second_wait")
def test_an_exhausted_pool_is_unavailable_and_then_normal(postgres_host):
    postgres_host.add_batch({}, id="b")
    with ExitStack() as stack:
        take_every_connection(stack, postgres_host.alias)
        assert within_30_seconds(lambda: read("b")) == [UNAVAILABLE]
    assert read("b")["status"] == "ok"
