from datetime import UTC, datetime, timedelta

import pytest

from batch_reader.service.db import scan
from tests.support.hosts import all_pages, all_rows, call, failed, reports, table

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def positions(batch_id, where, **arguments):
    return [n for (n,) in all_rows(batch_id, columns=["position"], where=where, **arguments)]


@pytest.fixture
def mixed(host):
    return host.add_batch(
        {"result": "Due: 2026-04-01\nGrade: A", "started_at": NOON, "completed_at": NOON},
        {
            "result": "Due: 2026-02-01 or so\nGrade: a|b",
            "stop_reason": "turn_capped",
            "started_at": NOON,
            "completed_at": NOON + timedelta(days=1),
            "token_usage": {"total_tokens": 1_200},
        },
        failed("Rate limit", result_truncated=True, attempt=3),
        {"status": "outcome_unknown"},
    )


MATCHES = {
    "status=FAILED": [2],
    "Status != succeeded | failed": [3],
    "status = outcome unknown": [3],
    "acceptance = no criteria": [0, 1, 2, 3],
    "truncated = yes": [2],
    'stop_reason != ""': [1],
    "stop_reason = null": [0, 2, 3],
    "stop reason == 'turn capped'": [1],
    "total_tokens >= 1.2k": [1],
    "seconds > 60": [1],
    "completed_at = 2026-03-02": [1],
    "completed_at < 2026-03-01T21:00+08:00": [0],
    "Due > 2026-03-01": [0],
    'Grade = "a|b"': [1],
    "text has_word limit | key-0": [0, 2],
    "position > 0.5": [1, 2, 3],
    "position < -3": [],
    '["attempt > 1", "error starts with rate"]': [2],
    "['attempt > 1']": [2],
    "[attempt > 1]": [2],
    "Grade|error contains rate": [2],
}


def test_conditions_as_models_type_them(mixed):
    assert {where: positions(mixed, where) for where in MATCHES} == MATCHES


REFUSALS = [
    ({"where": "Grade high"}, "such as Risk rating = high"),
    ({"where": "Grade ="}, 'write ""'),
    ({"where": "Grade = A | Due > 1"}, "join whole conditions"),
    ({"where": "Grade not = A"}, "to negate"),
    ({"where": "seconds => 3"}, "write >="),
    ({"where": "seconds = long"}, "takes a number"),
    ({"where": "Cost > 900m"}, "write M or B"),
    ({"where": "started_at > 14:00"}, "2026-03-01T14:30"),
    ({"where": "status = compliant"}, "write report.Status"),
    ({"where": "acceptance = passed"}, "write report.Acceptance"),
    ({"where": f"group = {'0' * 16}"}, "has no group"),
    ({"where": "report contains **"}, "more than spaces"),
    ({"where": ["position > 1"] * 21}, "at most 20"),
    ({"where": "x" * 1_000_000}, "up to 1000 characters"),
    ({"where": [{"column": "status"}]}, "such as"),
    ({"columns": [f"c{n}" for n in range(21)]}, "at most 20"),
    ({"columns": "match"}, "contains or has word"),
    ({"columns": "text"}, "only in a condition"),
    ({"columns": "***"}, "named by words"),
    ({"columns": "baseline.status"}, "baseline_batch_id must be given"),
    ({"columns": "count(seconds)"}, "mean(X)"),
    ({"columns": "item_key", "group_by": "status"}, "add it to group_by"),
    ({"group_by": "a, b, c, d"}, "at most 3"),
    ({"group_by": "status", "sort": "seconds"}, "a group_by column"),
    ({"sort": "a, b"}, "one column"),
]


def test_a_broken_request_is_told_its_cause(mixed):
    for arguments, cause in REFUSALS:
        answer = table(mixed, **arguments)
        assert (answer["status"], cause in answer.get("detail", "")) == ("invalid_request", True), (
            answer
        )


def test_every_list_takes_the_same_filters(mixed):
    for only in ({"where": "attempt > 1"}, {"truncated": True}, {"status": "failed"}):
        listed = all_pages("list_batch_items", "items", batch_id=mixed, **only)
        found = all_pages("search_batch_results", "matches", batch_id=mixed, text="key", **only)
        assert [each["position"] for each in listed + found] == [2, 2]
        assert table(mixed, **only)["total"] == 1


def test_match_is_the_passage_that_met_the_condition(host):
    batch_id = host.add_batch({"result": "issued " * 40 + "They were\n**Sued** today."})
    ((passage,),) = table(batch_id, columns=["match"], where=["report has word sued"])["rows"]
    assert passage == "…" + ("issued " * 40 + "They were **")[-60:].strip() + "Sued** today."


def test_a_baseline_is_joined_by_key_and_through_the_scope(host):
    def graded(**grades):
        return ({"item_key": key, "result": f"Grade: {it}"} for key, it in grades.items())

    old = host.add_batch(*graded(gone="A", c="C", b="B", a="A"))
    new = host.add_batch(*graded(a="a.", b="F", new="A"), failed("x", item_key="c"))
    answer = table(
        new,
        baseline_batch_id=old,
        columns=["item_key", "Grade", "baseline.Grade"],
        where=["Grade != baseline.Grade"],
    )
    assert (answer["rows"], answer["only_in_baseline"]) == ([["b", "F", "B"]], 1)
    assert answer["not_compared"] == 2
    newly = ["status = failed", "baseline.status != failed"]
    assert positions(new, newly, baseline_batch_id=old) == [3]
    for foreign in (host.add_batch(user_id="user-2"), host.add_batch(thread_id="t2"), "gone"):
        assert table(new, baseline_batch_id=foreign) == {"status": "not_found"}


def test_a_listing_hands_out_its_cursor_at_the_bound_and_a_table_is_whole(host, monkeypatch):
    monkeypatch.setattr(scan, "MAX_SCAN_BYTES", 2_500)
    batch_id = host.add_batch(*reports(*["x" * 1_000] * 99, "y"))
    first = call("list_batch_items", batch_id=batch_id, where="report contains y")
    assert (first["items"], first["next_after_position"]) == ([], 63)
    listed = all_pages("list_batch_items", "items", batch_id=batch_id, where="report contains y")
    assert [item["position"] for item in listed] == [99]
    assert table(batch_id, where="report contains x")["total"] == 99


def test_a_listing_decides_a_field_from_the_whole_batch(sqlite_host):
    batch_id = sqlite_host.add_batch(*reports(*["Seen: 03/04/2020"] * 70, "Seen: 25/12/2019"))
    listed = all_pages("list_batch_items", "items", batch_id=batch_id, where="Seen = 2020-04")
    assert len(listed) == 70
