import asyncio
import json
import logging
import threading
from contextlib import closing

from blockbuster import blockbuster_ctx
from django.db import connections, transaction

from batch_reader.service import BatchReader, Scope
from batch_reader.service.db import calls
from batch_reader.service.db.turns import MAX_READS_OF_ONE_USER, turns
from batch_reader.service.items import windows
from batch_reader.tools import read_batch_result
from tests.support.graphs import CONTEXT, asking, responses, tool_graph
from tests.support.hosts import call, read, reading, tool


def test_80_turns_of_3_parallel_calls_leave_at_most_10_connections(postgres_host):
    turn = [("read_batch_result", {"batch_id": postgres_host.add_batch({})})] * 3
    graph = tool_graph()
    answers = [
        r for _ in range(80) for r in responses(graph.invoke(asking(*turn), context=CONTEXT))
    ]
    assert [json.loads(answer)["status"] for answer in answers] == ["ok"] * 240
    assert 1 <= len(postgres_host.our_connections()) <= 10


async def test_an_async_read_never_blocks_the_event_loop(host):
    question = asking(("read_batch_result", {"batch_id": host.add_batch({"result": "x" * 99_999})}))
    graph = tool_graph([read_batch_result])
    with blockbuster_ctx():
        state = await graph.ainvoke(question, context=CONTEXT)
    assert json.loads(responses(state)[0])["status"] == "ok"


async def test_async_reads_run_side_by_side(host, monkeypatch):
    meeting, fetch = threading.Barrier(3, timeout=10), windows.fetch_item
    monkeypatch.setattr(windows, "fetch_item", lambda *it: (meeting.wait(), fetch(*it))[1])
    waiting = tool("read_batch_result")
    arguments = {"batch_id": host.add_batch({})}
    answers = await asyncio.gather(*(waiting.ainvoke(arguments) for _ in range(3)))
    assert [json.loads(answer)["status"] for answer in answers] == ["ok"] * 3


async def test_a_call_that_waits_too_long_for_its_turn_is_unavailable(host, monkeypatch):
    monkeypatch.setattr(calls, "CONNECTION_WAIT_SECONDS", 0.05)
    taken = [turns.request("user-1", is_a_scan=False) for _ in range(MAX_READS_OF_ONE_USER)]
    try:
        assert await tool("list_batches").ainvoke({}) == '{"status": "unavailable"}'
        assert '"ok"' in await tool("list_batches", scope=Scope("user-2", "t")).ainvoke({})
    finally:
        for turn in taken:
            turns.leave(turn)


def test_a_callers_own_transaction_is_left_alone(host):
    batch_id, connection = host.add_batch({}), connections[host.alias]
    with transaction.atomic(host.alias):
        driver = connection.connection
        assert read(batch_id)["status"] == "ok"
        assert call("summarize_batch", batch_id=batch_id)["status"] == "ok"
        assert connection.connection is driver
        assert not connection.needs_rollback


def test_the_debug_query_log_does_not_grow(host, settings):
    settings.DEBUG = True
    batch_id, connection = host.add_batch({}), connections[host.alias]
    call("list_batch_items", batch_id=batch_id)
    assert connection.queries == []
    with closing(connection):  # On the caller's own connection, the same call is logged.
        connection.ensure_connection()
        call("list_batch_items", batch_id=batch_id)
        assert connection.queries


def test_a_closed_reader_is_unavailable_and_nothing_stands_in(host, caplog):
    reader, arguments = BatchReader(), {"batch_id": host.add_batch({})}
    bound = tool("read_batch_result", reader=reader)
    reader.close()
    assert bound.invoke(arguments) == '{"status": "unavailable"}'
    assert "the reader is closed" in caplog.text
    assert read(**arguments)["status"] == "ok"


def test_an_unreachable_database_logs_the_cause_and_no_password(caplog):
    caplog.set_level(logging.DEBUG)
    with reading("postgresql://reader:s3cret@127.0.0.1:1/flow") as alias:
        connections[alias].settings_dict["OPTIONS"]["pool"]["timeout"] = 0.5
        assert read("any") == {"status": "unavailable"}
    assert "refused" in caplog.text
    assert "s3cret" not in caplog.text


def test_a_missing_file_is_unavailable_and_is_not_created(tmp_path):
    with reading(tmp_path / "typo.db"):
        assert read("any") == {"status": "unavailable"}
    assert list(tmp_path.iterdir()) == []
