"""Reads that are heavy by their work. The limits are lowered, so that none is waited out."""

import asyncio
import json
import time
from types import SimpleNamespace

import pytest

from batch_reader.service import BatchReader, Scope, Unavailable
from batch_reader.service.db import calls, giving_way, scan, turns as turn_rules
from batch_reader.service.db.turns import MAX_READS, MAX_SCANS, MAX_SCANS_OF_ONE_USER, turns
from batch_reader.service.reading import loop as reading
from batch_reader.service.reports import scanner as fields
from batch_reader.service.text.phrases import Phrase
from tests.support.factories import SCOPE
from tests.support.hosts import call, failed, reports, table, tool
from tests.support.programs import wait_until

TWENTY_COLUMNS = [f"Name {n}" for n in range(20)]


@pytest.fixture
def take():
    """Takes turns as other calls would, until the test ends."""
    taken = []

    def take_turn(user, *, is_a_scan=True):
        taken.append(turns.request(user, is_a_scan=is_a_scan))
        return taken[-1]

    yield take_turn
    for turn in taken:
        turns.leave(turn)


def when_parsing(monkeypatch, act):
    parse = fields.Layout
    monkeypatch.setattr(fields, "Layout", lambda text: (act(), parse(text))[1])


@pytest.mark.parametrize("status", ["completed", "running"])
def test_finding_a_group_does_not_use_up_the_scans_bound(host, monkeypatch, status):
    batch_id = host.add_batch(*[failed("Traceback\n" + "x " * 999)] * 200, status=status)
    group = call("summarize_batch", batch_id=batch_id)["errors"][0]["group"]
    monkeypatch.setattr(scan, "MAX_SCAN_BYTES", 100_000)
    answer = table(batch_id, columns="position", where=f"group = {group}")
    assert answer["total"] == 200


def test_a_table_of_slow_reports_is_whole_though_one_turn_could_not_read_them(host, monkeypatch):
    batch_id, slow = host.add_batch(*reports(*["Name 0: x"] * 12)), 0.05
    when_parsing(monkeypatch, lambda: time.sleep(slow))
    monkeypatch.setattr(reading, "STEP_SECONDS", slow / 2)
    waits, wait = [], calls.Call.wait
    monkeypatch.setattr(calls.Call, "wait", lambda *given: waits.append(1) or wait(*given))
    assert table(batch_id, columns=TWENTY_COLUMNS)["total"] == 12
    assert len(waits) >= 12


def test_a_read_that_works_long_needs_a_scans_turn(sqlite_host, monkeypatch, take):
    monkeypatch.setattr(calls, "CONNECTION_WAIT_SECONDS", 0.01)
    first, second = (sqlite_host.add_batch(*reports("# A", "# B")) for _ in range(2))
    for _ in range(MAX_SCANS_OF_ONE_USER):
        take(SCOPE.user_id)
    assert table(first, columns=TWENTY_COLUMNS)["status"] == "ok"
    monkeypatch.setattr(calls, "LIGHT_CPU_SECONDS", 0)
    assert table(second, columns=TWENTY_COLUMNS) == {"status": "unavailable"}


async def test_one_user_cannot_hold_all_the_turns(sqlite_host, take):
    for _ in range(2 * MAX_READS):
        take(SCOPE.user_id, is_a_scan=False)
    answer = await tool("list_batches", scope=Scope("user-2", "thread-2")).ainvoke({})
    assert json.loads(answer)["status"] == "ok"


@pytest.mark.parametrize(("waiter", "is_partial"), [(SCOPE.user_id, True), ("greedy", False)])
def test_a_listing_ends_early_for_a_waiter_who_could_take_its_place(
    sqlite_host, monkeypatch, take, waiter, is_partial
):
    batch_id = sqlite_host.add_batch(*reports(*["N: 1"] * 99))
    for user in ("greedy", "greedy", SCOPE.user_id):
        take(user)
    monkeypatch.setattr(calls, "TURN_SECONDS", 0)
    monkeypatch.setattr(scan, "LIGHT_ROWS", 0)
    monkeypatch.setattr(Phrase, "is_in", lambda *_: not (turns.waiting or take(waiter)))
    listed = call("list_batch_items", batch_id=batch_id, where="report contains y")
    assert (listed["next_after_position"] is not None) == is_partial


async def test_an_export_lets_a_waiter_in_between_its_steps(sqlite_host, monkeypatch, take):
    batch_id = sqlite_host.add_batch(*reports(*["N: 1"] * 99))
    for n in range(MAX_SCANS - 1):
        take(f"other-{n}")
    monkeypatch.setattr(reading, "STEP_SECONDS", 0)
    monkeypatch.setattr(scan, "LIGHT_ROWS", 0)
    parsed = []
    when_parsing(monkeypatch, lambda: parsed.append(parsed[0] if parsed else take("waiter")))
    rows = asyncio.create_task(
        asyncio.to_thread(lambda: list(BatchReader().rows(SCOPE, batch_id, ["N"])))
    )
    await asyncio.to_thread(wait_until, lambda: parsed and parsed[0].granted.done())
    assert len(parsed) < 99
    turns.leave(parsed[0])
    assert len(await rows) == 99


def test_a_scan_naps_for_a_light_read_but_not_for_ever(monkeypatch, take):
    naps, sleep = [], time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: (naps.append(seconds), sleep(seconds)))
    monkeypatch.setattr(turn_rules, "_FRESH_SECONDS", 600)
    monkeypatch.setattr(giving_way, "_FIRST_NAPS_SECONDS", 0.2)
    take("scanner")
    giving_way.GivingWay().step_aside()
    assert not any(naps)
    take("reader", is_a_scan=False)
    giving_way.GivingWay().step_aside()
    assert any(naps)


def test_a_scan_lets_go_of_the_lock_unless_it_has_just_fetched(monkeypatch):
    now, naps = [0], []
    clock = SimpleNamespace(monotonic=lambda: now[0], sleep=naps.append)
    monkeypatch.setattr(giving_way, "time", clock)
    scan = giving_way.GivingWay()
    now[0] = 1
    scan.note_a_fetch()
    scan.step_aside()
    assert naps == []
    now[0] = 2
    scan.step_aside()
    assert naps == [0]


def test_a_scan_waits_until_a_light_reads_answer_has_gone_back(monkeypatch, take):
    monkeypatch.setattr(turn_rules, "_ANSWERING_SECONDS", 600)
    monkeypatch.setattr(turns, "_answering_until", 0)
    turns.leave(take("reader", is_a_scan=False))
    take("scanner")
    turns.leave(take("other scanner"))
    assert not turns.has_a_fresh_light_read()
    turns.leave(take("reader", is_a_scan=False))
    assert turns.has_a_fresh_light_read()


def test_a_loop_that_fetches_nothing_stops_soon_after_its_client_has_gone():
    seen = []
    with calls.for_a_request(lambda: len(seen) > 12), pytest.raises(Unavailable):
        calls.perform(lambda: seen.extend(calls.with_checkpoints(range(100), every=10)))
    assert len(seen) == 20
