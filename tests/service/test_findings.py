"""What one summary says that a batch found."""

import json

import pytest

from batch_reader.service import BatchReader, Operator
from batch_reader.service.db.calls import patient
from batch_reader.service.summary import findings
from tests.support.hosts import call, failed, reports, table


def summary_of(host, *texts, **options):
    return call("summarize_batch", batch_id=host.add_batch(*reports(*texts)), **options)


def review(n):
    faults = ["Missing tests", "No licence", "Old build"][: 1 + n % 3]
    return "\n".join(
        [
            f"# Review of repository {n}\n\nGenerated: 2025-04-{n + 1:02}\n",
            f"## Metrics\n- Stars: {n}\n- Forks: {n % 3}\n- Total contributors: {n % 4}\n",
            "## Scores\n| Criterion | Score | Why |\n|---|---|---|",
            f"| Security | {3 + n % 2}/10 | Few checks |\n| Style | {8 + n % 2}/10 | Tidy |",
            f"| **Overall Score** | {5 + n % 4}/10 | Weighted |\n",
            "## Weaknesses",
            *(f"- {fault} (seen in {n} files)" for fault in faults),
            f"\nSee https://www.code.example/{n} and http://localhost:8000/models now.",
        ]
    )


REVIEWS = [*map(review, range(12)), "# Review\n\n## Error\n\nThe provider refused the request."]


def test_the_overall_score_leads_with_its_scorecard_its_lists_and_its_sources(host):
    summary = summary_of(host, *REVIEWS)
    score, faults, *others = summary["report_fields"]
    assert score == {
        "name": "Overall Score",
        "column": "Overall Score",
        "kind": "number",
        "share": 0.92,
        "example": score["example"],
        "ordered": False,
        "reports": 12,
        "numbers": {"min": 5, "median": 6.5, "mean": 6.5, "max": 8, "unit": "/10"},
        "lowest": ["key-0", "key-4", "key-8"],
        "highest": ["key-3", "key-7", "key-11"],
    }
    assert faults["values"] == {"Missing tests": 12, "No licence": 8, "Old build": 4}
    assert list(summary["scorecard"].items()) == [("Security", 3.5), ("Style", 8.5)]
    assert summary["sources"] == {"code.example": 12}
    assert summary["without_fields"] == {
        "items": 1,
        "positions": [12],
        "example": "# Review ## Error The provider refused the request.",
    }
    assert not any("reports" in field or "localhost" in field["name"] for field in others)
    assert {field["name"] for field in others[-4:]} == {
        "Generated",
        "Stars",
        "Forks",
        "Total contributors",
    }


def test_a_choice_has_all_its_values_in_order_under_all_its_names(sqlite_host):
    tiers = ["Medium"] * 9 + ["Low Risk"] * 4 + ["低", "HIGH - sued", "Under review"]
    names = ["Final Risk Tier", "Final Risk Tier", "Tier"]
    texts = [f"{names[n % 3]}: {tier}" for n, tier in enumerate(tiers)]
    (field,) = summary_of(sqlite_host, *texts)["report_fields"]
    assert (field["column"], field["ordered"]) == ("Final Risk Tier|Tier", True)
    assert list(field["values"].items()) == [
        ("Low", 5),
        ("Medium", 9),
        ("HIGH", 1),
        ("Under review", 1),
    ]


def test_bare_numbers_beside_an_overall_one_are_its_scorecard(sqlite_host):
    texts = [
        f"Pace: {n}\nVoice: {n + 9}\nPlot: {n + 1}\nOverall Impression: {n + 2}" for n in range(5)
    ]
    summary = summary_of(sqlite_host, *texts)
    assert [field["name"] for field in summary["report_fields"]] == ["Overall Impression"]
    assert list(summary["scorecard"].items()) == [("Pace", 2), ("Plot", 3), ("Voice", 11)]


@pytest.mark.parametrize(
    ("values", "kind", "counts"),
    [
        (["BUY at $4", "**Buy** now", "HOLD (no new shares)", "Strong buy"], "choice", [1, 2, 1]),
        (["United States", "United States", "United States", "Kenya", "Kenya"], "choice", [3, 2]),
        (["高，因为诉讼", "低", "低（稳定）", "高"], "choice", [2, 2]),
        (["中国", "中国", "高丽", "中国"], "choice", [3, 1]),
        (["$899M. It is sued", "about 5", "$7", "$12", "unknown"], "number", []),
        (["June 2017", "2014-11", "on 2020-01-05", "2019年3月", "2019"], "date", []),
        (["007", "012", "5A-31", "044"], "choice", []),
        (["The wall of the north quay is sound.", "The roof of the old shed leaks."], "text", []),
    ],
)
def test_each_field_has_its_kind(sqlite_host, values, kind, counts):
    texts = (f"Here is the plan: x\nPart: {value}" for value in values)
    (field,) = summary_of(sqlite_host, *texts)["report_fields"]
    assert (field["column"], field["kind"]) == ("Part", kind)
    assert list(field.get("values", {}).values()) == counts


