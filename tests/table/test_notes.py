"""A query is understood, refused, or answered with a note on what is doubtful."""

import io

import openpyxl
import pytest

from batch_reader.service import BatchReader, TableNote
from batch_reader.service.table.notes import DROPPED_FIRST
from batch_reader.service.table.tally import evenly
from tests.support.cases import cases
from tests.support.factories import SCOPE
from tests.support.hosts import call, failed, reports, table
from tests.support.programs import cli
from tests.support.sites import HTML, body, text_of


def batch_of(host, texts, keys=(), **batch):
    items = [failed("x") if text is None else {"result": text} for text in texts]
    for item, key in zip(items, keys, strict=False):
        item["item_key"] = key
    return host.add_batch(*items, **batch)


def test_each_case_has_its_answer(host):
    for case in cases("queries"):
        asked = case["arguments"]
        if "baseline" in case:
            asked = asked | {"baseline_batch_id": batch_of(host, case["baseline"])}
        answer = table(batch_of(host, case["reports"], case.get("keys", ())), **asked)
        assert {name: answer.get(name) for name in case["answer"]} == case["answer"], (case, answer)


TEXTS = [
    "Risk rating: high\nAnnual revenue: $900M\nConfidence: 80%\nSince: May 2020",
    "Risk rating: high - sued\nAnnual revenue: €600M\nConfidence: 0.7\nSince: 5",
    "Risk rating: low\nAnnual revenue: unknown\nConfidence: it will pass $215\nSince: 2021-02",
    None,
]
WITHOUT_A_REPORT = (
    "The matches include 1 item without a report; "
    'to leave those out, add the condition report != "".'
)
CHOICE = "choice(Risk rating, high, medium)"
NOTES = [
    ({"where": "date(item_key) > 2020-01"}, {"not_dates": {"date(item_key)": 4}}),
    (
        {"columns": "date(item_key)"},
        {"hint": "To see the values as written, show the column item_key."},
    ),
    ({"where": "Since not contains x", "sample": 1}, {"hint": WITHOUT_A_REPORT}),
    ({"where": "Risk ratng = high"}, {"hint": "No report has Risk ratng; try Risk rating."}),
    ({"where": "revenue > 800M"}, {"nearest": {"revenue": ["Annual revenue"]}}),
    ({"columns": "number(revenue)"}, {"nearest": {"number(revenue)": ["Annual revenue"]}}),
    ({"where": "status = failed", "columns": "Since"}, {"nearest": None, "hint": None}),
    ({"where": "Risk rating = hihg"}, {"hint": "No Risk rating is hihg; try high."}),
    ({"where": "Risk rating != hihg"}, {"values": {"Risk rating": ["high", "high - sued", "low"]}}),
    ({"where": "Risk rating = low"}, {"values": None, "near_misses": None, "hint": None}),
    ({"where": "item_key = KEY_2"}, {"hint": "No item_key is KEY_2; try key-2."}),
    ({"where": "model_name = x"}, {"values": {"model_name": ["example-model"]}}),
    (
        {"where": "Risk rating = high or low"},
        {"hint": '"high or low" was read as one text; for either, write high | low.'},
    ),
    (
        {"where": "report contains sued and low"},
        {"hint": '"sued and low" was read as one text; to need both, give two conditions.'},
    ),
    (
        {"where": "Risk rating = high"},
        {"hint": "To count the near misses as equal, write Risk rating starts with high."},
    ),
    (
        {"group_by": "Risk rating"},
        {
            "near_misses": {"Risk rating": 1},
            "hint": "To join values that start alike, group by choice(Risk rating, high, low).",
        },
    ),
    (
        {"where": "report not contains sued"},
        {
            "total": 3,
            "hint": WITHOUT_A_REPORT,
        },
    ),
    ({"sort": "random"}, {"hint": "There is no random order; for random items, give sample=N."}),
    (
        {"sort": "-Annual revenue"},
        {"units": {"Annual revenue": {"$": 1, "€": 1}}, "not_numeric": None},
    ),
    (
        {"columns": "max(Confidence)"},
        {"numbers_in_prose": {"Confidence": 1}, "units": {"Confidence": {"%": 1, "$": 1}}},
    ),
    (
        {"columns": "mean(Confidence)", "where": "position < 2"},
        {"units": {"Confidence": {"%": 1, "none": 1}}},
    ),
    ({"where": "Since = 2020-05"}, {"not_dates": {"Since": 1}}),
    ({"where": "Since > 2020"}, {"not_dates": {"Since": 1}, "not_numeric": None}),
    ({"where": "Since > 1"}, {"not_dates": None, "not_numeric": {"Since": 2}}),
    ({"where": "text > 1"}, {"not_numeric": None}),
    ({"columns": "max(Since)"}, {"not_dates": {"Since": 1}, "not_numeric": None}),
    ({"columns": "sum(Since), max(Since)"}, {"not_numeric": {"Since": 2}}),
    ({"columns": "number(Annual revenue)"}, {"not_numeric": {"number(Annual revenue)": 1}}),
    ({"columns": "date(Since)"}, {"not_dates": {"date(Since)": 1}}),
    ({"group_by": CHOICE}, {"no_choice": {CHOICE: 1}}),
    (
        {"where": "Annual revenue > 1", "sample": 1},
        {"not_numeric": {"Annual revenue": 1}, "sampled_from": 2},
    ),
]


