"""What is read out of one line: its number, its date, its choice, and what it equals."""

import json
from datetime import UTC, datetime

import pytest

from batch_reader.service.query.functions import parse_choices
from batch_reader.service.values.dates.reading import only_date, whole_year
from batch_reader.service.values.mentions import mention_of
from tests.support.queries import cell_of, cells_of, table_of


def as_json(text):
    return json.dumps({"X": text})


NUMBERS = {
    **{
        "2 thousand": 2e3,
        "2k": 2e3,
        "2千": 2e3,
        "2万": 2e4,
        "2萬": 2e4,
        "2 lakh": 2e5,
        "2十万": 2e5,
    },
    **{
        "2 million": 2e6,
        "2M": 2e6,
        "2MM": 2e6,
        "$2m": 2e6,
        "2 mn": 2e6,
        "2 Mio": 2e6,
        "2百万": 2e6,
    },
    **{
        "2 crore": 2e7,
        "2千万": 2e7,
        "2亿": 2e8,
        "2億": 2e8,
        "2十亿": 2e9,
        "2百亿": 2e10,
        "2千亿": 2e11,
    },
    **{"2 billion": 2e9, "2B": 2e9, "2bn": 2e9, "2 trillion": 2e12, "2T": 2e12, "2万亿": 2e12},
    **{"$2 T": 2e12, "2 T": 2, "2m": 2, "2 km": 2, "2千克": 2, "3万5千": 35_000, "3万5亿": None},
    **{
        "1,400": 1400,
        "1,00,000": 1e5,
        "1.234.567": 1_234_567,
        "1.234,5": 1234.5,
        "1,234.5": 1234.5,
    },
    **{
        "3,5": 3.5,
        "1.234": 1.234,
        ".5": 0.5,
        "1 234,5": 1234.5,
        "1'234": 1234,
        "１２": 12,
        "1.2.3": None,
    },
    **{"−5": -5, "-$5": -5, "$-5": -5, "+5": 5, "$(1,200)": -1200, "($5M) net": -5e6, "(5)": 5},
    **{"Large ($5M)": 5e6, "($5M or so)": 5e6, "1e3": 1000, "2 × 10^-3": 0.002, "0": 0},
    **{
        "5-10M": 5e6,
        "$5M-$10B": 5e6,
        "$800-1.2B": 8e8,
        "5000-1万": 5000,
        "5到10亿": 5e8,
        "5-5M": 5e6,
    },
    **{"between 5 and 10 million": 5e6, "5 and 10 million": None, "7/10": 7, "[8]/10": 8, "[8]": 8},
    **{
        "FY2023 5": 5,
        "COVID-19 5": None,
        "v1.2 5": None,
        "in 2024": None,
        "for 2024, 7": 7,
        "2024 or 7": None,
    },
    **{"2024: $4M": 4e6, "2024 revenue was €4M": None, "2000 units": 2000, "2024年5亿元": 5e8},
    **{"in 2023 and in 2024, $7": None, "Q3 2024: 7": 7, "on 5 June, 7": 7, "by March 3, 7": 7},
    **{
        "https://example.com/5 a5@example.com $7": 7,
        "[r3] [^2] [1, 2] 7": 7,
        "[[7]] of 10": 7,
    },
    **{
        r"so $3 + 4 = \boxed{\$1{,}007}$": 1007,
        r"\frac{1}{2}": None,
        "2017-06-05": None,
        "none": None,
    },
    **{"1. Cheap\n2. Good": None, "1. It is cheap": None, "- 5 a year\n- 6": 5, "[r3]": None},
}


def test_numbers():
    assert {text: cell_of(as_json(text), "number(X)") for text in NUMBERS} == NUMBERS
    assert list(map(type, cells_of(["X: 1.5M", "X: 1.5"], "number(X)"))) == [int, float]


UNITS = {
    **{"$5": "$", "USD 5": "$", "5 dollars": "$", "5美元": "$", "5 €": "€", "3亿2000万元": "¥"},
    **{"HK$5": "HKD", "NZ$5": "NZ$", "$5 CAD": "CAD", "$5 min": "$", "5%": "%", "5-10%": "%"},
    **{"7/10": "/10", "4 out of 5": "/5", "40 kg": "kg", "3 days": "days", "5 good ones": ""},
}


def test_units():
    assert {text: mention_of(text).amount.unit for text in UNITS} == UNITS


def test_a_plain_number_counts_only_where_the_value_starts_with_it():
    at_the_start = ("5", "About 5", "~5", "approx. 5", "约5", "(5)", "🟢 5", "[1] 5 of them")
    later = ("see step 5", "> 5", "no faults in 5 files")
    read = {text: cell_of(f"X: {text}", "number(X)") for text in (*at_the_start, *later)}
    assert read == dict.fromkeys(at_the_start, 5) | dict.fromkeys(later)


DATES = {
    **dict.fromkeys(
        ("2017-06-05", "2017/6/5", "2017.06.05", "5 June 2017", "5th of June, 2017"), "06-05"
    ),
    **dict.fromkeys(("June 5th, 2017", "Jun. 5 2017", "5-Jun-2017", "2017年6月5日"), "06-05"),
    **dict.fromkeys(
        ("2017-06", "2017/06", "JUNE 2017", "2017年6月", "since June of 2017"), "06-01"
    ),
    **{
        "13/04/2017": "04-13",
        "04/13/2017": "04-13",
        "4.4.2017": "04-04",
        "4/13/2017": "04-13",
        "Sept 2017": "09-01",
        "2017": "01-01",
    },
    **{"May 2017 to 2018-01-01": "05-01", "2017-12-31T23:00-02:00": None, "12/11/2017": None},
    **dict.fromkeys(("2017-18", "2017-02-30", "03/04/2017 or June 2017", "June 5"), None),
}


