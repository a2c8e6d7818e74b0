"""A report is a tree: depth, records, sections and alternatives decide a cell."""

import json

import pytest

from batch_reader.service.reports import scanner
from tests.support.queries import cell_of, cells_of, meeting, table_of

LISTS = {
    '[{"level": "high"}, {"level": "low"}]': ["high", "low"],
    'So: [{"level": "high"}, {"level": "low - new"}]': ["high", "low - new"],
    "```yaml\nfaults:\n  - level: high\n    why: a\n  - level: low\n```": ["high", "low"],
    "faults:\n- level: high\n- level: low": ["high", "low"],
    "- Fault: a\n- Level: high - new\n\n- Fault: b\n- Level: low": ["high", "low"],
    "## Fault 1\nLevel: high\n## Fault 2\nLevel: low": ["high", "low"],
    "### Leak\nLevel: high\nFile: a\n### Typo\nLevel: low\nFile: b": ["high", "low"],
    "- Leak\n  - Level: high\n  - File: a\n- Typo\n  - Level: low\n  - File: b": ["high", "low"],
    # These are no records.
    "Level: high\nWhy: a\nLevel: low": ["low"],
    "### Leak\nLevel: high\nWhy: a\n### Overall\nLevel: low\nWhy: b": ["low"],
    "---\nlevel: [a (b), 'c: d']\n---": ["a (b)", "c: d"],
    "---\nlevel:\n- a - b\n---": ["a - b"],
    '{"level": [{"a": "b"}]}': None,
}


def test_records_give_a_list():
    assert {report: cell_of(report, "each(Level)") for report in LISTS} == LISTS


def faults(*levels):
    return json.dumps({"faults": [{"level": level} for level in levels]})


def test_where_few_reports_have_records_the_field_keeps_its_kind():
    answer = table_of([faults("high", "low"), *[faults("low", "low")] * 10], group_by="level")
    assert answer.rows == [["low", 10], [None, 1]]
    assert (answer.read_as, answer.undecided) == ({"level": "ordered choice"}, {"level": 1})


def test_records_are_a_number_only_if_they_agree():
    assert cells_of([faults(3, 3), faults(3, 4)], "number(level)") == [3, None]


def test_every_record_is_searched_however_long():
    assert meeting("level contains needle", [faults("hay " * 200 + "needle", "x"), "x"]) == [0]


def test_too_many_records_are_no_shorter_list():
    many = faults(*map(str, range(scanner.MAX_ENTRIES + 1)))
    answer = table_of([many, faults("a", "b")], group_by="level")
    assert (answer.rows, answer.undecided) == ([[None, 1], ["a", 1], ["b", 1]], {"level": 1})


def test_the_outermost_outlasts_the_cap():
    deep = "  - Score: 2\n" * 2 * scanner.MAX_ENTRIES
    assert cell_of(f"Score: 9\n- Parts\n{deep}", "number(Score)") == 9


def test_the_usual_section_beats_a_better_kind_of_place():
    usual = "# Quay\n## Result\nSo far. Grade: B\n"
    assert cells_of([usual, usual, f"{usual}## Rival\nGrade: A"], "Grade") == ["B"] * 3


SECTIONS = {
    "**Hold** until June": "Hold until June",
    "**Hold** until June, since the permits for the north quay are still missing.": None,
    "**Hold** for now, since the permits for the north quay are still missing.": "Hold",
    "DEFER for now, since the permits for the north quay are still missing.": "DEFER",
    "Wait and see\n\nThe permits are missing.": "Wait and see",
    "**Our call:** Wait - no permit": "Wait",
    "**Target:** $64\n**Why:** Cheap": None,
    "The permits are missing. We would wait for them.": None,
}


def test_a_section_is_a_choice_only_if_it_opens_with_one():
    read = {text: cell_of(f"## Call\n{text}", "choice(Call)") for text in SECTIONS}
    assert read == SECTIONS


def test_alternatives_are_no_number_even_where_all_reports_have_them():
    reports = [f"## Target\n- Best case: ${n}\n- Worst case: $1" for n in (5, 6, 7)]
    assert cells_of(reports, "number(Target)") == [None] * 3


