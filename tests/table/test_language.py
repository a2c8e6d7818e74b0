"""What a query means, and what is refused."""

from datetime import UTC, datetime

import pytest

from batch_reader.service import InvalidRequest
from batch_reader.service.query.query import Query, can_sort
from batch_reader.service.query.spelling import as_column_name, as_value, equal_to
from tests.support.queries import cell_of, meeting, table_of

REPORTS = [
    "Risk: High - two suits\nCost: $9M\nSince: 2014-11\nA matter of life or death.",
    "Risk: low [r1]\nCost: $2M\nSince: 2026-03-01T12:00\nVerdict: A>B",
    "Risk: none\nCost: 40 kg\nSince: June 2017\nProfit and loss: 7/10",
    None,
]
COLUMNS = {
    "item_key": ["3.1", "3.10", "none", "life"],
    "error": [None, None, None, "Timed out"],
    "model_name": ["none", None, "m", "m"],
    "result_truncated": [True, False, False, False],
    "attempt": [0, 1, 2, 3],
    "completed_at": [datetime(2026, 3, day, 12, tzinfo=UTC) for day in (1, 2, 31)] + [None],
}
MATCHES = {
    "Risk = low or Cost > $5M": [0, 1],
    "Risk = low OR Risk = none AND Cost > $5M": [1],
    "Risk = none and Cost > 5 kg || attempt = 0 && Cost > $5": [0, 2],
    "report contains life or death": [0],
    "report contains life or death or Risk = low": [0, 1],
    'report contains "x or Risk = low"': [],
    "Profit and loss >= 7/10": [2],
    "Verdict = A>B | B>A": [1],
    "'Risk = low'": [1],
    **dict.fromkeys(("report not contains life", "report does not contain life"), [1, 2]),
    **dict.fromkeys(("report not has word suit", "report doesn't have word suit"), [0, 1, 2]),
    **dict.fromkeys(("Risk not starts with hi | lo", "Risk does not start with hi|lo"), [2]),
    "report contains matter-of-life": [0],
    "report has word two-suits": [0],
    "text not contains life": [1, 2],
    "text != life": [0, 1, 2],
    "text = timed out": [3],
    "Risk starts with low [r1": [1],
    **dict.fromkeys(("Risk <> low", "Risk ≠ low"), [0, 2]),
    "Risk = none": [2],
    "Risk = null": [3],
    'Risk = "" | low': [1, 3],
    "model_name = none": [1],
    'model_name = "none"': [0],
    "item_key = 3.10": [1],
    "item_key > 3": [0, 1],
    "truncated = no": [1, 2, 3],
    "truncated > 0": [0],
    "truncated = true | false": [0, 1, 2, 3],
    "completed_at <= 2026-03-01T11:59": [],
    'report contains "life or death and taxes" or Risk = low': [1],
    'choice(Risk, low, high) = "" | low': [1, 2, 3],
    "choice(Risk, low|none, high) = low": [1, 2],
    "Absent|error = timed out": [3],
    "Absent|Risk = none": [2],
    "report contains :( or Risk = low or report contains :)": [1],
    "report contains :( | death | :)": [0],
    "Risk|error = none": [2],
    "Verdict = A>B or Risk = none": [1, 2],
    "Cost (a, b) = 5 or (c) = 6": [],
    "report contains x, y = z": [],
    'choice(Risk, low or less, x = y, high) = high or Risk = "none"': [0, 2],
    "choice(Risk, low or less, x = y, high) = high": [0],
    "choice(Risk, [low, high]) = high": [0],
    "choice(Risk, [low], [high]) = high": [0],
    "completed_at contains 03-02T12": [1],
    "Risk starts with low or Cost starts with 40": [1, 2],
    **{"attempt < 1": [0], "attempt ≤ 1": [0, 1], "attempt > 2": [3], "attempt ≥ 2": [2, 3]},
    **{"attempt == 1 | 3": [1, 3], "attempt = 0": [0], "attempt < 1 | 2": [0, 1]},
    **dict.fromkeys(("Cost >= 40 kg", "Cost >= 40kg", "Cost = 40 kg"), [2]),
    "Cost > about $1 million": [0, 1],
    **{
        "completed_at = 2026-03": [0, 1, 2],
        "completed_at = 2026-03-02": [1],
        "completed_at > 2025": [0, 1, 2],
    },
    **{"completed_at < 2026-03-02": [0], "completed_at <= 2026-03-02": [0, 1]},
    **{"completed_at > 2026-03-02": [2], "completed_at >= 2026-03-02": [1, 2]},
    **{"completed_at > 2026-03-02T12:00": [2], "completed_at >= 2026-03-02T12:00": [1, 2]},
    **{"Since = 2017-06": [2], "Since != March 2026": [0, 2], "Since > November 2014": [1, 2]},
    **{"Since = 2014-10 | 2014-12": [], "Since >= 2017": [1, 2], "number(Cost, $) > 2017": [0, 1]},
    **{
        "date(Since) = 2017": [2],
        "date(Since) < 2014-11-02": [0],
        "date(completed_at) = 2026-03-31": [2],
    },
    **{
        "number(Cost) = $9M": [0],
        'number(Risk) = ""': [0, 1, 2, 3],
        "attempt < number(item_key)": [0, 1],
    },
    "choice(Risk, none, low|少, high) >= 少": [0, 1],
    "CHOICE(Risk, [none, low, high]) = None": [2],
    "choice(Risk, 'a, b', \"x or y = z\", high) != HIGH": [],
}