def test_what_is_doubtful_is_noted(host):
    batch_id = batch_of(host, TEXTS)
    for asked, notes in NOTES:
        answer = table(batch_id, **asked)
        assert {name: answer.get(name) for name in notes} == notes, (asked, answer)


def test_a_phrase_with_or_and_a_rare_name_get_a_hint_though_something_matches(sqlite_host):
    batch_id = batch_of(sqlite_host, ["Cost: VWAP or TWAP", "Cost level: VWAP", "Cost level: 1"])
    assert table(batch_id, where="report contains VWAP or TWAP")["hint"].endswith("VWAP | TWAP.")
    hint = table(batch_id, columns="Cost")["hint"]
    assert hint == "Some reports give Cost a longer name; try Cost|Cost level."


def test_a_longer_name_is_offered_only_where_it_stands_in_for_the_short_one(sqlite_host):
    texts = ["Final call: buy\nFinal call date: May"] * 8
    batch_id = batch_of(sqlite_host, texts + ["FINAL TRADING CALL: sell"] * 2)
    assert table(batch_id, columns="Final call")["hint"].endswith("call|FINAL TRADING CALL.")
    assert "hint" not in table(batch_of(sqlite_host, [*texts, "None."]), columns="Final call")


@pytest.mark.parametrize("labelled", [0, 2])
def test_a_plain_column_points_to_the_numbers_that_only_sentences_state(sqlite_host, labelled):
    batch_id = batch_of(sqlite_host, ["Score: 1"] * labelled + ["The score is 7.", "None."])
    for asked in ({"columns": "mean(Score)"}, {"where": 'Score = ""'}):
        assert table(batch_id, **asked)["hint"] == (
            "Some reports give Score only in a sentence; number(Score) reads those too."
        )
    assert "hint" not in table(batch_id, columns="mean(number(Score))")


def test_a_negation_says_how_many_matches_have_no_value(sqlite_host):
    batch_id = batch_of(sqlite_host, ["Call: buy", "Call: sell", "Call: unsure", "No call.", None])
    for column, lacking in (("Call", "2 items"), ("choice(Call, buy, sell)", "3 items")):
        answer = table(batch_id, where=f"{column} != buy")
        assert answer["total"] == 4
        assert answer["hint"] == (
            f"The matches include {lacking} with no value; to leave those out, "
            f'add the condition {column} != "".'
        )


def test_a_list_of_scores_and_a_repeated_score_are_doubtful(sqlite_host):
    batch_id = batch_of(sqlite_host, ["【得分】\n(1) 7.5分\n(2) 7分", "得分：0分\n得分：2分"])
    answer = table(batch_id, columns="number(得分)", where="number(得分) > 0")
    assert (answer["rows"], answer["numbers_in_prose"]) == ([[7.5], [2]], {"number(得分)": 1})
    assert answer["hint"].startswith("Only a report's last 得分 was tested")


def test_a_bound_in_another_unit_than_the_values_gets_a_hint(sqlite_host):
    batch_id = batch_of(sqlite_host, ["Slip: 15 bps", "Slip: 5-10 basis points"])
    assert table(batch_id, where="number(Slip) <= 0.2%")["hint"] == (
        "Units are not converted: 0.2% was compared with numbers in bp. "
        "To see those, show the column Slip."
    )
    assert "hint" not in table(batch_id, where="number(Slip) <= 20 bp")