@pytest.mark.parametrize(
    ("yaml", "value"),
    [
        ("why: one\n  two # a comment", "one two"),
        ("why: see PR #12", "see PR #12"),
        ("note: |\n  why: no\nwhy: 'it''s so'", "it's so"),
        ("why: broken: yaml", "broken: yaml"),
        ("a: &a [*a]\nwhy: looped", "looped"),
        (f"a: {'[' * 50_000}\nwhy: deep", "deep"),
    ],
    ids=lambda text: text[:12],
)
def test_yaml_is_read_as_yaml_if_it_is_valid(yaml, value):
    assert cell_of(f"---\n{yaml}\n---\nText", "why") == value


def test_stars_before_a_name_are_its_value():
    assert cell_of("- ⭐⭐⭐⭐ 新颖性：首个 3 项", "number(新颖性)") == 4


def test_a_later_review_revises_the_usual_section():
    first = "## Gate status\nGate: CONCERNS\n"
    reports = [first] * 4 + [
        f"{first}## {heading}\nGate: PASS" for heading in ("Updated gate status", "Final notes")
    ]
    assert cells_of(reports, "choice(Gate)")[4:] == ["PASS", "CONCERNS"]


def test_a_final_name_with_choices_of_its_own_is_another_field():
    own = [f"Status: {status}\nFinal status: Approved" for status in ["Done"] * 4 + ["Draft"] * 2]
    revised = [f"Status: {status}\nFinal status: Done" for status in ["Done"] * 4 + ["Draft"] * 2]
    assert table_of(own, group_by="report.Status").rows == [["Done", 4], ["Draft", 2]]
    assert table_of(own, group_by="Final status").rows == [["Approved", 6]]
    assert table_of(revised, group_by="report.Status").rows == [["Done", 6]]


def test_a_section_may_open_with_a_choice_that_other_reports_set_off():
    bodies = (
        "**Defer**",
        "Defer. Two permits are still missing.",
        "Hard to say. We lack much data.",
    )
    reports = [f"## Verdict\n\n{body}\n\nMore." for body in (*bodies[:1] * 3, *bodies)]
    assert table_of(reports, group_by="Verdict").rows == [["Defer", 5], [None, 1]]


def test_a_paragraph_and_a_later_figure_under_one_label_are_no_records():
    report = "A:\nIt is right.\nB:\nIt is not.\n\nA: 9\nB: 2"
    assert cell_of(report, "number(A)") == 9


STATUSES = {
    "# Story\n## Status\nDone\n## Review\n### Safety\n**Status:** Secure": "Done",
    "# Story\n## Status\nDone\n## Review\n### Final status\n**Approved**": "Done",
    "# Story\n## Status\nDraft\n### Final status\n**Done**": "Done",
    "## Review\nStatus: FAIL\n## Later\nStatus: PASS (upgraded from FAIL)": "PASS",
    "Status: Draft\n\nUpdated status: Done": "Done",
    "> Status: Pass\n\n# Audit\n## Stubs\nStatus: None found\n## End": None,
    "## Summary\n- Status: Buy\n## Moat\n- Status: Wide\n## Debt\n- Status: Low": "Buy",
    "# A\n## Facts\nStatus: Done\n## Review\n### Final status\nApproved": None,
    "Status: {'..'}": None,
    "Status: _To be filled by the agent_": None,
}


def test_a_value_of_the_whole_is_not_replaced_by_that_of_a_part():
    assert {report: cell_of(report, "choice(report.Status)") for report in STATUSES} == STATUSES


def test_a_gate_that_is_reviewed_again_is_no_list():
    review = "### Gate status\nGate: {}\nBy: QA\n"
    assert cell_of(review.format("FAIL") + review.format("PASS"), "each(Gate)") != ["FAIL", "PASS"]


def test_a_choice_at_the_top_keeps_its_kind_beside_a_score_of_that_name():
    stages = ["Seed", "Series A", "Seed"]
    reports = [f"# Acme\nStage: {stage}\n## Scores\nStage: 13/20" for stage in stages]
    assert table_of(reports, group_by=["Stage"]).rows == [["Seed", 2], ["Series A", 1]]
