"""Where a report gives a name its value, and which place wins."""

import pytest

from batch_reader.service.reports.names import Name
from batch_reader.service.reports.scanner import Report
from batch_reader.service.values.fields import mentions_in
from tests.support.queries import cell_of, table_of

GRADES = {
    # Keys
    '```json\n{"grade": "A"}\n```\n```json\n{"grade": "B"}\n```': "B",
    '{"grade": "A", "grade": "B"}': "B",
    '{"grade": null}\nGrade: B': "B",
    '{"grade": " "}': None,
    '{"why": "He said "no", twice", "grade": "B"}': "B",
    '{"why": "a \\(x\\) b"\n "grade": "\\u0042\\n\\frac \\"c\\""}': 'B\n\\frac "c"',
    "{'why': 'It\\'s so', 'grade': 'B'}": "B",
    '{"parts": [{"a": "]}"}, 2,], // all\n "grade": 1,200}': "1,200",
    '{"grade": {"a": [1,\n 2.50]}}': '{"a": [1, 2.50]}',
    '{"grade": "\\ud800"}': "\ufffd",
    '```json\n{"grade": "B", "why": "cut': "B",
    '{"grade": "B and': None,
    '{"grade": ["B", "C': None,
    '{"inner": {"grade": "B"}}': "B",
    '{"a": {"grade": "B"}, "b": {"grade": "C"}}': None,
    '{"why": "Fine. Grade: A"}': None,
    'First {"grade": "A"}, then {"x": 1} and {"grade": "B"}.': "B",
    '```python\nx = {"grade": "A"}\n```': None,
    '{"parts": [[1, [2]], {"grade": "A"}], "grade": "B"}': "B",
    '```python\n{"grade": "A"}\n```': None,
    '```json\n{"grade": "B"': "B",
    '{"grade": "a\\tb\nc"}': "a\tb\nc",
    '{"a": ?? ??} So {"grade": "B"}': "B",
    "So {\"why\": \"cut at {'grade': 'A'}": None,
    'Grade: A\n```json\n{"grade": "B", "why": "cut': "B",
    '{"grade": "B", "grade": null}': "B",
    # Tags
    "<grade>A</grade> <grade>B</grade> <grade></grade>": "B",
    "<grade>A</grade> <grade><grade>B</grade></grade>": "B",
    '```xml\n<GRADE kind="x">*B*</grade>\n```': "*B*",
    "<grade>B": None,
    # Labels
    "【Grade】\n（1）有三个要点：甲。\n\n（2）乙。\n\n其他": "（1）有三个要点：甲。\n\n（2）乙。",
    "Grade: A\nGrade: B": "B",
    "> Grade: A\n> Grade: B": "B",
    "- Grade: A\n- Grade: B": "B",
    "Grade: B\n- Grade: A\n- Grade: C\n- Grade: D": "B",
    "- Grade: A\n- Grade: C\n- Grade: B": None,
    "- Grade: B\n- Grade: B\n- Grade: B\n\n## Grade\n\nA": "B",
    "| Grade | B |\n\nFine. Grade: A": "B",
    "**Grade:**B": "B",
    "_**Grade:**_ B": "B",
    "Grade:\nAt 10:30 it was B": "At 10:30 it was B",
    "Grade:\nB1 x: y": None,
    "See 【Grade】B": "B",
    "See [grade]: B": "B",
    "Intro\n| North | Grade: B | 5 |\nEnd": "B",
    "Intro\n| North | Grade: B\n| South |": "B",
    "    Grade: A": None,
    "See (the grade: A)": None,
    "Grade: B | at 10:30": "B | at 10:30",
    "Grade: | Owner: Ports": None,
    "**Grade:**\nOwner: Ports": None,
    "Grade:\n\n# Next": None,
    "- Grade:\n  - B\n  - C\n- Owner: Ports": "- B\n- C",
    "Grade:\nB,\nso far\n\nOther": "B,\nso far",
    "| Grade | B \\| C |": "B | C",
    "| Grade | Value |\n|---|---|\n| A | 1 |\n| B | 2 |": None,
    "Grade: B\nOwner: Ports | Cost: 5": "B",
    "**_Grade: B_**": "B",
    "**Grade**: **B** or **C**": "B or C",
    "Grade: _B_, `C`, *`D`*": "B, C, D",
    "Grade: _C_": "C",
    "Grade: `C`": "C",
    "Grade:\n\nB\nOwner of port: x": "B",
    "Grade:\n  B\n\n  Other": "B",
    "Grade:\nAt 9:30 it was B": "At 9:30 it was B",
    "- Grade: A\n- Grade: B\n- Grade: A\n\n## Grade\n\nB": "B",
    "1. Grade: A\n2. Grade: C\n3. Grade: D\n\n**Grade** – B": "B",
    "Fine. Grade: B\n*Grade* is a word": "B",
    "[Grade]: B\nSee the [grade] below": "B",
    "[GRADE] B": "B",
    "Intro\nMore\n- [Grade] B": "B",
    "[Grade] B\nOwner [x]: 1": "B",
    "Fine. Grade: B\nOwner: Ports, Cost: 5": "B",
    "Fine. Grade: A\nBetter. Grade: B": "B",
    "| Cost | 1 | 2 |\n| Grade | B | 2 |\n| Size | 1 | 2 |": "B",
    "| Cost | Grade | Size | Age |\n|---|---|---|---|\n| 1 | B \\| C |": "B | C",
    "| Cost | Grade | Size |\n|---|---|---|\n| 1 | | 2 |": None,
    "| Cost | Size | Grade |\n|---|---|---|\n| 1\n\nA | B | C": None,
    "Fine [GRADE] B": "B",
    **dict.fromkeys(
        (f"{'Fine. ' * 99}{it}: B" for it in ("GRADE", "Gráde", "Gra\u0301de", "Ｇrade")), "B"
    ),
    "See the [grade] below": None,
    "[Grade](https://example.com)": None,
    "Fine. [Grade: B] So far.": "B",
    "【Grade】B【Owner】Ports": "B",
    "【Grade】\nB": "B",
    "Fine [r1]. [2] Grade: B": "B",
    "Fine **Grade:** B": "B",
    "Owner: Ports, Grade: B, Cost: 5": "B",
    "Owner: Ports; Grade: B": "B",
    "As for the wall, grade: A": None,
    "Fine. Grade: A. Better. Grade: B": "B",
    "| North | **Grade**: B | 5 |": "B",
    "[1] https://example.com - Ports | Grade: A": None,
    "Grade - B": "B",
    "- Grade = B": "B",
    "Grade-school maths": None,
    "```yaml\ngrade: |\n  B\n```": "B",
    "```python\ngrade: int\n```": None,
    # Headings
    "## Grade\n\nA\n\n## Grade\n\nB": "B",
    "## Grade\n\nB\n\n### Grade\n": "B\n\n### Grade",
    "### Grade\n\nA\n\n## Grade\n\nB\n\n# End": "B",
    "## Grade ##\n\nB\n\n---": "B",
    "## Grade\n\nA\n\n## Grade\n\nB\n\n## Grade\n": "B",
    "## Grade: B: fine\n": "B: fine",
    "## Grade: C ## \n": "C",
    "## Grade: C##": "C",
    "## Grade: C#": "C#",
    "## Grade: C\n\n## Why\n\nFine. Grade: A": "C",
    "## Grades: A\n\nB": "B",
    "## Grade\n\nSources\n[1] https://example.com": None,
    "Title\n=====\n\nGrade\n=====\n\nB\n\nPart\n---\n\nC\n\nEnd\n===": "B\n\nPart\n---\n\nC",
    "==NOTE==\nFine.\n\n==GRADE==\nB\n\n==COST==\n5": "B",
    "=== Grade ===\r\nB\r\n=== Cost ===\r\n5": "B",
    "== Grade ==\nB\n=== Part ===\nC\n== End ==": "B\n=== Part ===\nC",
    "Grade:\n==COST==\n5": None,
    "==Grade== is marked, and ==this==\nB": None,
    "## Grade\n\nB\n\nSources": "B\n\nSources",
    "## Grade\n\nB\n\n## Grades by part\n\nA": "B",
    "## Grades by part\n\nA. Grade: B": "B",
    "## Grade\n\nIt is hard to say much of it. Grade: A is what they would like it to be": (
        "It is hard to say much of it. Grade: A is what they would like it to be"
    ),
    "**1. Grade**\n\n**B**\n\nSo far.\n\n**2. Cost**\n\n5": "**B**\n\nSo far.",
    "**Grade**\n\n## Cost\n\n5": None,
    "Grade\n- B\n\n- C\n\nOther.": "- B\n\n- C",
    "Grade\n\nB": "B",
    "- Grade\n- Cost": None,
    "```\n**Grade**\n\nB\n```": None,
    # What is no prose
    "~~~python\n```\nGrade: A\n~~~": None,
    "```python\n```text\nGrade: A\n```": None,
    "```python\nx = 1\n```\n```python\n~~~\n```\n```python\nGrade: A\n```": None,
    "<think>x</think>\n```markdown\n## Grade\n\nB\n```": "B",
    '<think>x</think>{"grade": "A"}\nGrade: B': "B",
    "```markdown\n## Grade\n\nB": "B",
    "```markdown\n```python\nx\n```\n## Grade\n\nB\n```": "B",
    "Grade: A</think>Grade: B": "B",
    "<think>Grade: A": None,
    "Grade: B\n<think>Grade: A</think>": "B",
    "Grade: B\n<think>\nGrade: A": "B",
    "Grade: B\n~~~python\nGrade: A\n~~~": "B",
    "```python\n<think>\n```\nGrade: B\n```python\nGrade: A\n```": "B",
    "```python\nx\n```\n```markdown\n## Grade\n\nA\n```": None,
    "```markdown\nIntro\n```\n## Grade\n\nB\n```python\nx\n```": "B\n```python\nx\n```",
    "<think>x</think>\n```markdown\nGrade: B\n```": "B",
    "~~~python\nGrade: A\n~~~\nUse ```x``` then.\nGrade: B": "B",
}