def test_conditions():
    assert meeting("report not contains stop loss", ["Stop-loss", "stop loss", "stop"]) == [2]
    assert {where: meeting(where, REPORTS, **COLUMNS) for where in MATCHES} == MATCHES


NOW = [
    "Risk: high\nN: 2",
    "Risk: low\nN: 2",
    "Risk: Low.\nN: 1",
    "Risk: low",
    None,
    "Risk: high\nN: May 2020",
]
THEN = ["Risk: low - calm\nN: 1", "Risk: high\nN: 3", "Risk: low\nN: 1", False, "Risk: low", "N: 1"]
AGAINST_A_BASELINE = {
    "Risk != baseline.Risk": [0, 1],
    "baseline.Risk = Risk": [2],
    "N > baseline.N": [0],
    "N <= baseline.N": [1, 2],
    "baseline.N > N": [1],
    "choice(Risk, low, high) > baseline.Risk": [0],
    "Risk > baseline.choice(Risk, low, high)": [0],
    "choice(baseline.Risk, low, high) < Risk": [0],
    "baseline.Risk != high": [0, 2, 4],
    'baseline.Risk = ""': [3, 5],
    'baseline.Risk != ""': [0, 1, 2, 4],
    "baseline.number(N) > 2 or Risk = low": [1, 2, 3],
    'baseline.Risk != "" | high': [0, 2, 4],
    "baseline.Risk = high or Risk = high": [0, 1, 5],
    "report_chars = baseline.report_chars": [],
    "report_chars != baseline.report_chars": [0, 1, 2, 4, 5],
}


def test_conditions_on_a_baseline():
    assert {it: meeting(it, NOW, THEN) for it in AGAINST_A_BASELINE} == AGAINST_A_BASELINE


@pytest.mark.parametrize(
    ("where", "matching", "not_compared"),
    [
        ("baseline.Risk = high", [1], 2),
        ('baseline.Risk != "" | high', [0, 2, 4], 1),
        ("baseline.N > 2 or N < 2", [1, 2], 2),
        ("Risk = baseline.report", [], 2),
        ("report_chars < baseline.report_chars", [0, 1], 2),
    ],
)
def test_what_cannot_be_compared_is_neither_true_nor_false(where, matching, not_compared):
    answer = table_of(NOW, THEN, where=[where])
    assert (list(answer.positions), answer.not_compared) == (matching, not_compared)


def test_a_baseline_is_read_as_this_batch_is():
    assert table_of(["A: May 2020"], ["A: soon"], where=["A > baseline.A"]).not_compared == 1
    answer = table_of(["A: 8/10"], ["A: 4/5"], columns=["number(A)", "number(baseline.A)"])
    assert answer.rows == [[8, 8]]


def test_columns_of_the_baseline_or_of_two_names_stay_apart():
    columns = ["baseline.status", "baseline.error", "A|error", "B|error"]
    columns += ["number(A)", "date(A)", "choice(A, x, y)", "choice(A, y, x)"]
    assert Query.parse({"columns": columns, "baseline_batch_id": "old"}).headings == (*columns,)
    quoted = Query.parse({"columns": ['"baseline.A"', '"a"|"b"'], "baseline_batch_id": "old"})
    assert quoted.headings == ("baseline.A", '"a"|"b"')


