"""Reports are read once, in steps, and no cell is stale or somebody else's."""

import threading
from contextlib import closing

import pytest

from batch_reader.service import BatchReader, Scope, Unavailable
from batch_reader.service.db import calls
from batch_reader.service.db.memory import Memory
from batch_reader.service.db.turns import turns
from batch_reader.service.reading import loop as reading
from tests.support.factories import SCOPE, ItemFactory
from tests.support.hosts import HostDatabase, failed, reports, table, tool
from tests.support.sites import HTML, text_of

TEXTS = [f"N: {n}" for n in range(1, 7)]


@pytest.fixture
def short_steps(monkeypatch):
    """Each reads one report."""
    monkeypatch.setattr(reading, "STEP_SECONDS", 0)


def total(batch_id, **more):
    return table(batch_id, columns="sum(N)", **more)["rows"][0][1]


def test_a_running_batch_reads_only_its_new_reports(host, parsed):
    batch_id = host.add_batch(*reports(*TEXTS), failed("x"), status="running")
    assert total(batch_id) == 21
    host.update_item(batch_id, 6, status="succeeded", result="N: 100")
    host.update_item(batch_id, 0, result="N: 1000")
    added = ItemFactory(batch_id=batch_id, position=7, result="N: 10000")
    host.insert("subagent_batch_items", [added])
    assert total(batch_id) == 11_120
    assert parsed == [*TEXTS, "N: 1000", "N: 100", "N: 10000"]


def test_a_retry_takes_its_old_cell_away(host):
    batch_id = host.add_batch(*reports(*TEXTS))
    assert total(batch_id) == 21
    host.update_item(batch_id, 5, status="pending", result=None)
    assert total(batch_id) == 15


def test_a_new_report_can_change_what_the_others_mean(host):
    batch_id = host.add_batch({"result": "D: 03/04/2020"}, {"result": None}, status="running")
    assert table(batch_id, columns="date(D)")["rows"] == [[None], [None]]
    host.update_item(batch_id, 1, result="D: 13/04/2020")
    assert table(batch_id, columns="date(D)")["rows"] == [["2020-04-03"], ["2020-04-13"]]


def test_a_search_of_some_items_is_not_taken_for_one_of_all(host):
    batch_id = host.add_batch(*reports("sued", "fine", "sued", "sued"))
    assert table(batch_id, where=["position < 2", "report contains sued"])["total"] == 1
    assert table(batch_id, where=["report contains sued"])["total"] == 3
    assert table(batch_id, where=["position > 1", "report contains sued"])["total"] == 2


def test_a_report_is_read_as_stored_with_the_spaces_at_its_end(host):
    texts = ("N: 1   ", "风险：高 \n ", "\\x41 ", " ")
    rows = table(host.add_batch(*reports(*texts)), columns=["report_chars"])["rows"]
    assert [row[-1] for row in rows] == list(map(len, texts))


def test_what_is_remembered_is_no_other_users(host):
    batch_id = host.add_batch(*reports(*TEXTS), id="b")
    assert total(batch_id) == 21
    other = Scope("user-2", SCOPE.thread_id)
    assert table(batch_id, columns="sum(N)", scope=other) == {"status": "not_found"}
    host.execute("DELETE FROM subagent_batch_items")
    host.delete_batch(batch_id)
    host.add_batch(*reports(*["N: 1"] * 6), id="b", user_id="user-2")
    assert total(batch_id, scope=other) == 6