def test_places():
    assert {report: cell_of(report, "Grade") for report in GRADES} == GRADES


def test_many_other_labels_change_no_place():
    """With so many, the whole text is searched, and not line by line."""
    others = "Other: x\n\n" * 101
    alone = {report: value for report, value in GRADES.items() if report[0] not in "{`<"}
    assert {report: cell_of(others + report, "Grade") for report in alone} == alone
    assert "h" in Report(f"{others}Fine! h: 1").names()


def test_the_new_places_rank_in_their_order():
    places = [
        "<grade>1</grade>",
        'So {"grade": "2"}.',
        "[Grade]: 3",
        "Fine. Grade: 4",
        "| Grade | 5 | x |",
        "```yaml\ngrade: 6\n```",
        "Grade – 7",
        "**Grade**\n\n8",
        "## Grades\n\n9",
    ]
    found = [cell_of("\n\n".join(reversed(places[start:])), "Grade") for start in range(9)]
    assert found == list("123456789")


def test_the_first_name_that_is_found_wins_unless_its_place_is_doubtful():
    assert cell_of("<grade>A</grade>\nMark: B", "Grade|Mark") == "A"
    assert cell_of("## Grades\n\nB\n\n## Mark\n\nA", "Grade|Mark") == "A"


def test_the_summary_of_a_fold_and_html_are_no_tags():
    assert cell_of("<details><summary>More</summary>x</details> <b>x</b>", "summary|b") is None
    assert cell_of("<details>x</details><summary>Fine</summary>", "summary") == "Fine"