def test_only_a_passage_that_was_looked_for_is_a_match():
    for where in ("report starts with a", "report not contains a"):
        assert Query.parse({"where": where}).with_the_match().headings[-1] == "status"
    assert Query.parse({"where": "report has word a"}).with_the_match().headings[-1] == "match"
    grouped = Query.parse({"where": "report has word a", "group_by": "status"})
    assert grouped.with_the_match().headings == ("status", "items")


def test_a_field_of_the_baseline_counts_as_reading_reports():
    query = Query.parse({"columns": "baseline.A, baseline.status", "baseline_batch_id": "old"})
    assert [column.reads_reports for column in query.shown] == [True, False]


def test_a_question_shows_its_answer_and_the_quote():
    assert Query.parse({}, asks=True).headings == ("item_key", "answer", "quote")


def test_rows_and_groups_sort_by_different_things():
    sorts = ("G", "-g", "N", "items", "-max(N)", "count(*)")
    assert [it for it in sorts if not can_sort(it, ["G"], grouped=True)] == ["N"]
    assert [it for it in sorts if can_sort(it, [], grouped=False)] == ["G", "-g", "N"]
    assert can_sort("baseline.G", ["baseline.G"], grouped=True)


REFUSALS = [
    *(({"where": f"attempt > {it}"}, "takes a number") for it in ("many", "June 2017")),
    ({"columns": ["count(A)"]}, "without count(X)"),
    ({"columns": ["A", "max(B)"]}, "columns must be only sum(X)"),
    ({"columns": [f"c{n}" for n in range(20)] + ["max(A)"]}, "at most 20"),
    *(
        ({"where": it}, "join whole conditions")
        for it in ("A = x | B > 5", "A=x|B>5", "A = x, B > 5", "A = x>y | B = z")
    ),
    ({"where": "Cost > 5M and < 8M"}, "name the column in each"),
    *(
        ({"where": f"Cost > {it}"}, "a whole condition")
        for it in ("5 or 6", "5 and below 8", "5 to 8", "5-8")
    ),
    *(({"where": f"Cost > {it}"}, "one number") for it in ("5OO", "5 < 8", "5 6")),
    *(({"where": f"Cost > {it}"}, "write million") for it in ("5 millon", "5 mil")),
    ({"where": "Cost > 5m"}, "write M or B"),
    *(({"where": f"Risk > {it}"}, "a step of its scale") for it in ("lo", "big")),
    ({"where": "Verdict > b"}, "words have no order"),
    ({"where": "Risk > step 5"}, "takes a number"),
    ({"where": "Cost > 5"}, "several units: $ (2), kg (1). Keep to one with number(X, $)"),
    ({"where": "Cost = 40"}, "several units"),
    ({"where": "Cost > €5"}, "no value is in €"),
    ({"where": "attempt > 5%"}, "without %"),
    ({"where": "report contains baseline.A", "baseline": ["x"]}, "no column"),
    ({"sort": "match", "where": "report contains a"}, "only shown"),
    ({"columns": ["part(item_key, /, 0)"]}, "part(item_key, /, 1)"),
    ({"columns": ["A as X", "B as X"]}, "headed differently"),
    *(
        ({"where": f"Since > {it}"}, "2026-03-01T14:30")
        for it in ("03/04/2020", "14:00", "2020-13")
    ),
    ({"where": "attempt > 2020-01-01"}, "takes a number"),
    ({"where": "completed_at > 5"}, "takes a time"),
    ({"where": "truncated = maybe"}, "true or false"),
    ({"where": "(A = x or B = y) and C = z"}, "leave out the brackets"),
    *(({"where": it}, "to negate") for it in ("not A = x", "A is not = x")),
    ({"where": "A =< 5"}, "write <="),
    ({"where": "= 5"}, "column operator value"),
    ({"where": "A = x |"}, "beside | is missing"),
    ({"where": 'text = ""'}, 'report = ""'),
    *(
        ({"where": f"group {it}"}, "report.Group")
        for it in ("= sales", "> 5", "contains 3fa85f6457174562")
    ),
    ({"where": " or ".join(["A = x"] * 21)}, "at most 20"),
    ({"where": f"report contains {'|'.join('x' * 21)}"}, "at most 20"),
    ({"where": "choice(Risk, low, high) = medium"}, "one of its choices: low, high"),
    ({"where": "status > baseline.status", "baseline": ["x"]}, "has no order"),
    *(({"columns": [it]}, "number(Cost, $)") for it in ("number(A", "number()", "number(A, B, C)")),
    ({"columns": ["number(A)|B"]}, "with any | inside it"),
    *(({"columns": [it]}, "around plain names") for it in ("B|number(A)", "date(number(A))")),
    *(({"columns": [f"choice(A, {it})"]}, "each once") for it in ("x, X", "x|y, y", "x,, y")),
    ({"columns": [f"choice(A, {', '.join(map(str, range(51)))})"]}, "1 to 50"),
    ({"columns": ["choice(A, low|high)"]}, "put commas"),
    *(
        ({"columns": [it]}, "for a time or a choice")
        for it in ("sum(completed_at)", "mean(choice(A, x, y))")
    ),
    ({"columns": ["max(sum(A))"]}, "not of another total"),
    ({"columns": ["|".join("abcdefghijk")]}, "at most 10"),
    ({"columns": [f"c{n}" for n in range(21)]}, "at most 20"),
    ({"group_by": ["max(A)"]}, "belongs in columns"),
    ({"sort": "max(A)"}, "unless group_by"),
    ({"sample": -1}, "sample must be"),
]


