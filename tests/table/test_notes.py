"""Each empty cell is counted by its reason, and a name or a value that none has gets a hint."""

import io

import openpyxl
import pytest

from batch_reader.service import BatchReader, TableNote
from batch_reader.service.table.notes import DROPPED_FIRST
from batch_reader.service.table.run import evenly
from tests.support.factories import SCOPE
from tests.support.hosts import call, reports, table
from tests.support.programs import cli
from tests.support.queries import batch_of
from tests.support.sites import HTML, body, text_of

TEXTS = [
    "Risk rating: high\nAnnual revenue: $900M\nConfidence: 80%\nSince: May 2020",
    "Risk rating: high - sued\nAnnual revenue: €600M\nConfidence: 0.7\nSince: 5",
    "Risk rating: low\nAnnual revenue: unknown\nConfidence: it will pass $215\nSince: 2021-02",
    None,
]
CHOICE = "choice(Risk rating, high, medium)"
NOTES = [
    ({"where": "date(item_key) > 2020-01"}, {"not_dates": {"date(item_key)": 4}}),
    ({"where": "Risk ratng = high"}, {"hint": "No report has Risk ratng; try Risk rating."}),
    ({"where": "revenue > 800M"}, {"nearest": {"revenue": ["Annual revenue"]}}),
    ({"columns": "number(revenue)"}, {"nearest": {"number(revenue)": ["Annual revenue"]}}),
    ({"columns": "Justification"}, {"nearest": {"Justification": []}}),
    ({"where": "status = failed", "columns": "Since"}, {"nearest": None, "hint": None}),
    ({"where": "Risk rating = hihg"}, {"hint": "No Risk rating is hihg; try high."}),
    ({"where": "Risk rating != hihg"}, {"values": {"Risk rating": ["high", "low"]}}),
    ({"where": "Risk rating = low"}, {"values": None, "hint": None}),
    ({"where": "Risk rating = high - sued"}, {"total": 1, "values": None}),
    ({"where": "Risk rating = high"}, {"read_as": {"Risk rating": "ordered choice"}}),
    ({"where": "Annual revenue = unknown"}, {"total": 1}),
    ({"where": 'Annual revenue = ""'}, {"total": 2}),
    ({"where": "item_key = KEY_2"}, {"hint": "No item_key is KEY_2; try key-2."}),
    ({"where": "model_name = x"}, {"values": {"model_name": ["example-model"]}}),
    ({"where": "report not contains sued"}, {"total": 2, "hint": None}),
    ({"sort": "random"}, {"hint": "There is no random order; for random items, give sample=N."}),
    (
        {"where": "Annual revenue > $1"},
        {
            "read_as": {"Annual revenue": "number in $"},
            "units": {"Annual revenue": {"$": 1, "€": 1}},
            "not_numeric": {"Annual revenue": 1},
        },
    ),
    ({"columns": "Annual revenue"}, {"units": None, "not_numeric": None, "read_as": None}),
    ({"where": "Since = 2020-05"}, {"not_dates": {"Since": 1}}),
    ({"where": "Since > 2020"}, {"not_dates": {"Since": 1}, "not_numeric": None}),
    ({"where": "Since > 1"}, {"not_dates": None, "not_numeric": {"Since": 2}}),
    ({"columns": "max(Since)"}, {"not_dates": {"Since": 1}, "not_numeric": None, "no_report": 1}),
    ({"columns": "sum(Since), max(Since)"}, {"not_numeric": {"Since": 2}}),
    ({"columns": "number(Annual revenue)"}, {"not_numeric": {"number(Annual revenue)": 1}}),
    ({"columns": "date(Since)"}, {"not_dates": {"date(Since)": 1}, "no_report": None}),
    ({"group_by": CHOICE}, {"no_choice": {CHOICE: 1}}),
    ({"where": "Since > 2019", "sample": 1}, {"not_dates": {"Since": 1}, "sampled_from": 2}),
]


def test_what_is_doubtful_is_noted(host):
    batch_id = batch_of(host, TEXTS)
    for asked, notes in NOTES:
        answer = table(batch_id, **asked)
        assert {name: answer.get(name) for name in notes} == notes, (asked, answer)


@pytest.mark.parametrize(
    ("where", "mend"),
    [
        ("Risk rating = high or low", "For either, write high | low"),
        ("Risk rating != high, low", "For either, write high | low"),
        ("report contains sued and low", "To need both, give two conditions"),
    ],
)
def test_one_value_that_may_be_two_is_refused_unless_an_item_has_it(sqlite_host, where, mend):
    batch_id = batch_of(sqlite_host, TEXTS)
    for name in ("tabulate_batch", "list_batch_items"):
        assert mend in call(name, batch_id=batch_id, where=[where])["detail"]
    having = batch_of(
        sqlite_host, ["Risk rating: high or low", "Risk rating: high, low", "sued and low"]
    )
    assert table(having, where=[where])["total"] == 1


def test_a_name_that_may_be_built_in_or_a_label_is_refused(sqlite_host):
    batch_id = batch_of(sqlite_host, ["Status: failed\nCost as billed: 5"])
    assert "report.Status" in table(batch_id, columns="Status")["detail"]
    assert '"Cost as billed"' in table(batch_id, columns="Cost as billed")["detail"]
    columns = ["status", "report.Status", '"Cost as billed"', "Attempt", "status as How"]
    assert table(batch_id, columns=columns)["rows"] == [["succeeded", "failed", "5", 1]]


@pytest.mark.parametrize("labelled", [0, 2])
def test_a_total_reads_the_numbers_that_only_sentences_state(sqlite_host, labelled):
    batch_id = batch_of(sqlite_host, ["Score: 7"] * labelled + ["The score is 7.", "None."])
    for column in ("sum(Score)", "sum(number(Score))"):
        answer = table(batch_id, columns=column)
        assert (answer["rows"][0][1], *answer["missing"].values()) == (7 + 7 * labelled, 1)


def test_values_are_repeated_only_if_they_differ_in_meaning(sqlite_host):
    texts = ["N: 3.2\nN: 3.2/5", "N: 1/5\nN: 2/5", "## A\nN: 1/5\n## B\nN: 2/5"]
    answer = table(batch_of(sqlite_host, texts), columns="number(N)")
    assert answer["rows"] == [[3.2], [2], [None]]
    assert (answer["repeated"], answer["undecided"]) == ({"number(N)": 2}, {"number(N)": 1})


def test_a_cut_report_of_the_baseline_that_a_condition_left_out_is_counted(sqlite_host):
    old = batch_of(sqlite_host, [{"result": "A long", "result_truncated": True}, "sued"])
    asked = {"baseline_batch_id": old, "where": "baseline.report contains sued"}
    answer = table(batch_of(sqlite_host, ["x", "y"]), **asked)
    assert (answer["total"], answer["cut_short_left_out"]) == (1, 1)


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
    capped, cut = {"stop_reason": "turn_capped"}, {"result": "Half", "result_truncated": True}
    retried = capped | {"status": "pending"}
    answer = table(host.add_batch({}, *[capped | {"result": "Half"}] * 3, cut, retried), limit=2)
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
        ("values", "nearest", "hint", "read_as"),
        ("nearest", "hint", "read_as"),
        ("hint", "read_as"),
        ("read_as",),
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