SCORES = {
    "## Score\n\n1\n\n## Why\n\nFine. Score: 7": 7,
    "**Score**\n\n1\n\n## Score\n\n7": 7,
    "- Score: 1\n- Score: 2\n- Score: 3\n\n## Score\n\n7": 7,
    "Score: unknown\n\nThe score is 1.": None,
    "Score: by 3 rules, the score is 7": 7,
    "## Score breakdown\n\nOf 3 parts.\n\n## End\n\nThe score is 7.": 7,
    "## Scores\n\n7": 7,
    "The score is 1. No, the final score is 7. The score is fair.": 7,
    "The score for this essay would be:\n\n**7**": 7,
    "Overall score: 7": 7,
    "THE SCORE IS 7": 7,
    "The score is 1.\nThe score is 7.\nThe score is fair.": 7,
    f"The score is 7.\n{'The score is fair. ' * 19}": 7,
    "Score:the score is 7": 7,
    "I would give it a score of 7/10.": 7,
    "The score, all told, comes to [[7]].": 7,
    "所以score为7": 7,
    "It needs a score of 1.": None,
    "Last year's score is 1.": None,
    "The score is based on 3 rules.": None,
    "A score 7 times better.": None,
    "Score: 1\n\n<score>7</score>": 7,
    "The score isn't 1. The scores is 1. The underscore is 1.": None,
}