@pytest.mark.parametrize(("given", "cause"), REFUSALS)
def test_a_refusal_names_the_form_to_use(given, cause):
    with pytest.raises(InvalidRequest) as refusal:
        table_of(REPORTS, **given)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("argument", "text"),
    [
        ("columns", "max(sum(A))"),
        ("columns", "sum(number(A, B, C))"),
        ("columns", "number(baseline.A)"),
        ("group_by", "|".join("abcdefghijk")),
        ("group_by", "number(A"),
        ("sort", "max(A)"),
        ("where", "A =< 5"),
        ("where", "date(A, B) = 5"),
        ("where", "baseline.A = 5"),
        ("where", "A = baseline.A"),
        ("where", "baseline.A = A"),
        ("columns", "count(A)"),
        ("columns", "sum(completed_at)"),
        ("columns", "B|number(A)"),
        ("columns", "group"),
        ("columns", "error|group"),
        ("columns", [f"c{n}" for n in range(21)]),
        ("group_by", "max(A)"),
        ("sort", "max(group)"),
        ("sort", "group"),
    ],
)
def test_a_refusal_names_its_argument(argument, text):
    with pytest.raises(InvalidRequest) as refusal:
        table_of(REPORTS, **{argument: text})
    assert argument in str(refusal.value)
    assert "None" not in str(refusal.value)


def test_a_days_end_belongs_to_the_next_day():
    midnight = {"completed_at": [datetime(2026, 3, 2, tzinfo=UTC)]}
    assert meeting("completed_at <= 2026-03-01", [None], **midnight) == []
    assert meeting("completed_at > 2026-03-01", [None], **midnight) == [0]
    assert meeting("completed_at = 2026-03-01", [None], **midnight) == []


def test_seconds_are_to_the_millisecond_and_need_both_times():
    start = datetime(2026, 3, 2, tzinfo=UTC)
    times = {"started_at": [start] * 2, "completed_at": [start.replace(microsecond=1_234), None]}
    assert meeting("seconds = 0.001", [None, None], **times) == [0]


def test_an_empty_report_is_no_value():
    assert meeting('report = ""', [None, "", "x"]) == [0, 1]


def test_built_in_columns_are_equal_where_both_lack_a_value():
    assert meeting("report = baseline.report", [None, "a", None], [None, None, "a"]) == [0]


def test_a_value_too_long_to_type_back_is_found_by_its_start():
    value = "word " * 150
    assert meeting(equal_to("A", value), [f"A: {value}", "A: word"]) == [0]


