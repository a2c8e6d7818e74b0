import random
import string
import uuid
from collections import Counter

import pytest
from hypothesis import given, strategies as st

from batch_reader.cli import printing
from batch_reader.demo.rows import verdict
from batch_reader.service import BatchReader
from batch_reader.service.causes import largest, ledger
from batches.verdicts import Outcome
from tests.support import corpus as recorded
from tests.support.factories import SCOPE
from tests.support.hosts import all_pages, call, failed
from tests.support.sites import HTML


def summarize(batch_id, **options):
    return call("summarize_batch", batch_id=batch_id, **options)


def word(number):
    """Distinct for each number, and nothing that folding takes for an id."""
    return "".join("ghijklmnop"[int(digit)] for digit in str(number))


def test_counts_equal_the_manifests(corpus):
    for batch in recorded.BATCHES.values():
        summary = summarize(batch["id"], scope=recorded.scope_of(batch))
        assert summary["counts"] == batch["counts"]
        assert sum(summary["acceptance"].values()) == sum(batch["counts"].values())
        assert sum(group["items"] for group in summary["errors"]) == batch["counts"]["failed"]


def test_totals_and_an_unknown_status(host):
    usage = {"input_tokens": 5, "output_tokens": 2, "total_tokens": 7}
    batch_id = host.add_batch(
        {"attempt": 2, "token_usage": usage, "result_truncated": True},
        {"status": "outcome_unknown", "token_usage": usage},
        {"status": "cancelled", "error": "Cancelled by user", "token_usage": "nonsense"},
    )
    summary = summarize(batch_id)
    assert (summary["retried"], summary["truncated"], summary["errors"]) == (1, 1, [])
    assert summary["token_usage"] == {"input_tokens": 10, "output_tokens": 4, "total_tokens": 14}
    assert summary["counts"]["outcome_unknown"] == 1
    assert call("list_batch_items", batch_id=batch_id, status="outcome_unknown")["items"] == [
        {"position": 1, "item_key": "key-1", "status": "outcome_unknown"}
    ]


LEAF = st.fixed_dictionaries(
    {"criterion": st.sampled_from(["a", "b\0"]), "checked": st.booleans(), "holds": st.booleans()}
).map(lambda leaf: leaf | {"family": "f", "detail": "d"})
VALID = st.fixed_dictionaries(
    {"leaves": st.lists(LEAF, max_size=3), "all_hold": st.booleans()}
).map(lambda part: part | {"source": "s", "requirement": "r", "unchecked": []})
BROKEN = st.sampled_from([None, 42, "holds", {}]) | VALID.map(lambda it: it | {"all_hold": 1})
JUDGED = st.tuples(
    st.sampled_from([None, [], ["a"], "text"]),
    st.tuples(st.just(True), VALID) | st.tuples(st.just(False), BROKEN),
)


def outcome_by_the_table(criteria, valid, stored):
    leaves = stored["leaves"] if valid else []
    if any(leaf["checked"] and not leaf["holds"] for leaf in leaves):
        return "does_not_hold"
    if leaves and stored["all_hold"] and all(leaf["checked"] and leaf["holds"] for leaf in leaves):
        return "holds"
    return "no_criteria" if not criteria and not valid else "unverified"


@given(items=st.lists(JUDGED, max_size=12), budget=st.integers(160, 600))
def test_filter_and_summary_follow_the_one_definition(host, items, budget):
    batch_id = host.add_batch(
        *({"acceptance_criteria": criteria, "acceptance_verdict": v} for criteria, (_, v) in items)
    )
    expected = [outcome_by_the_table(criteria, *judged) for criteria, judged in items]
    assert +Counter(summarize(batch_id)["acceptance"]) == Counter(expected)
    for outcome in Outcome:
        options = {"acceptance": outcome, "limit": 3, "preview_chars": 5, "budget": budget}
        listed = all_pages("list_batch_items", "items", batch_id=batch_id, **options)
        assert [(item["position"], item["acceptance"]) for item in listed] == [
            pair for pair in enumerate(expected) if pair[1] == outcome
        ]


def test_4000_errors_that_differ_in_key_numbers_and_request_id_are_one_group(host):
    rng = random.Random(1)

    def request_id():
        letters = "".join(rng.choices(string.ascii_letters + string.digits, k=12))
        return rng.choice(
            [f"req_{letters}", rng.randbytes(4).hex(), uuid.UUID(int=rng.getrandbits(128))]
        )

    def item(n):
        key, took = f"site {word(n)}", rng.choice([f"{n}ms", f"{n / 7:,.2f}s"])
        return failed(f"Fetching '{key}' failed after {took} [{request_id()}]", item_key=key)

    others = ["HTTP 429 from the provider", "HTTP 503 from the provider", "超时30秒", "拒绝30秒"]
    errors = summarize(host.add_batch(*map(item, range(4_000)), *map(failed, others)))["errors"]
    assert [(group["items"], group["positions"][0]) for group in errors] == [
        (4_000, 0),
        *((1, 4_000 + n) for n in range(4)),
    ]
    assert errors[0]["error"].startswith("Fetching 'site g' failed")