def test_a_typed_column_tries_headings_late_and_a_sentence_last():
    assert {report: cell_of(report, "number(Score)") for report in SCORES} == SCORES


def test_a_name_with_brackets_or_a_colon():
    assert cell_of("Cost (a) (b): 5\nCost [a] [b]: 6", "Cost (a) (b)") == "5"
    assert cell_of("Cost [a] [b]: 6", "Cost [a] [b]") == "6"
    assert cell_of("Cost: 5", "Cost:") == "5"
    assert not list(Report("Cost (a) (b: 5\nSize [a] [b: 6\n    code: 7").names())


def test_a_box_holds_the_answer_and_nothing_else():
    box = "\\[\n\\boxed{7}\n\\]"
    for start in ("## Answer\n", "The answer is:\n", "So \\boxed{1} or rather\n"):
        assert cell_of(start + box, "number(Answer)") == 7
    assert cell_of(box, "number(Score)") is cell_of(box, "Answer") is None


@pytest.mark.parametrize(
    ("report", "repeated"),
    [
        ("Grade: A\nGrade: B", True),
        ("Grade: b.\nGrade: B [r1]", False),
        ("Grade: A\n<grade>B</grade>", True),
        ('```json\n{"grade": "A"}\n```\n<grade>B</grade>', True),
        ("Grade: A\n> Grade: B", False),
        ("Grade: A\n\n## Grade\n\nB", False),
        ("- Grade: A\n- Grade: C\n- Grade: B", True),
    ],
)
def test_differing_values_are_repeated(report, repeated):
    assert bool(table_of([report], columns="Grade").repeated) is repeated


def test_a_sentence_is_never_repeated():
    assert not table_of(["The score is 1. The score is 7."], columns="number(Score)").repeated


def test_a_dotted_name_reaches_two_objects_deep():
    assert cell_of('{"a.b": 1}', "a.b") == "1"
    assert cell_of('{"a": {"b": {"c": "x"}}}', "a.b.c") == "x"


def test_json_that_is_nested_past_reason_stays_text():
    nested = "[" * 5_000 + "]" * 5_000
    assert Report(f'{{"a": {nested}}}').likeliest([Name("a")]).value == nested


def test_a_field_says_where_it_stands():
    for report in (*(it for it, value in GRADES.items() if value == "B"), "**Grade: B**\r\n"):
        found = Report(report).likeliest([Name("Grade")])
        assert f"\n{report}"[found.start : found.end] == "B", report


def test_every_place_offers_its_names():
    report = (
        '```json\n{"a": {"b": 1}}\n```\n**c:** 1\n\n'
        '# Title\n\n## 2. d: x\n\nSo {"e": 1} <f>1</f>\n\n'
        "【g】1\n\nFine! h: 1\n\n| i | 1 | 2 |\n\n**j** – 1\n\n**k**\n\nNo - name [here]."
    )
    offered = {name for name in Report(report).names() if not {'"', "!"} & set(name)}
    assert offered == {"a.b", *"cdefghijk"}
    assert list(Report(report).headings()) == ["d", "k"]
    deep = '{"a": {"b": {"c": {"d": 1}}}, "e": "{\'f\': 1}"}'
    assert {name for name in Report(deep).names() if '"' not in name} == {"a.b.c.d", "e"}


@pytest.mark.parametrize(
    "unit",
    [
        *(
            "<a>",
            "</a>",
            '{"',
            '{"a":',
            '{"a":"',
            "{'a':[",
            "[[",
            "[a]",
            "【a】",
            "|",
            "|a|\n",
            "a: ",
        ),
        *(". a:", "a - ", "**a**\n", "a\n", "a is ", "\\boxed{", "```\n", "[citation:", "1,", "a@"),
        "a\n- b\n",
    ],
)
def test_no_report_costs_more_than_linear_time(unit):
    """Quadratic time on this much text would take hours."""
    for start in ("", "a: "):
        report = Report(start + unit * (200_000 // len(unit)))
        assert all(mention.text for mention in mentions_in(report, [Name("a")]))
        assert all(report.names())
        assert all(report.headings())


def test_a_row_may_be_nothing_but_a_backslash():
    assert list(Report("|\\\r\n\n## Risk\nhigh").headings()) == ["Risk"]
