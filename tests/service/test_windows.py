import hashlib
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, strategies as st

from batch_reader.demo.rows import verdict
from batch_reader.service import BatchReader, InvalidRequest, Scope
from batch_reader.service.db.lookup import fetch_item
from batch_reader.service.db.stored_item import PUBLIC_FIELDS
from batch_reader.service.db.visible import Visible
from batch_reader.service.items import document
from batch_reader.service.scopes import Operator, Owner
from batches.statuses import ItemStatus
from tests.support import corpus as recorded
from tests.support.factories import SCOPE
from tests.support.hosts import Verbatim, after, read, read_to_the_end

LONG = "Line of a report.\n" * 2_000
AWKWARD = st.text(
    st.sampled_from('<"\\\n\x08\x0c\x1f\x7fé🌍\u2028a')
    | st.characters(codec="utf-8", exclude_characters="\0"),
    max_size=400,
)


@given(text=AWKWARD, budget=st.integers(215, 700), max_chars=st.integers(20, 500))
def test_windows_join_to_the_document_that_hashes_to_the_revision(host, text, budget, max_chars):
    batch_id = host.add_batch({"result": text, "acceptance_criteria": [text, "\0", 1e20]})
    content, last = read_to_the_end(batch_id, budget=budget, max_chars=max_chars)
    assert hashlib.sha256(content.encode()).hexdigest() == last["revision"]
    assert len(content) == last["total_chars"]
    assert json.loads(content)["result"] == text
    spelling = {"ensure_ascii": False, "sort_keys": True, "separators": (",", ":")}
    assert content == json.dumps(json.loads(content), **spelling)


@pytest.mark.parametrize("status", [*ItemStatus, "outcome_unknown"])
def test_every_status_gives_its_stored_state(host, status):
    batch_id = host.add_batch({"status": str(status)})
    assert json.loads(read(batch_id)["content"])["status"] == status


def test_a_lone_surrogate_in_a_verdict_leaves_valid_utf8(host):
    stored = Verbatim(json.dumps(verdict({"half \ud83c": True})))
    content, _ = read_to_the_end(host.add_batch({"acceptance_verdict": stored}))
    assert (
        json.loads(content.encode())["acceptance_verdict"]["leaves"][0]["criterion"]
        == "half \ufffd"
    )


@pytest.mark.parametrize(
    "change",
    [
        {"status": "succeeded", "result": LONG + "Done."},
        {"status": "pending", "attempt": 0, "result": None},
        {"status": "cancelled", "error": "Cancelled by user"},
        {"acceptance_verdict": verdict({"a": True})},
    ],
    ids=["completion", "retry", "cancellation", "verdict"],
)
def test_a_change_between_windows_requires_a_restart(host, change):
    batch_id = host.add_batch({"status": "running", "result": LONG})
    first = read(batch_id)
    host.update_item(batch_id, 0, **change)
    assert read(batch_id, **after(first)) == {"status": "restart_required"}


def test_a_lease_heartbeat_causes_no_restart(host):
    batch_id = host.add_batch({"status": "running", "result": LONG})
    first = read(batch_id)
    host.update_item(batch_id, 0, lease_expires_at=datetime.now(UTC))
    assert json.loads(read_to_the_end(batch_id, first)[0])["result"] == LONG


def test_an_edit_that_skips_updated_at_is_caught_before_the_read_completes(host):
    batch_id = host.add_batch({"result": LONG})
    first = read(batch_id)
    host.execute("UPDATE subagent_batch_items SET result = %s", [LONG.upper()])
    content, last = read_to_the_end(batch_id, first)
    assert last == {"status": "restart_required"}
    assert "LINE" not in content


@pytest.mark.parametrize("other", [Scope("user-2", "thread-1"), Scope("user-1", "thread-2")])
def test_a_cached_document_is_never_served_to_another_scope(host, other):
    batch_id = host.add_batch({"result": LONG})
    assert read(batch_id, scope=other, **after(read(batch_id))) == {"status": "not_found"}


def test_a_long_read_builds_its_document_twice(host, monkeypatch):
    batch_id, built = host.add_batch({"result": LONG * 5}), []
    serialize = document._serialize
    monkeypatch.setattr(document, "_serialize", lambda it: built.append(it) or serialize(it))
    assert json.loads(read_to_the_end(batch_id)[0])["result"] == LONG * 5
    assert len(built) == 2


def test_the_compiled_lookup_agrees_with_the_plain_queryset(corpus):
    for batch in recorded.BATCHES.values():
        for viewer in (recorded.scope_of(batch), Owner(batch["user_id"]), Operator()):
            visible = Visible(corpus.alias, viewer)
            plain = list(visible.items(batch["id"]).values(*PUBLIC_FIELDS))
            assert plain
            assert plain == [
                fetch_item(visible, batch["id"], row["position"], PUBLIC_FIELDS) for row in plain
            ]


def test_ids_that_spell_the_compiled_placeholders_stay_values(host):
    host.add_batch({}, id="user_id", user_id="thread_id", thread_id="batch_id")
    assert read("user_id", scope=Scope("thread_id", "batch_id"))["status"] == "ok"
    assert read("user_id", scope=Scope("user_id", "thread_id"))["status"] == "not_found"


@pytest.mark.parametrize("scope", [Scope("user-1", None), Scope("", "thread-1")])
def test_half_a_scope_sees_nothing(host, scope):
    with pytest.raises(InvalidRequest):
        BatchReader().read_window(scope, host.add_batch({}))


async def test_the_async_read_equals_the_sync_one_even_on_a_running_loop(host):
    batch_id, reader = host.add_batch({"result": LONG}), BatchReader()
    assert await reader.aread_window(SCOPE, batch_id) == reader.read_window(SCOPE, batch_id)


def test_a_batch_newer_than_the_statistics_is_still_read_by_position(postgres_host):
    postgres_host.execute("ALTER TABLE subagent_batch_items SET (autovacuum_enabled = false)")
    postgres_host.add_batch(*[{}] * 5_000)
    postgres_host.execute("ANALYZE")
    items = Visible(postgres_host.alias, SCOPE).items(postgres_host.add_batch(*[{}] * 5_000))
    assert "uq_subagent_batch_items_position" in items.filter(position__gt=3)[:10].explain()