def test_an_answer_that_only_sentences_state_is_a_field(sqlite_host):
    (field,) = summary_of(sqlite_host, *(f"So the answer is ({it})." for it in "BABA"))[
        "report_fields"
    ]
    assert (field["column"], field["values"]) == ("answer", {"A": 2, "B": 2})


def test_each_field_works_as_a_column(host):
    report = "# Title\n\nStatus: fine\nP/L, net: 5\nFine. [citation:A](u)\n\n## 2. Plan\n\nDredge."
    batch_id = host.add_batch(*reports(*[report] * 19, "Rare: 1"))
    fields = call("summarize_batch", batch_id=batch_id)["report_fields"]
    examples = {field["name"]: field["example"] for field in fields}
    assert examples == {"Status": "fine", "P/L, net": "5", "Plan": "Dredge."}
    rows = table(batch_id, columns=[field["column"] for field in fields], limit=1)["rows"]
    assert rows == [list(examples.values())]


def test_past_the_limit_an_even_sample_is_counted_and_each_count_says_so(sqlite_host, monkeypatch):
    monkeypatch.setattr(findings, "MAX_COUNTED_CHARS", 10 * len("Risk: high"))
    summary = summary_of(sqlite_host, *["Risk: high"] * 50, *["Risk: none"] * 50)
    (field,) = summary["report_fields"]
    assert (summary["sampled_from"], field["sampled_from"]) == (100, 100)
    assert field["values"] == {"none": 5, "high": 5}


def test_a_small_budget_drops_the_fields_that_do_not_lead_before_any_cause(sqlite_host):
    errors = [failed(f"{word}Error") for word in ("Key", "Os", "Type", "Name", "Index", "Value")]
    batch_id = sqlite_host.add_batch(*reports(*REVIEWS), *errors)
    seen = []
    for budget in range(3_500, 1_700, -50):
        summary = call("summarize_batch", batch_id=batch_id, budget=budget)
        assert summary["report_fields"][0]["name"] == "Overall Score"
        others = sum("reports" not in field for field in summary["report_fields"])
        seen.append((bool(others), "omitted_fields" in summary, bool(summary["omitted"])))
    assert list(dict.fromkeys(seen)) == [
        (True, False, False),
        (True, True, False),
        (False, True, False),
        (False, True, True),
    ]


def test_a_reports_only_number_leads_where_nothing_else_does(sqlite_host):
    texts = (f'{{"id": {n}, "exposure": {n % 7}, "why": "Reason number {n}"}}' for n in range(12))
    first = summary_of(sqlite_host, *texts)["report_fields"][0]
    assert (first["name"], first["reports"]) == ("exposure", 12)


def test_the_top_of_a_scale_is_no_finding(sqlite_host):
    texts = (f"Quality score: {n}\nQuality max: {20 + 10 * (n % 2)}" for n in range(12))
    fields = summary_of(sqlite_host, *texts)["report_fields"]
    assert [field["name"] for field in fields if "reports" in field] == ["Quality score"]


def test_a_longer_name_with_the_same_values_joins_a_choice(sqlite_host):
    texts = (f"{('结论', '策略结论')[n % 3 // 2]}：{('进攻', '防守')[n % 2]}" for n in range(12))
    first = summary_of(sqlite_host, *texts)["report_fields"][0]
    assert (first["column"], first["values"]) == ("结论|策略结论", {"进攻": 6, "防守": 6})


def test_a_score_that_only_some_reports_have_follows_the_leading_fields(sqlite_host):
    texts = (
        review(n) + ("\n\n## Tests\nCoverage score: 2/10" if n % 5 < 2 else "") for n in range(20)
    )
    summary = summary_of(sqlite_host, *texts)
    assert list(summary["scorecard"]) == ["Security", "Style"]
    assert summary["report_fields"][2]["name"] == "Coverage score"


@pytest.mark.parametrize(
    ("replies", "column", "counts"),
    [
        (["B", "A", "B.", "(b)", "**A**"], "choice(report)", {"A": 2, "B": 3}),
        (["spam", "Spam", "ham", "spam\n"], "choice(report)", {"spam": 3, "ham": 1}),
        (["ham"] * 12 + ["spam"], "choice(report)", {"ham": 12, "spam": 1}),
        (["正面", "负面", "正面。", "正面"], "choice(report)", {"负面": 1, "正面": 3}),
        (["3", "4", "5", "3"], "number(report)", None),
    ],
)
def test_a_reply_that_is_only_its_value_leads(sqlite_host, replies, column, counts):
    (field,) = summary_of(sqlite_host, *replies * 3)["report_fields"]
    assert (field["name"], field["column"]) == ("report", column)
    assert field["reports"] == 3 * len(replies)
    assert field.get("values") == (counts and {value: 3 * n for value, n in counts.items()})


def test_what_a_judge_puts_into_double_brackets_leads(sqlite_host):
    texts = (f"The first reply is thin in {n} ways. So: [[{'AB'[n % 3 // 2]}]]" for n in range(9))
    assert summary_of(sqlite_host, *texts)["report_fields"][0]["values"] == {"A": 6, "B": 3}


