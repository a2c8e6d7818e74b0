from datetime import UTC, datetime, timedelta

import pytest

from tests.support.hosts import call

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(("limit", "budget"), [(2, None), (20, 400), (20, 240)])
def test_batches_page_newest_first_through_equal_timestamps(host, limit, budget):
    for n in range(7):
        host.add_batch(id=f"b{n}", title="<" * 30, created_at=NOON + timedelta(days=n // 5))
    host.add_batch(thread_id="thread-2")
    found, before = [], ""
    while before is not None:
        page = call("list_batches", before=before, limit=limit, budget=budget)
        found += page["batches"]
        before = page["next_before"]
    assert [batch["batch_id"] for batch in found] == [f"b{n}" for n in range(6, -1, -1)]
    assert found[-1]["created_at"] == "2026-03-01T12:00:00+00:00"


def test_a_preview_is_the_start_of_the_report_or_else_the_error(host):
    batch_id = host.add_batch(
        {"result": "🌍report", "error": "x"}, {"result": "", "error": "oops"}, {}
    )
    items = call("list_batch_items", batch_id=batch_id, preview_chars=3)["items"]
    assert [item["preview"] for item in items] == ["🌍re", "oop", ""]


def test_previews_shrink_before_a_page_comes_back_empty(host):
    batch_id = host.add_batch(*[{"result": "x" * 3_000}] * 2)
    page = call("list_batch_items", batch_id=batch_id, preview_chars=2_000, budget=300)
    assert page["next_after_position"] == 0
    assert 100 < len(page["items"][0]["preview"]) < 300
