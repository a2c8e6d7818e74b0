"""What the summary says of the work: caps, progress, and what is remembered."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import connections
from django.test.utils import CaptureQueriesContext

from batch_reader.demo.rows import verdict
from batch_reader.service import Scope
from batch_reader.service.db import memory
from tests.support.hosts import call, failed, reports, table


def summarize(batch_id, **options):
    return call("summarize_batch", batch_id=batch_id, **options)


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def test_capped_runs_and_empty_answers_are_counted(host):
    capped = [{"result": "half", "stop_reason": "turn_capped"}] * 3
    summary = summarize(host.add_batch(*capped, *reports("No response generated", ""), failed("x")))
    assert (summary["stop_reasons"], summary["empty_reports"]) == ({"turn_capped": 3}, 2)
    assert "progress" not in summary


def test_a_report_is_empty_by_all_of_its_text_and_not_by_its_start(host):
    empty = (None, "", "\u3000", "\xa0\n", "\nNo response generated\n")
    said = ("No", " x", "\u3000好", "好", "No response generated, since the site is down")
    assert summarize(host.add_batch(*reports(*empty)))["empty_reports"] == len(empty)
    assert summarize(host.add_batch(*reports(*said)))["empty_reports"] == 0


def test_errors_of_items_that_did_not_fail_have_their_causes(host):
    unknown = [{"status": "outcome_unknown", "error": f"Worker {n} vanished"} for n in range(5)]
    summary = summarize(host.add_batch(*unknown, {"status": "cancelled", "error": "Cancelled"}))
    (group,) = summary["unfinished_errors"]
    assert (summary["errors"], group["error"], group["items"]) == ([], "Worker 0 vanished", 5)


def test_unverified_is_explained(host):
    criteria = {"acceptance_criteria": ["a"]}
    summary = summarize(
        host.add_batch(
            criteria | {"acceptance_verdict": {"all_hold": 1}},
            criteria,
            criteria | {"status": "pending"},
            criteria | failed("x"),
            {"acceptance_verdict": verdict({"a": True})},
        )
    )
    assert summary["acceptance"]["unverified"] == 4
    assert list(summary["acceptance_of_succeeded"].values()) == [1, 0, 2, 0]
    details = [group["detail"] for group in summary["unmet_criteria"]]
    assert details == ["the stored verdict is malformed", "no verdict is stored"]


@pytest.mark.parametrize(
    ("status", "heartbeat", "stalled"),
    [("running", 21 * 60, True), ("running", 1, False), ("paused", 21 * 60, False)],
)
def test_a_batch_stalls_without_activity_unless_it_is_paused(host, status, heartbeat, stalled):
    last = ago(minutes=heartbeat)
    running = {"status": "running", "updated_at": last}
    batch_id = host.add_batch(running, status=status, created_at=ago(hours=22))
    progress = summarize(batch_id)["progress"]
    assert (progress["stalled"], progress["last_activity_at"]) == (stalled, last.isoformat())
    assert progress["estimated_finish"] is None


def test_the_estimate_goes_by_the_last_hour(host):
    ended = [{"completed_at": ago(minutes=minutes)} for minutes in (10, 50, 70)]
    waiting = [{"status": "pending"}] * 6
    batch_id = host.add_batch(*ended, *waiting, status="running", created_at=ago(hours=2))
    progress = summarize(batch_id)["progress"]
    finish, now = (datetime.fromisoformat(progress[name]) for name in ("estimated_finish", "as_of"))
    assert (progress["finished_last_hour"], finish - now) == (2, timedelta(hours=3))


def test_new_parts_go_only_when_the_answer_without_groups_does_not_fit(host):
    items = [failed("x"), *reports("Name: Bo", "Name: Cy")]
    batch_id = host.add_batch(*items, status="running")
    seen = set()
    for budget in range(450, 1_100, 25):
        answer = summarize(batch_id, budget=budget)
        assert answer["omitted"] + len(answer["errors"]) == 1
        assert answer.get("omitted_items", answer["omitted"]) == answer["omitted"]
        seen.add(("report_fields" in answer, bool(answer["errors"])))
    assert seen >= {(False, False), (True, False), (True, True)}


def item_queries(host, ask):
    with CaptureQueriesContext(connections[host.alias]) as queries:
        ask()
    return [each["sql"] for each in queries if "subagent_batch_items" in each["sql"]]


def test_a_finished_batch_is_remembered_until_a_retry(host):
    batch_id = host.add_batch(failed("x"), *reports(*["Grade: B"] * 9))
    assert item_queries(host, lambda: summarize(batch_id))
    assert item_queries(host, lambda: summarize(batch_id)) == []
    asked = {"where": "Grade = B", "limit": 2}
    table(batch_id, **asked)
    (page,) = item_queries(host, lambda: table(batch_id, offset=2, **asked))
    assert "BETWEEN 3 AND 4" in page
    host.update_item(batch_id, 0, status="succeeded", result="Grade: B")
    assert (summarize(batch_id)["errors"], table(batch_id, **asked)["total"]) == ([], 10)


def test_an_unfinished_batch_is_always_read_afresh(host):
    batch_id = host.add_batch(failed("x"), status="paused")
    assert summarize(batch_id)["counts"]["failed"] == 1
    host.execute("UPDATE subagent_batch_items SET status = 'pending'")  # Its row stays as it is.
    assert summarize(batch_id)["counts"]["failed"] == 0


def test_nothing_remembered_reaches_another_scope(host):
    batch_id = host.add_batch(failed("secret"))
    assert summarize(batch_id)["status"] == table(batch_id)["status"] == "ok"
    for other in (Scope("user-2", "thread-1"), Scope("user-1", "thread-2")):
        assert (
            summarize(batch_id, scope=other)
            == table(batch_id, scope=other)
            == {"status": "not_found"}
        )


def test_memory_is_bounded_in_bytes():
    kept = memory.Memory()
    for key in range(9):
        kept.put(key, key, memory.MAX_BYTES // 4)
    kept.put("too large", 1, memory.MAX_BYTES)
    assert [key for key in (*range(9), "too large") if kept.get(key)] == [6, 7, 8]