def test_a_shown_value_that_does_not_fit_is_counted_among_the_matches(sqlite_host):
    batch_id = sqlite_host.add_batch(*reports("A: x\nN: none", "A: y\nN: none", "A: y\nN: 1"))
    answer = table(batch_id, columns="number(N)", where="A = y", sort="number(N)")
    assert answer["not_numeric"] == {"number(N)": 1}


def test_a_name_like_a_call_is_refused_unless_a_report_has_it(sqlite_host):
    batch_id = batch_of(sqlite_host, ["f(x): 1"])
    assert table(batch_id, columns=["f(x)"])["rows"] == [["1"]]
    assert "is no function" in table(batch_id, sort="random()")["detail"]


def test_a_baseline_that_still_runs_has_changed_nothing_yet(host):
    old = host.add_batch({"result": "Risk: low"}, {"status": "running"}, status="running")
    answer = table(
        batch_of(host, ["Risk: low"] * 2), baseline_batch_id=old, where="Risk != baseline.Risk"
    )
    assert (answer["total"], answer["not_compared"], answer["unfinished"]) == (0, 1, 1)


def test_a_remembered_answer_follows_its_baseline(host):
    old, new = batch_of(host, ["N: 1"]), batch_of(host, ["N: 2"])
    assert table(new, baseline_batch_id=old, where="N > baseline.N")["total"] == 1
    host.update_item(old, 0, result="N: 3")
    assert table(new, baseline_batch_id=old, where="N > baseline.N")["total"] == 0


def test_partial_work_is_counted_over_all_pages(host):
    answer = table(
        host.add_batch({}, *[{"stop_reason": "turn_capped"}] * 3, {"result_truncated": True}),
        limit=2,
    )
    assert (answer["cut_short"], answer["cut_short_items"]) == ([1], 4)


def test_a_sample_is_even_and_follows_no_pattern():
    drawn = evenly(range(1_000), 10)
    assert [each // 100 for each in drawn] == list(range(10))
    assert len({each % 100 for each in drawn}) > 5
    assert drawn == evenly(range(1_000), 10)


def test_a_small_budget_drops_advice_in_order_and_never_what_makes_an_answer_partial(sqlite_host):
    batch_id = sqlite_host.add_batch(*reports(*TEXTS[:3]), {"status": "running"}, status="running")
    asked = {"where": "Risk rating != hihg", "columns": "Cost"}
    advice = []
    for budget in range(600, 100, -10):
        if (answer := table(batch_id, budget=budget, **asked))["status"] != "ok":
            break
        assert (answer["unfinished"], answer["missing"]) == (1, {"Cost": 3})
        advice.append(tuple(name for name in DROPPED_FIRST if name in answer))
    assert list(dict.fromkeys(advice)) == [
        ("values", "nearest", "hint"),
        ("nearest", "hint"),
        ("hint",),
        (),
    ]
    assert answer == {"status": "budget_too_small"}


def test_the_notes_reach_every_reader(sqlite_host, owner, tmp_path):
    batch_of(sqlite_host, TEXTS, id="b", title="Ports")
    where, said = "Risk ratng = high", "No report has Risk ratng; try Risk rating."
    with pytest.warns(TableNote, match=said):
        assert list(BatchReader().rows(SCOPE, "b", where=where)) == []
    assert call("list_batch_items", batch_id="b", where=where)["hint"] == said
    assert call("search_batch_results", batch_id="b", text="high", where=where)["hint"] == said
    for route in ("table/", "items/"):
        assert owner.get(f"/api/batches/b/{route}", {"where": where}).json()["hint"] == said
    assert said in text_of(owner.get("/api/batches/b/table/", {"where": where}, headers=HTML))
    book = body(owner.get("/api/batches/b/table.xlsx", {"where": where}))
    notes = dict(openpyxl.load_workbook(io.BytesIO(book))["Notes"].values)
    assert (notes["batch"], notes["where"], notes["hint"]) == ("Ports", where, said)
    done = cli(
        "table", "b", "--where", where, "--output", tmp_path / "a.csv", DATABASE_URL=sqlite_host.url
    )
    assert said in done.stderr