def test_each_limit_may_be_reached():
    columns = [f"c{n}" for n in range(18)] + ["|".join("abcdefghij"), "position", "error", "match"]
    columns.append(f"choice(A, {', '.join(map(str, range(50)))})")
    where = [" or ".join(["A = x"] * 20), f"report contains {'|'.join('x' * 20)}"]
    assert len(Query.parse({"columns": columns, "where": where}).headings) == 23


def total(name, *values, **stored):
    return table_of([f"N: {value}" for value in values], stored=stored, columns=[name]).rows[0][1]


def test_totals():
    assert total("sum(N)", 0.1, 0.2, 1, "x") == 1.3
    assert total("max(N)", "by June 2017, 70%", "60%") == 70
    assert total("sum(N)", "June 2017: 5", 1) == 6
    assert total("max(N)", "12,345,678,901.23", 5) == 12_345_678_901.23
    assert total("AVERAGE(N)", 1, 1, 2) == 1.33333333333
    assert total("mean(N)", "123,456,789,012.25", "123,456,789,012.25") == 123_456_789_012.25
    assert [total("mean(N)", *it) for it in ((0,), ("x",))] == [0, None]
    medians = [repr(total("median(N)", *it)) for it in ((9, 1, 2), (1, 2), (1, 3))]
    assert medians == ["2", "1.5", "2"]
    assert [total(f"p{n}(N)", 4, 1, 2) for n in (0, 50, 75, 99.5, 100)] == [1, 2, 3, 3.98, 4]
    assert repr(total("sum(truncated)", 1, result_truncated=[True])) == "1"
    assert total("min(N)", "June 2017", "2014-11", 5) == "2014-11-01"
    assert total("max(N)", "June 2017", 5, 4) == 5
    assert total("median(date(N))", "June 2017", "2014-11") == "2014-11-01"
    assert total("max(choice(N, low, high, extreme))", "low", "high") == "high"
    assert total("max(N)", "low", "High - sued", "medium", "unclear") == "High"


@pytest.mark.parametrize(
    ("sort", "index", "descending"),
    [
        (None, 1, True),
        ("G", 0, False),
        ("g DESC", 0, True),
        ("+items", 1, False),
        ("−max(N)", 3, True),
    ],
)
def test_groups_sort_by_any_of_their_headings(sort, index, descending):
    query = Query.parse({"group_by": "G", "columns": ["sum(N)", "count"], "sort": sort})
    assert (query.sorted_index, query.descending) == (index, descending)


def test_headings_are_as_typed_and_all_different():
    columns = [
        "Item-Key",
        '"a, b"',
        "A|B",
        "number(A)",
        "Date (UTC)",
        "baseline.a",
        "baseline.Status",
    ]
    assert Query.parse({"columns": columns, "baseline_batch_id": "old"}).headings == (
        *("item_key", "a, b", "A|B", "number(A)", "Date (UTC)", "baseline.a", "baseline.status"),
    )
    grouped = Query.parse({"group_by": ["items"], "columns": ['avg("a, b")']})
    assert grouped.headings == ("report.items", "items", "mean(a, b)")
    assert grouped.spellings == ("report.items", "items", 'mean("a, b")')


@pytest.mark.parametrize(
    "text",
    [
        "plain",
        "Status",
        "group",
        "a, b",
        "x (y)",
        "-x",
        "baseline.x",
        "up or down",
        "none",
        "a > 5",
        "it's",
    ],
)
def test_a_name_or_a_value_that_was_shown_can_be_typed_back(text):
    report = f"{text}: {text}"
    name = as_column_name(text)
    assert (
        cell_of(report, name) == cell_of(report, f"choice({name}, {as_value(text)}, other)") == text
    )
    assert meeting(equal_to(name, text), [report, f"{text}: other", None]) == [0]
    assert meeting(equal_to(name, None), [report, None]) == [1]


def test_the_match_is_the_first_passage_of_any_search_in_the_condition():
    reports = ["a c", "x" * 61 + "c" + "y" * 141, "a"]
    where = ["attempt = 1", "error contains b or report contains c"]
    answer = table_of(reports, stored={"error": ["a", None, "b\nb"]}, where=where, columns="match")
    assert answer.rows == [["a c"], [f"…{'x' * 60}c{'y' * 140}…"], ["b b"]]


def test_a_batch_without_a_cut_reply_can_be_asked_for_them():
    assert meeting("stop_reason != length", ["Whole."]) == [0]