def test_a_key_that_is_also_a_word_stays_in_its_group(host):
    batch_id = host.add_batch(*(failed("a rate limit", item_key=key) for key in ("a", "b", "rat")))
    (group,) = BatchReader().summarize(SCOPE, batch_id).errors
    listed = call("list_batch_items", batch_id=batch_id, group=group.group)["items"]
    assert group.positions == tuple(item["position"] for item in listed) == (0, 1, 2)


def test_criteria_group_by_outcome_and_count_an_item_once(host):
    batch_id = host.add_batch(
        {"acceptance_verdict": verdict({"check 1": False, "check 2": False, "fine": True})},
        {"acceptance_verdict": verdict({"check 3": False})},
        {"acceptance_verdict": verdict({"check 4": None})},
        {"acceptance_criteria": ["check 5"]},
        {"acceptance_criteria": ["check 6"], "status": "pending"},
    )
    assert [tuple(group.values())[:5] for group in summarize(batch_id)["unmet_criteria"]] == [
        ("check 1", "does_not_hold", "file does not exist", 2, [0, 1]),
        ("check 4", "unverified", "not deterministically checkable", 1, [2]),
        ("check 5", "unverified", "no verdict is stored", 1, [3]),
    ]


def test_a_large_group_that_comes_late_is_exact_when_groups_overflow(host, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_TEMPLATES", 20)
    monkeypatch.setattr(largest, "MAX_GROUPS_SHOWN", 20)
    batch_id = host.add_batch(*(failed(word(n)) for n in range(300)), *[failed("late")] * 40)
    summary = BatchReader().summarize(SCOPE, batch_id)
    assert (summary.errors[0].error, summary.errors[0].items) == ("late", 40)
    assert len(summary.errors) <= 20
    assert len(summary.errors) + summary.omitted == 301


@pytest.mark.parametrize("budget", [520, 800, 1_500, 10_000])
def test_a_small_budget_drops_the_smallest_groups_and_says_how_many(host, budget):
    sizes = range(12, 0, -1)
    errors = [failed(word(size) + "<" * 3_000) for size in sizes for _ in range(size)]
    summary = summarize(host.add_batch(*errors, title="<" * 256), budget=budget)
    shown = [group["items"] for group in summary["errors"]]
    assert shown == list(sizes[: len(shown)])
    assert len(shown) + summary["omitted"] == 12
    assert len(shown) >= min(12, (budget - 700) // 400)


PREREQUISITE = "A prerequisite did not complete successfully"


def add_outnumbered_causes(host):
    """What matters least has the most items, and comes first in the batch."""
    return host.add_batch(
        *[failed(PREREQUISITE)] * 9,
        *[{"acceptance_verdict": verdict({"Cites a source": None})}] * 8,
        *[failed("Timed out")] * 2,
        {"acceptance_verdict": verdict({"Has a title": False})},
        id="b",
    )


def test_a_consequence_and_an_unchecked_criterion_are_listed_last(host, owner, capsys):
    summary = BatchReader().summarize(SCOPE, add_outnumbered_causes(host))
    printing.summary(summary)
    for text in (
        capsys.readouterr().out,
        owner.get("/api/batches/b/", headers=HTML).text,
        owner.get("/api/batches/b/brief.html").text,
    ):
        assert text.index("Timed out") < text.index("consequence:")
        assert text.index("Has a title") < text.index("Cites a source")
    answer = summarize("b")
    assert [group["items"] for group in answer["errors"] + answer["unmet_criteria"]] == [2, 9, 1, 8]
    listed = call("list_batch_items", batch_id="b", group=answer["errors"][1]["group"])
    assert len(listed["items"]) == 9


def test_they_are_also_the_first_to_be_left_out(sqlite_host, monkeypatch):
    add_outnumbered_causes(sqlite_host)
    seen = set()
    for budget in range(600, 1_400, 20):
        answer = summarize("b", budget=budget)
        seen.add(tuple(group["items"] for group in answer["errors"] + answer["unmet_criteria"]))
    assert seen - {()} == {(2,), (2, 9), (2, 9, 1), (2, 9, 1, 8)}
    monkeypatch.setattr(largest, "MAX_GROUPS_SHOWN", 1)
    sqlite_host.update_item("b", 0, attempt=2)  # So that the summary is not remembered.
    answer = summarize("b")
    assert ([group["error"] for group in answer["errors"]], answer["omitted"]) == (["Timed out"], 3)
