import re
from datetime import UTC, datetime

import pytest
from django.db import connections
from django.test.utils import CaptureQueriesContext

from batch_reader.demo.rows import verdict
from tests.support.hosts import after, read, reading
from tests.support.sites import HTML, ROUTES, Markup, body

UNMET = {"acceptance_verdict": verdict({"a": False}), "result": "x" * 500}


def follow(client, url, key):
    found = []
    while url:
        page = client.get(url).json()
        found += [entry[key] for entry in page["results"]]
        url = page["next"]
    return found


def test_batches_span_threads_and_filter_by_thread_and_status(host, owner):
    host.add_batch(id="a")
    host.add_batch(id="b", thread_id="thread-2", status="archived")
    host.add_batch(id="c", user_id="user-2")
    assert follow(owner, "/api/batches/?limit=1", "id") == ["b", "a"]
    assert follow(owner, "/api/batches/?thread_id=thread-1", "id") == ["a"]
    assert follow(owner, "/api/batches/?status=archived", "id") == ["b"]


def test_items_and_matches_page_by_cursor(host, owner):
    host.add_batch(UNMET, {"status": "failed", "error": "x"}, UNMET, {}, UNMET, id="b")
    items = "/api/batches/b/items/?limit=1"
    assert follow(owner, items, "position") == [0, 1, 2, 3, 4]
    assert follow(owner, f"{items}&acceptance=does_not_hold", "position") == [0, 2, 4]
    assert follow(owner, f"{items}&status=failed", "position") == [1]
    assert follow(owner, "/api/batches/b/search/?text=X&limit=2", "position") == [0, 1, 2, 4]


def test_each_group_leads_to_exactly_its_items(host, owner):
    errors = [{"status": "failed", "error": error} for error in ("took 1 s", "refused", "took 2 s")]
    host.add_batch(*errors, UNMET, id="b")
    summary = owner.get("/api/batches/b/summary/").json()
    assert [
        follow(owner, f"/api/batches/b/items/?group={group['group']}", "position")
        for group in summary["errors"] + summary["unmet_criteria"]
    ] == [[0, 2], [1], [3]]


@pytest.mark.parametrize("query", ["", "?acceptance=does_not_hold"])
def test_a_list_costs_few_queries_and_loads_no_whole_report(host, owner, query):
    costs = []
    for size in (2, 1_500):
        batch_id = host.add_batch(*[{}] * size, UNMET)
        with CaptureQueriesContext(connections[host.alias]) as queries:
            owner.get(f"/api/batches/{batch_id}/items/{query}")
        costs.append(len(queries))
        assert not any(
            re.search(r'(SELECT|,) "\w+"\."result" AS "', each["sql"]) for each in queries
        )
    assert 0 < costs[0] <= costs[1] <= 10


def test_a_window_continues_like_the_tool_and_a_stale_revision_is_409(host, owner):
    host.add_batch({"result": "x" * 9_000}, id="b")
    url = "/api/batches/b/items/0/window/"
    first = owner.get(url).json()
    assert first == read("b")
    assert owner.get("/api/batches/b/items/0/").json()["revision"] == first["revision"]
    assert owner.get(url, after(first)).json() == read("b", **after(first))
    host.update_item("b", 0, status="pending")
    assert owner.get(url, after(first)).status_code == 409


def test_an_item_links_over_gaps_and_says_that_it_was_truncated(host, owner):
    host.add_batch(
        {}, {"position": 5, "result": "x", "result_truncated": True}, {"position": 9}, id="b"
    )
    page = owner.get("/api/batches/b/items/5/", headers=HTML).content.decode()
    assert {"/api/batches/b/items/0/", "/api/batches/b/items/9/"} <= set(Markup(page).links)
    assert "This report was truncated" in page


BAD_INPUT = {
    "?cursor=nonsense": "cursor",
    "?status=nonsense": "status",
    "?thread_id=a%00": "thread_id",
    "?limit=0": "limit",
    "b/items/?cursor=%00": "cursor",
    "b/items/?status=%00": "status",
    "b/items/?acceptance=passed": "acceptance",
    "b/items/?group=1": "group",
    f"b/items/{10**30}/": "position",
    "b/items/null/": "position",
    "b/items/0/window/?offset=1": "expected_revision",
    "b/items/0/window/?max_chars=abc": "max_chars",
    "b/search/": "text",
    "b/search/?text=%00": "text",
    "b/results.csv?status=nonsense": "status",
}


def test_bad_input_names_its_cause(host, owner):
    host.add_batch({}, id="b")
    for url, argument in BAD_INPUT.items():
        response = owner.get(f"/api/batches/{url}")
        assert (response.status_code, response.json()["argument"]) == (400, argument)
        if url != "b/items/?cursor=%00":  # The item list's page has no cursor.
            page = owner.get(f"/api/batches/{url}", headers=HTML)
            assert (page.status_code, f"{argument} must be" in page.content.decode()) == (400, True)
    assert {owner.get(f"/api/batches/b%00/{route}").status_code for route in ROUTES} == {404}


def test_a_host_that_is_down_is_a_503(tmp_path, owner):
    with reading(tmp_path / "gone.db"):
        for url in ("/healthz", "/api/batches/", *(f"/api/batches/b/{route}" for route in ROUTES)):
            assert owner.get(url).status_code == owner.get(url, headers=HTML).status_code == 503


def test_timestamps_are_right_in_shanghai(host, owner, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    host.add_batch({"started_at": datetime(2026, 3, 1, 20, tzinfo=UTC)}, id="b")
    for route in ("items/0/", "results.jsonl", "results.csv"):
        assert b"2026-03-01T20:00:00+00:00" in body(owner.get(f"/api/batches/b/{route}"))
    assert b"2026-03-02 04:00:00 CST" in owner.get("/api/batches/b/items/0/", headers=HTML).content
