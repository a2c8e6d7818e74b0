"""The forms in which models give a name its value."""

import pytest

from tests.support.queries import cell_of, cells_of

SCORES = {
    "Score\n8": 8,
    "3. Score\n[[8]]": 8,
    "--- SCORE ---\n8": 8,
    "Score:\n```\n8\n```": 8,
    'Score:\n"""\n8 points\n"""': 8,
    "① Score: 8": 8,
    "**1. Score:** 8": 8,
    "(1) Score: 9\n(2) Score: 7\n(3) Score: 6": None,
    "Score → 8": 8,
    "| Index | Close | Change |\n|---|---|---|\n| Other | 5 | 1% |\n| Score | 39 | +2% |": 39,
    "| Index | Monday | Change |\n|---|---|---|\n| Other | 5 | 1% |\n| Score | 39 | +2% |": None,
    "| A | B | C |\n|---|---|---|\n| X | 5 | 1% |\n| [Score](https://a.org) | 99.2 | -2% |": 99.2,
    "Name: Acme  Score: 8  Staff: 300": 8,
    "Score: Review score: 8": 8,
    "Score: Style score: 8, Depth score: 5": None,
    "Style is fine. Score: 9\nDepth is fair. Score: 7\nSpeed is poor. Score: 2": None,
    "Acme | Score 8 | weak": 8,
    "Score ..... 8": 8,
    "```\nScore    8\n```": None,
    "**Id** 7 | **Score** 8": 8,
    "## Score — 8/10\n3 flaws": 8,
    "## Review score: 8\n\nFine.": 8,
    "**Score (8/10):** 3 flaws": 8,
    "## Score (8/10)\n3 flaws": 8,
    "Score (1/10): 8": 8,
    "## Score\n**Total:** 8": 8,
    "The score (out of ten) is 8.": 8,
    "| Part | Cost | Turns |\n|---|---|---|\n| Tests | $1 | 5 |\n| Score | $8 | 198 |": None,
    "| Part | Score |\n|---|---|\n| Style | 5 |\n| Depth | 3 |\n| **Total** | 8 |": 8,
    "| Part | Score |\n|---|---|\n| Style | 5 |\n| Depth | 3 |": None,
    "| 항목 | 점수 | 가중치 | 기여 |\n|---|---|---|---|\n| Score | 8 | 20% | 1.6 |": 8,
    "**Score / 评分:** 8": 8,
    "**Market — Score:** 8": 8,
    "Market — Score: 8\nTeam — Score: 5": None,
    "【Score】9\n【Score】7\n【Score】2": None,
    "See Style: 3-9, Score :96-113, and more": None,
    "**8**\n\nIt is clear.": 8,
    "8 flaws make it unclear.": None,
    "2024\n\nAnnual review": None,
    "## Score\n100 or more readers found the second half of it hard to follow.": None,
    "<tr><td>Score</td>\n<td><b>8</b></td></tr>": 8,
    "<tr><th>Score</th><th>2024</th></tr>": None,
    "\\textbf{Score:} 8": 8,
    "\\subsection*{Score}\n\\textbf{8}\n\\subsection*{Cost}\n3": 8,
}


def test_where_a_score_can_stand():
    assert {report: cell_of(report, "number(Score)") for report in SCORES} == SCORES


VERDICTS = {
    "## Verdict - Approved\n\nThe rest is fine.": "Approved",
    "# Verdict - Acme\n\n## Verdict\n\nDefer": "Defer",
    "Verdict: EVALUATE | MAYBE | SKIP": None,
    "Verdict: SKIP | too far | no budget": "SKIP",
    "## Verdict\n\n### ✅ APPROVED\n\nFine.": "APPROVED",
    "## Verdict\n\n### Strengths\n\nFine.": None,
    "## Verdict\n\n- [ ] Approved\n- [x] Rejected": "Rejected",
    "## Verdict\n\n```\nDEFER\n```": "DEFER",
    "## Verdict\n\nREVISE - Confidence: high\n\nMore.": "REVISE",
    "**Id** 7 | **Verdict** Defer": "Defer",
    "## Verdict\n\n**Score: 0.92**\n**Band: Pass**": None,
    "| Check | Status | Notes |\n|---|---|---|\n| Verdict | Defer | Too costly |": "Defer",
    '{"verdict": {"verdict text": "Defer"}}': None,
    "Verdict: [verdict](https://example.com)": "verdict",
}


def test_where_a_verdict_can_stand():
    assert {report: cell_of(report, "choice(Verdict)") for report in VERDICTS} == VERDICTS


@pytest.mark.parametrize("joint", [" | ", ", ", " - ", " • ", " / ", "  ", "\u3000"])
@pytest.mark.parametrize("form", ["{}: {}", "**{}:** {}"])
def test_labels_in_a_run_on_one_line(joint, form):
    values = {"Name": "Ann", "Job title": "cook", "Town": "Leeds"}
    report = joint.join(form.format(*pair) for pair in values.items())
    assert {name: cell_of(report, f"choice({name})") for name in values} == values


def test_a_figure_that_cannot_be_read_does_not_give_way_to_the_next_in_its_row():
    row = "| A | B | C |\n|---|---|---|\n| Rate | 1 | 2 |\n| Index (out of 10) | 119 | 3 |"
    assert cell_of(row, "number(Index)") is None


def test_a_day_in_a_names_bracket_is_no_scale():
    assert cell_of("Index (06/12): 119.5", "number(Index)") == 119.5


def test_a_label_in_brackets_ends_with_them():
    assert cells_of(["# Review (Risk: high)"] * 3, "choice(Risk)") == ["high"] * 3


def test_a_bold_label_ends_only_a_short_value():
    assert cell_of("**Name:** Ann **Job:** cook", "Name") == "Ann"
    assert cell_of("**Risks:** (1) **Cash:** low", "Risks") == "(1) Cash: low"


CLARITY = {
    "So the clarity score is 4.": 4,
    "3. Clarity rating: 4. Fine.": 4,
    "It gets a score of 4 for clarity.": 4,
    '{"clarity": {"reason": "3 flaws", "score": 4}}': 4,
    '{"clarity": {"score": 4, "rating": 2}}': None,
    "clarity:\n  score: 4\n  notes: 3 flaws": 4,
    "Clarity:\n- Score: 4\n- Reason: 3 flaws": 4,
    "## Clarity\nScore: 4\nReason: 3 flaws": 4,
    "## Clarity\nIt reads well.\n\n**Score: 4/5**": 4,
    "## Clarity\nIt reads well.\n### Style\nScore: 4/5": None,
    "4\n\nIt reads well.": None,
}


def test_a_name_may_stand_beside_or_over_its_score():
    assert {report: cell_of(report, "number(Clarity)") for report in CLARITY} == CLARITY


WARNINGS = {
    "**3 warnings** · 2 errors": 3,
    "Findings: 0 errors 3 warnings 1 note": 3,
    "_Window: 48 hours; 1,200 warnings._": 1_200,
    "**Found**: warnings 3 (new) | errors 2": 3,
    "We fixed 3 warnings last week.": None,
    "3 warnings | 2 errors\n\n1 warnings | 0 errors": None,
}


def test_a_count_may_stand_before_its_name():
    assert {report: cell_of(report, "number(Warnings)") for report in WARNINGS} == WARNINGS


def test_a_reply_that_is_only_its_answer_counts_among_those_that_name_it():
    replies = ["Answer: A", "Answer: B", "Answer: B", "C", "(D)\n\nIt is the largest.", "A bird."]
    assert cells_of(replies, "choice(Answer)") == ["A", "B", "B", "C", "D", None]