def test_a_verdict_leads_although_its_reasons_follow_it(sqlite_host):
    texts = (
        f"License: {('MIT', 'GPL')[n % 2]}\nSpeed: {('high', 'low')[n % 4 // 3]}\n\n## Verdict\n\n"
        f"**{('SKIP', 'SKIP', 'ADOPT')[n % 3]}** because {n} other tools do the same.\n\nMore."
        for n in range(12)
    )
    first = summary_of(sqlite_host, *texts)["report_fields"][0]
    assert (first["name"], first["values"]) == ("Verdict", {"SKIP": 8, "ADOPT": 4})


def test_the_score_of_the_whole_leads_before_those_of_its_parts(sqlite_host):
    names = ("Clarity", "Novelty", "OverallAssessment", "Rigour")
    texts = (
        json.dumps({name: {"score": (n * i) % 7 + 1} for i, name in enumerate(names, 2)})
        for n in range(14)
    )
    summary = summary_of(sqlite_host, *texts)
    assert summary["report_fields"][0]["column"] == "OverallAssessment.score"
    assert "Clarity.score" in summary["scorecard"]


def test_where_nothing_leads_the_summary_names_the_way_on(sqlite_host):
    texts = (f"The quay was built in {n} stages, and each of them took a year." for n in range(9))
    hint = summary_of(sqlite_host, *texts)["hint"]
    assert all(way in hint for way in ("--field", "extract(", "ask"))
    assert "hint" not in summary_of(sqlite_host, *REVIEWS)


def test_a_field_that_does_not_lead_has_no_counts(sqlite_host):
    texts = (f"Score: {n % 5}/10\nModel: {('a', 'b')[n % 2]}" for n in range(12))
    _, model = summary_of(sqlite_host, *texts)["report_fields"]
    assert (model["name"], model["kind"], "values" in model) == ("Model", "choice", False)


def test_a_sample_gives_no_extremes_and_a_call_without_a_time_limit_counts_all(
    sqlite_host, monkeypatch
):
    monkeypatch.setattr(findings, "MAX_COUNTED_CHARS", 10 * len("Score: 10/100"))
    batch_id = sqlite_host.add_batch(*reports(*(f"Score: {n}/100" for n in range(10, 100))))
    (sampled,) = call("summarize_batch", batch_id=batch_id)["report_fields"]
    assert (sampled["numbers"]["min"], sampled["numbers"]["max"]) == (None, None)
    assert not sampled.keys() & {"lowest", "highest"}
    with patient():
        (whole,) = BatchReader().summarize(Operator(), batch_id).leading
    assert (whole.reports, whole.numbers["min"], whole.numbers["max"]) == (90, 10, 99)


def test_a_leading_field_has_the_tables_notes(sqlite_host):
    texts = [*(f"Score: {n}/10" for n in range(9)), "Score: 3/10\n\nScore: 8/10"]
    batch_id = sqlite_host.add_batch(*reports(*texts))
    (field,) = call("summarize_batch", batch_id=batch_id)["report_fields"]
    of_the_table = table(batch_id, columns=["mean(Score)"])
    assert of_the_table["repeated"] == {"Score": 1}
    assert field["notes"] == {name: of_the_table[name]["Score"] for name in field["notes"]}
    assert "repeated" in field["notes"]


def test_a_long_report_without_the_fields_is_not_called_an_error(sqlite_host):
    whole = "# Review\n\n" + "It is a fine repository, and we found no fault in it. " * 20
    assert summary_of(sqlite_host, *REVIEWS, whole)["without_fields"]["positions"] == [12]


def test_an_address_is_no_choice_and_stray_words_make_a_choice_unordered(sqlite_host):
    advice = ["buy", "hold", "steer clear", "buy", "walk away", "sell"]
    texts = (f"Advice: {it}\nSite: https://{n % 2}.example/" for n, it in enumerate(advice * 3))
    by_name = {field["name"]: field for field in summary_of(sqlite_host, *texts)["report_fields"]}
    assert (by_name["Advice"]["ordered"], by_name["Site"]["kind"]) == (False, "text")


def test_stars_and_alerts_are_no_part_of_a_name(sqlite_host):
    texts = (
        f"> [!NOTE]\n> Read {n}.\n\n- {'⭐' * (1 + n % 5)} 新颖性: 第{n}种方法" for n in range(10)
    )
    names = [field["name"] for field in summary_of(sqlite_host, *texts)["report_fields"]]
    assert names == ["新颖性"]


def test_a_reply_that_is_one_label_leads_under_that_name(sqlite_host):
    (field,) = summary_of(sqlite_host, *(f"Grade: {it}" for it in "ABBA" * 3))["report_fields"]
    assert field["column"] == "Grade"


@pytest.mark.parametrize("ornament", ["｡ﾟ", "ﾞ", "ʼ", "ﹰ"])
def test_an_ornament_that_unicode_calls_a_letter_is_no_name(sqlite_host, ornament):
    texts = (f"{ornament}: thanks\n\nRisk: {it}" for it in ["low", "high"] * 3)
    names = [field["name"] for field in summary_of(sqlite_host, *texts)["report_fields"]]
    assert names == ["Risk"]
