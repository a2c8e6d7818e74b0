"""The table against plain Python, on values whose meaning the test already knows."""

import operator
import re
import unicodedata
from collections import defaultdict

import pytest
from hypothesis import given, strategies as st

from batch_reader.service import BatchReader
from batch_reader.service.db import scan
from batch_reader.service.reports.loose import fold
from batch_reader.service.reports.phrases import Phrase
from batch_reader.service.table import groups
from tests.support.factories import SCOPE
from tests.support.hosts import all_rows, reports, table

COSTS = {
    "$1.2B": 1.2e9,
    "1,400 t": 1400,
    "−5%": -5,
    "3.2亿": 3.2e8,
    "7": 7,
    "n/a": None,
    None: None,
}
GRADES = {"High": "high", "**high.**": "high", "ＨＩＧＨ": "high", "low": "low", None: None}
STATUSES = ["succeeded", "failed", "outcome_unknown"]
ITEMS = st.lists(
    st.fixed_dictionaries(
        {
            "status": st.sampled_from(STATUSES),
            "attempt": st.integers(0, 3),
            "cost": st.sampled_from(list(COSTS)),
            "grade": st.sampled_from(list(GRADES)),
        }
    ),
    max_size=14,
)
CONDITIONS = {
    "status = failed": lambda it: it["status"] == "failed",
    "status != succeeded": lambda it: it["status"] != "succeeded",
    "status contains unknown": lambda it: it["status"] == "outcome_unknown",
    "attempt >= 2": lambda it: it["attempt"] >= 2,
    "position > 2": lambda it: it["position"] > 2,
    "position <= 9 | 4": lambda it: it["position"] <= 9,
    "Cost > 1k": lambda it: (COSTS[it["cost"]] or 0) > 1000,
    "Grade = high": lambda it: GRADES[it["grade"]] == "high",
    "Grade != low": lambda it: GRADES[it["grade"]] != "low",
    'Grade = ""': lambda it: it["grade"] is None,
}
WHERE = st.lists(st.sampled_from(list(CONDITIONS)), max_size=3)


def stored(host, items, where):
    """The batch's id, and the items that match."""

    def row(item):
        lines = (
            f"{name}: {item[name.lower()]}" for name in ("Cost", "Grade") if item[name.lower()]
        )
        return {"status": item["status"], "attempt": item["attempt"], "result": "\n".join(lines)}

    numbered = [item | {"position": n} for n, item in enumerate(items)]
    matching = [it for it in numbered if all(CONDITIONS[each](it) for each in where)]
    return host.add_batch(*map(row, items)), matching


@given(ITEMS, WHERE, st.sampled_from(["", "Cost", "-Cost", "-attempt"]), st.integers(200, 400))
def test_totals_order_and_pages(host, monkeypatch, items, where, sort, budget):
    batch_id, expected = stored(host, items, where)
    sign = -1 if sort.startswith("-") else 1
    if "Cost" in sort:
        expected.sort(
            key=lambda it: (not it["cost"], it["cost"] == "n/a", sign * (COSTS[it["cost"]] or 0))
        )
    elif sort:
        expected.sort(key=operator.itemgetter("attempt"), reverse=True)
    asked = {"columns": ["position", "Cost"], "where": where, "sort": sort}
    rows = [[it["position"], it["cost"]] for it in expected]
    assert table(batch_id, **asked)["total"] == len(expected)
    assert all_rows(batch_id, budget=budget, limit=5, **asked) == rows
    with monkeypatch.context() as patch:
        patch.setattr(scan, "MAX_SCAN_BYTES", 30)  # It does not bound an export.
        assert [list(it.values()) for it in BatchReader().rows(SCOPE, batch_id, **asked)] == rows


@given(ITEMS, WHERE, st.integers(330, 500))
def test_groups_and_their_totals(host, monkeypatch, items, where, budget):
    batch_id, matching = stored(host, items, where)
    members = defaultdict(list)
    for item in matching:
        members[GRADES[item["grade"]], item["status"]].append(item)
    expected = []
    for group in sorted(members.values(), key=len, reverse=True):
        costs = [COSTS[it["cost"]] for it in group if COSTS[it["cost"]]]
        spelling = group[0]["grade"] and group[0]["grade"].strip("*")
        mean = pytest.approx(sum(it["attempt"] for it in group) / len(group))
        totals = [sum(costs) if costs else None, min(costs, default=None), mean]
        expected.append([spelling, group[0]["status"], len(group), *totals])
    columns = ["sum(Cost)", "min(Cost)", "avg(attempt)"]
    asked = {"group_by": "Grade, status", "columns": columns, "where": where}
    assert all_rows(batch_id, budget=budget, **asked) == expected
    with monkeypatch.context() as patch:
        patch.setattr(scan, "MAX_SCAN_BYTES", 30)
        assert [
            list(it.values()) for it in BatchReader().rows(SCOPE, batch_id, **asked)
        ] == expected


def test_totals_without_groups_are_one_row_and_groups_sort_by_a_total(host):
    batch_id = host.add_batch(*reports("G: a\nN: 1", "G: a\nN: 2", "G: b\nN: 9"))
    assert table(batch_id, columns=["max(N)"])["rows"] == [[3, 9]]
    assert table(batch_id, columns=["count(*)"], where="N > 99")["rows"] == [[0]]
    assert table(batch_id, group_by=["G"], sort="-sum(N)")["rows"] == [["b", 1, 9], ["a", 2, 3]]
    assert table(batch_id, group_by=["G"], sort="G desc")["rows"] == [["b", 1], ["a", 2]]


def test_an_absurd_number_overflows_no_total(sqlite_host):
    batch_id = sqlite_host.add_batch(*reports("N: 0.5", f"N: {('9' * 40 + ',') * 8}9.9e99"))
    assert table(batch_id, columns=["mean(N)"])["rows"] == [[2, 5e149]]


def test_too_many_groups_are_refused(sqlite_host):
    batch_id = sqlite_host.add_batch(*[{}] * (groups.MAX_GROUPS + 1))
    assert "at most 5,000 groups" in table(batch_id, group_by=["item_key"])["detail"]


def test_a_long_cell_is_cut_and_a_small_budget_cuts_it_further(sqlite_host):
    batch_id = sqlite_host.add_batch({"result": "<" * 9_000})
    assert table(batch_id, columns=["report"], cell_chars=4)["rows"] == [["<<<…"]]
    assert table(batch_id, columns=["report"], budget=100)["rows"][0][0].endswith("<…")
    assert table(batch_id, columns=["report"], budget=50) == {"status": "budget_too_small"}


LOOSE = st.text("aAáßsSﬁfi ’'-–*`\n\u00a0\u0301中文", max_size=12)


@given(before=LOOSE, text=LOOSE, after=LOOSE, padding=st.sampled_from([0, 300]), other=LOOSE)
def test_the_quick_search_finds_what_folding_everything_would(before, text, after, padding, other):
    report = "z" * padding + before + unicodedata.normalize("NFD", text) + after + " z" * padding
    for wanted in filter(lambda it: fold(it).strip(), (text.upper(), other)):
        folded = fold(wanted).strip()
        assert Phrase(wanted).is_in(report) == (folded in fold(report))
        assert all(folded in fold(report[a:b]) for a, b in Phrase(wanted).spans(report))
        if re.fullmatch("[a-z]+", folded):
            is_a_word = bool(re.search(f"(?<![a-z]){folded}(?![a-z])", fold(report)))
            assert Phrase(wanted, whole_words=True).is_in(report) == is_a_word