def test_dates():
    read = {text: cell_of(f"X: {text}", "date(X)") for text in DATES}
    assert read.pop("2017-12-31T23:00-02:00") == "2018-01-01"
    assert read == {text: DATES[text] and f"2017-{DATES[text]}" for text in read}


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("2017-12", "2018-01-01T00:00:00"),
        ("February 2017", "2017-03-01T00:00:00"),
        ("2017-02-28.", "2017-03-01T00:00:00"),
        ("2017-02-28 10:00 UTC", "2017-02-28T10:00:00.000001"),
    ],
)
def test_a_date_stands_for_all_of_its_month_or_day(text, end):
    assert only_date(text).end.isoformat() == f"{end}+00:00"
    assert only_date(f"{text} or so") is only_date("9999-12-31") is None


def test_a_year_stands_for_all_of_it():
    assert whole_year(2017) == (datetime(2017, 1, 1, tzinfo=UTC), datetime(2018, 1, 1, tzinfo=UTC))


CHOICES = {
    **dict.fromkeys(
        ("Low", "LOW.", "low-risk", "(low) for now", '"Low", since', "低", "低，因为"), "low"
    ),
    **dict.fromkeys(("High - low margins", "High, low margins", "high or so", "high/high"), "high"),
    **dict.fromkeys(("Very high", "very-high", "VERY_HIGH!"), "very high"),
    **dict.fromkeys(("OK", "ok", "Ok then"), "ok"),
    **dict.fromkeys(
        (
            "low to high",
            "low to fairly high",
            "Low/High",
            "low or high",
            "low-high",
            "低高",
            "低到高",
        ),
        None,
    ),
    **dict.fromkeys(("Low - High", "low, high", "lower", "not low", "", "1.5", "10"), None),
    **dict.fromkeys(
        ("A", "A.", "(A) B is wrong", "A is right", "Option A", "选项A", "A, because"), "A"
    ),
    **dict.fromkeys(("a", "A good one", "A or B", "A/B", "A, B", "(A) and (B)", "Ab"), None),
    **{
        "(B) A tax": "B",
        "B or a bit less": "B",
        "B+": "B+",
        "1": "1",
        "1. Fine": "1",
        "(x)": "(x)",
    },
}


def test_choices():
    choices = parse_choices(("low|低", "high|高", "very high", "ok", "A", "B", "B+", "1", '"(x)"'))
    assert {text: choices.leading(text) for text in CHOICES} == CHOICES


@pytest.mark.parametrize(
    "alike",
    [
        [
            "high",
            "High.",
            "**high**",
            "high [r1]",
            "high[4]",
            "high [^3].",
            "🔴 high",
            '"high"',
            "(high)",
            "(high).",
            "high  \nlow",
        ],
        [
            "high",
            "[high]",
            "“high”",
            "⚠️ 'high'",
            "it is [[high]]",
            r"$\boxed{\text{high}}$",
            "- high\n- low",
        ],
        [
            "high",
            "high [citation:A](https://example.com/a_(b))",
            "high [[1]](https://example.com)",
            "> high",
        ],
        ["1234.5", "1,234.5", "1.234,5"],
        ["1234567", "1,234,567"],
        ["1200", "1,200", "$1.2k", "1200.0.", "1200 [1]"],
        ["2017-06-05", "2017-06-05T00:00Z", "2017-06-05T02:00+02:00"],
    ],
)
def test_marks_and_wrapping_are_no_part_of_a_value(alike):
    assert [count for _, count in grouped(alike)] == [len(alike)]


def grouped(values, column="X"):
    return table_of(list(map(as_json, values)), group_by=[column]).rows


def test_what_differs_stays_apart():
    values = [
        "007",
        "7",
        "> 7",
        "7 kg",
        "1.2.3",
        "1.2",
        "($7)",
        "↑ 7",
        "↓ 7",
        "[1]",
        "[2]",
        "✅",
        "❌",
    ]
    values += ["[[a]] [[b]]", "a", "(a) and (b)", "a) and (b", "June 2017", "2017-06-01", "?", "!"]
    assert len(grouped(values, "text(X)")) == len(values)
    keys = {"item_key": ["3.1", "3.10", "a[1]", "a[2]", "A[1]"]}
    assert len(table_of(["x"] * 5, stored=keys, group_by=["item_key"]).rows) == 4


def ordered(values, sort):
    reports = [value and f"X: {value}" for value in values]
    return [value for (value,) in table_of(reports, columns="X", sort=sort).rows]


@pytest.mark.parametrize(
    ("filled", "last"),
    [
        (["$9", "about 10", "June 2017: 11"], ["unknown", None]),
        (["September 1993", "2001", "opened in June 2017", "2017-07-10"], ["5 years ago"]),
        (["🟢 alpha", "Beta", "gamma - or so"], [None]),
        (["Low", "moderate", "HIGH risk"], ["unclear", None]),
    ],
)
def test_a_field_sorts_as_its_kind_and_what_does_not_fit_comes_last(filled, last):
    mixed = [*last, *filled[1:], filled[0]]
    assert ordered(mixed, "X") == [*filled, *last]
    assert ordered(mixed, "-X") == [*reversed(filled), *last]


def test_keys_sort_as_text_unless_they_are_only_a_number():
    keys = {"item_key": ["b-2", "10", "b-10", "9"]}
    answer = table_of(["x"] * 4, stored=keys, columns="item_key", sort="item_key")
    assert answer.rows == [["9"], ["10"], ["b-10"], ["b-2"]]