def test_beside_a_live_writer_each_row_is_of_one_version(host, monkeypatch):
    monkeypatch.setattr(reading, "STEP_SECONDS", 0.002)
    batch_id = host.add_batch(*[{"result": "N: 0", "attempt": 0}] * 40, status="running")
    stop, written = threading.Event(), [0] * 40

    def write():
        with closing(HostDatabase(host.location)) as writer:
            version = 0
            while not stop.wait(0.002):
                version += 1
                writer.update_item(batch_id, version % 40, result=f"N: {version}", attempt=version)
                written[version % 40] = version

    writer = threading.Thread(target=write)
    writer.start()
    try:
        while max(written) < 150 and writer.is_alive():
            before = list(written)
            rows = table(batch_id, columns=["attempt", "number(N)"])["rows"]
            assert all(ours == cell >= old for (ours, cell), old in zip(rows, before, strict=True))
    finally:
        stop.set()
        writer.join()
    assert total(batch_id) == sum(written) > 0


def test_one_call_goes_on_in_steps_with_a_turn_for_each(host, short_steps, monkeypatch):
    old, new = (host.add_batch(*reports(*TEXTS[::way])) for way in (1, -1))
    requests, request = [], turns.request
    monkeypatch.setattr(turns, "request", lambda *a, **k: requests.append(k) or request(*a, **k))
    assert table(new, baseline_batch_id=old, where="N > baseline.N")["total"] == 3
    assert len(requests) >= 2 * len(TEXTS)


async def test_so_does_an_awaited_one(sqlite_host, short_steps):
    batch_id = sqlite_host.add_batch(*reports(*TEXTS))
    assert "[[6,21]]" in await tool("tabulate_batch").ainvoke(
        {"batch_id": batch_id, "columns": "sum(N)"}
    )


def test_a_call_holds_its_own_cells_whatever_is_evicted(sqlite_host, short_steps, monkeypatch):
    monkeypatch.setattr(reading, "results_in_memory", Memory(1))
    batch_id = sqlite_host.add_batch(*reports(*TEXTS))
    assert total(batch_id) == 21
    monkeypatch.setattr(calls, "ALL_TURNS_SECONDS", 0)
    assert "ask for fewer" in table(batch_id, columns="M")["detail"]


def test_past_its_time_a_call_says_how_far_it_is_and_the_same_call_goes_on(
    host, short_steps, monkeypatch
):
    monkeypatch.setattr(calls, "ALL_TURNS_SECONDS", 0)
    batch_id = host.add_batch(*reports(*TEXTS))
    *waiting, whole = (table(batch_id, columns="sum(N)") for _ in TEXTS)
    assert waiting == [
        {
            "status": "unavailable",
            "detail": f"{n} of 6 reports are read so far. The same call goes on from there.",
        }
        for n in range(1, 6)
    ]
    assert whole["rows"] == [[6, 21]]


def test_rows_have_no_such_limit(sqlite_host, short_steps, monkeypatch):
    monkeypatch.setattr(calls, "ALL_TURNS_SECONDS", 0)
    batch_id = sqlite_host.add_batch(*reports(*TEXTS))
    with pytest.raises(Unavailable, match="1 of 6"):
        BatchReader().tabulate(SCOPE, batch_id, "N")
    assert len(list(BatchReader().rows(SCOPE, batch_id, "N"))) == 6


def test_a_page_shows_its_progress_and_no_count(sqlite_host, owner, short_steps, monkeypatch):
    monkeypatch.setattr("batch_reader.presentation.pages.item_list.PAGE_SECONDS", 0)
    monkeypatch.setattr("batch_reader.presentation.pages.batch.FIRST_SECONDS", 0)
    texts = ["Risk: high", "Risk: low"] * 3
    sqlite_host.add_batch(*reports(*texts), failed("Timed out"), id="b")
    page = text_of(owner.get("/api/batches/b/", headers=HTML))
    assert "1 of 6." in page
    assert "Timed out" in page
    assert "reports found" not in page
    listed = text_of(owner.get("/api/batches/b/items/?group_by=Risk", headers=HTML))
    assert "2 of 6." in listed
    assert "groups, with" not in listed
    later = owner.get("/api/batches/b/", headers=HTML | {"Prefer": "wait=10"})
    assert "What 6 reports found" in text_of(later)
