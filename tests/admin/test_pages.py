import html
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from django.db import connections
from django.test.utils import CaptureQueriesContext

from batch_reader.demo.rows import verdict
from batch_reader.service.items import across_batches
from tests.support.factories import CANARY
from tests.support.hosts import reading, tool
from tests.support.sites import Markup, text_of

BATCHES, ITEMS = "/admin/batches/batch/", "/admin/batches/batchitem/"


def listed(client, url, **query):
    """The ids on a list, through all of its pages."""
    ids, response = [], client.get(url, query, follow=True)
    while True:
        shown = response.context["list"]
        if url == BATCHES:
            ids += [batch.id for batch in shown.batches]
        else:
            ids += [row.item.id for row in getattr(shown, "listing", shown).rows]
        if not getattr(shown, "next_url", None):
            return ids
        response = client.get(url + shown.next_url)


@pytest.mark.once
@pytest.mark.no_cover
def test_a_crawl_finds_no_500_no_canary_and_no_live_markup(corpus, root):
    seen, waiting, followed = set(), [BATCHES, ITEMS], Counter()
    while waiting:
        url = waiting.pop()
        response = root.get(url)
        content = text_of(response)
        assert (response.status_code, CANARY in content) == (200, False), url
        if "html" not in response["Content-Type"]:
            continue
        markup = Markup(content)
        assert list(markup.live_parts()) == [], url
        for link in {urljoin(url, link).partition("#")[0] for link in markup.links} - seen:
            # Each kind of filter a few times, and not every combination of them.
            kind = frozenset(parse_qs(urlsplit(link).query)) - {"batch", "after_batch"}
            is_new = kind <= {"after_position"} or (len(kind) == 1 and followed[kind] < 4)
            if link.startswith("/admin/batches/") and is_new and not re.search(r"/of/.*/$", link):
                followed[kind] += 1
                seen.add(link)
                waiting.append(link)
    assert sum(url.startswith(ITEMS) and url.endswith("/change/") for url in seen) == 118


def test_batches_are_found_by_title_or_any_pasted_id(host, root):
    long_ago = datetime.now(UTC) - timedelta(days=90)
    host.add_batch(id="b1", title="Αθήνα 100%")
    host.add_batch(id="b2", user_id="u2", thread_id="t2", status="archived", created_at=long_ago)
    for text, found in {"ΑΘΉΝΑ": "b1", "%": "b1", " b2\n": "b2", "u2": "b2", "t2": "b2"}.items():
        assert listed(root, BATCHES, q=text) == [found]
    assert (
        listed(root, BATCHES, status="archived")
        == listed(root, BATCHES, created="earlier")
        == ["b2"]
    )
    assert listed(root, BATCHES, created="past_7_days") == ["b1"]


def test_items_are_found_by_id_or_key_anywhere_and_by_text_in_one_batch(host, root, monkeypatch):
    monkeypatch.setattr(across_batches, "PAGE_ITEMS", 2)
    unmet = {"acceptance_verdict": verdict({"a": False}), "result_truncated": True}
    host.add_batch({"id": "a0"}, {"id": "a1", "result": "needle", **unmet}, {"id": "a2"}, id="a")
    host.add_batch(
        {"id": "b0", "status": "outcome_unknown"}, {"id": "b1", "error": "needle"}, id="b"
    )
    assert listed(root, ITEMS) == ["a0", "a1", "a2", "b0", "b1"]
    assert listed(root, ITEMS, q=" b0 ") == listed(root, ITEMS, status="outcome_unknown") == ["b0"]
    assert listed(root, ITEMS, q="key-1") == ["a1", "b1"]
    assert listed(root, ITEMS, q="needle") == []
    assert listed(root, ITEMS, batch="a", q="KEY") == ["a0", "a1", "a2"]
    for query in (
        {"q": "NEEDLE"},
        {"q": "a1"},
        {"acceptance": "does_not_hold"},
        {"truncated": "true"},
    ):
        assert listed(root, ITEMS, batch="a", **query) == ["a1"]


@pytest.mark.parametrize("query", ["acceptance=holds", "truncated=true", "status=succeeded"])
def test_a_costly_filter_asks_for_a_batch_first(sqlite_host, root, monkeypatch, query):
    monkeypatch.setattr(across_batches, "MAX_SORTED_ITEMS", 2)
    sqlite_host.add_batch({}, {}, {})
    assert b"Choose a batch first" in root.get(f"{ITEMS}?{query}").content


def test_lists_count_items_only_for_their_page_and_only_once(host, root):
    def item_queries(url):
        with CaptureQueriesContext(connections[host.alias]) as queries:
            assert root.get(url).status_code == 200
        return [query["sql"] for query in queries if "subagent_batch_items" in query["sql"]]

    for _ in range(30):
        host.add_batch(*[{}] * 10)
    assert (len(item_queries(BATCHES)), item_queries(BATCHES)) == (25, [])
    (listing,) = item_queries(ITEMS)
    assert "COUNT(" not in listing
    assert "LIMIT 51" in listing


def test_the_item_page_shows_exactly_what_the_agent_sees(host, root):
    host.add_batch(
        {"id": "i", "result": "<b>&\r\n" * 900, "acceptance_verdict": {"x": CANARY}}, id="b"
    )
    page = root.get(f"{ITEMS}i/change/").content.decode()
    shown = re.search('id="first-window">(.*?)</pre>', page)[1]
    assert html.unescape(shown) == tool("read_batch_result").invoke({"batch_id": "b"})
    assert "verdict is malformed" in page
    assert CANARY not in page


NONSENSE = [
    *(f"{BATCHES}{rest}" for rest in ("gone/change/", "%00/change/", "?q=%00", "?status=nonsense")),
    *(
        f"{BATCHES}?{rest}"
        for rest in ("created=%00", "execution_spec__contains=P", "offset=x", "order=x")
    ),
    *(
        f"{ITEMS}{rest}"
        for rest in ("gone/change/", "%00/change/", f"of/b/{10**30}/", "of/b/results.x")
    ),
    *(f"{ITEMS}?{rest}" for rest in ("batch=gone", "batch=%00", "batch=b&q=%00", "acceptance=x")),
    *(
        f"{ITEMS}?{rest}"
        for rest in ("prompt__startswith=P", "after_position=x", "status=x", "group=x")
    ),
    f"{ITEMS}of/b/results.csv?status=x",
]


def test_nonsense_gives_a_message(host, root):
    host.add_batch({}, id="b")
    for _ in range(30):
        host.add_batch()
    for url in NONSENSE:
        response = root.get(url, follow=True)
        assert (response.status_code, b'<li class="warning">' in response.content) == (200, True), (
            url
        )
    assert root.get(f"{BATCHES}?offset={10**30}").status_code == 200


def test_a_host_that_is_down_leaves_the_rest_of_the_admin_working(tmp_path, root):
    with reading(tmp_path / "gone.db"):
        for url in (BATCHES, ITEMS, f"{BATCHES}b/change/", f"{ITEMS}i/change/"):
            response = root.get(url)
            assert (response.status_code, b"cannot be read" in response.content) == (503, True)
        for url in ("/admin/", "/admin/auth/user/", "/admin/batch_reader/ownerlink/"):
            assert root.get(url).status_code == 200
