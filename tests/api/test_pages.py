import html
import re
from datetime import UTC, datetime, timedelta

from django.db import connections
from django.test.utils import CaptureQueriesContext

from batch_reader.demo.rows import verdict
from tests.support.hosts import call, failed, reports
from tests.support.sites import HTML, Markup


def get(client, route, **query):
    return client.get(f"/api/batches/{route}", query, headers=HTML, follow=True)


def words(response):
    """What a person reads, without the JSON."""
    page = response.content.decode().partition('class="br-card br-json"')[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())


def test_the_batch_list_shows_failures_and_stalls_and_searches_titles(sqlite_host, owner):
    long_ago = datetime.now(UTC) - timedelta(days=3)
    sqlite_host.add_batch(failed("x"), {}, title="Ports")
    stuck = {"status": "running", "updated_at": long_ago}
    sqlite_host.add_batch(stuck, title="Canals", status="running", created_at=long_ago)
    assert "completed 1 failed" in words(get(owner, "", q=" PORT "))
    shown = words(get(owner, "", unfinished="true"))
    assert ("stalled" in shown, "Ports" in shown, "1–1 of 1" in shown) == (True, False, True)


def test_a_group_is_listed_with_its_cause_and_paged_without_another_scan(host, owner):
    trace = "Traceback (most recent call last):\n" + '  File "a.py", line 1, in f\n    g()\n' * 30
    host.add_batch({}, *(failed(f"{trace}KeyError: {n}") for n in range(112)), id="b")
    group = call("summarize_batch", batch_id="b")["errors"][0]["group"]
    get(owner, "b/items/", group=group)
    with CaptureQueriesContext(connections[host.alias]) as queries:
        shown = words(get(owner, "b/items/", group=group, offset=100))
    assert "101–112 of 112 Cause: …KeyError: 0" in shown
    assert "key-101 …KeyError: 100" in shown
    of_items = [each["sql"] for each in queries if "subagent_batch_items" in each["sql"]]
    assert [sql.count("BETWEEN 101 AND 112") for sql in of_items] == [1, 1]


def test_a_number_or_a_key_takes_you_there(sqlite_host, owner):
    sqlite_host.add_batch({}, {"item_key": "2"}, {}, id="b")
    for query, position in (({"q": "#2"}, 2), ({"go": "2"}, 1), ({"go": " key-2 "}, 2)):
        assert get(owner, "b/items/", **query).redirect_chain[0][0].endswith(f"/{position}/")
    assert "No item has the number or key" in words(get(owner, "b/items/", go="9"))


def test_a_broken_condition_can_be_mended_where_it_stands(sqlite_host, owner):
    sqlite_host.add_batch({}, id="b")
    response = get(owner, "b/items/", where="Grade high")
    assert (response.status_code, "such as Risk rating = high" in words(response)) == (400, True)
    assert b'name="where" value="Grade high"' in response.content


def test_each_bar_leads_to_exactly_its_items(sqlite_host, owner):
    values = ['a "b" | c', "x = 1, y", "null", "none", "2026-01-01", "1,000", "w" * 700]
    texts = [f"G: {value}" for count, value in enumerate(values, 1) for _ in range(count)]
    sqlite_host.add_batch(*reports(*texts, *["nothing"] * 8), id="b")
    rows = get(owner, "b/items/", group_by="G").context["list"].listing.rows
    totals = [owner.get(f"/api/batches/b/table/{row.url}").json()["total"] for row in rows]
    assert totals == [8, 7, 6, 5, 4, 3, 2, 1]


def test_previews_are_prose_and_a_hit_in_a_link_is_shown(sqlite_host, owner):
    sqlite_host.add_batch(
        {"result": "# Title\n\n**A:** [b](https://hidden.example)\n" + "c " * 200}, id="b"
    )
    assert re.search("key-0 Title · A: b · c c [c ]*…", words(get(owner, "b/items/")))
    assert "Found in the raw text" in words(get(owner, "b/items/0/", q="hidden.example"))


def test_the_batch_page_folds_small_causes_and_notes_a_wrong_total(sqlite_host, owner):
    ended = {"completed_at": datetime(2026, 3, 1, 12, tzinfo=UTC)}
    later = {"completed_at": datetime(2026, 3, 1, 13, tzinfo=UTC)}
    sqlite_host.add_batch(
        *(failed(f"exit code {n}", **ended) for n in range(11)), ended, later, id="b"
    )
    sqlite_host.execute("UPDATE subagent_batches SET total_items = 20")
    shown = words(get(owner, "b/"))
    for part in ("3 more groups", "has 20 items, but has stored 13", "UTC: 11, while 1 succ"):
        assert part in shown


def test_a_criterion_without_a_leaf_is_listed(sqlite_host, owner):
    judged = {"acceptance_criteria": ["one", "two"], "acceptance_verdict": verdict({"one": True})}
    sqlite_host.add_batch(judged, id="b")
    assert "UNVERIFIED two the verdict does not cover it" in words(get(owner, "b/items/0/"))


def test_error_pages_offer_a_way_back(sqlite_host, owner):
    for url in ("/nowhere", "/api/nowhere", "/api/batches/gone/"):
        response = owner.get(url, headers=HTML)
        assert (response.status_code, "Back to your batches" in words(response)) == (404, True)
        assert "/api/batches/" in Markup(response.content.decode()).links
