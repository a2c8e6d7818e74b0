"""A word is dropped only on evidence that it changes nothing."""

import pytest

from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.answers.reading_replies import Unusable, read_reply
from batch_reader.service.answers.themes import read_themes
from tests.support.queries import cell_of, cells_of, table_of

CHOICES = {
    "High - sued": "High",
    "High, since it is sued": "High",
    "High (two suits) and rising": "High",
    "Parked: no budget": "Parked",
    "Parked, for now": "Parked, for now",
    "Parked (since June; maybe) until May": "Parked (since June; maybe) until May",
    "Evidence: NONE": "Evidence: NONE",
    "**Skip** for now": "Skip",
    "**Skip** unless it is cheap": "Skip unless it is cheap",
    "**Strong** Yes": "Strong Yes",
    "AVOID for now": "AVOID",
    "PASS if it is signed": "PASS if it is signed",
    "NOT for us": "NOT for us",
    "LOW to medium": "LOW to medium",
    "HTTP error": "HTTP error",
    "MS in Physics": "MS in Physics",
    "Accept, with changes": "Accept, with changes",
    "Medium - High": "Medium - High",
    "Hold / 持有": "Hold",
    "✅ Pass": "Pass",
    "High 🔴": "High",
    "❌ Tests": "❌ Tests",
    "Hold (May) → Buy": "Hold (May) → Buy",
    "+ faster": "+ faster",
    "High risk": "High",
    "Systemic risk": "Systemic risk",
    "[x] Done": "Done",
    "☐ Approved ☑ Rejected": "Rejected",
    "[x] Speed [x] Cost": "[x] Speed [x] Cost",
    "[ ] Approved": "[ ] Approved",
    "**PASS** con observaciones": "PASS con observaciones",
    "APPROVED mit Auflagen": "APPROVED mit Auflagen",
    "**GO** sous conditions": "GO sous conditions",
    "PASS 조건부": "PASS 조건부",
    "[Ann] is [Bo]'s aunt": "[Ann] is [Bo]'s aunt",
    "task type: procedure": "task type: procedure",
    "**Short term — neutral** (as before)": "Short term — neutral",
    '"PASS" # or FAIL': "PASS",
    "B) Paris": "B",
    "a<b and c>d": "a<b and c>d",
    "(A), (B) and (D).": "(A), (B) and (D)",
    "(Not) correct": "(Not) correct",
    "PASS | FAIL": "PASS | FAIL",
    "LOW - MEDIUM": "LOW - MEDIUM",
    "FAIL (first) → PASS": "FAIL (first) → PASS",
    "~~Fail~~ Pass": "Pass",
    "CONCERNS → docs/qa/gate.yml": "CONCERNS",
    '<span class="red">High</span>': "High",
    "Defer<br>No permit": "Defer",
    "Defer<|im_end|>": "Defer",
    ":white_check_mark: Pass": "Pass",
    "\\(\\text{Yes}\\)": "Yes",
    "mittel, weil es klagt": "mittel",
    "\n1. Gout\n2. Flu": None,
    "The first reply gives a more accurate answer than the second one does": None,
}
NUMBERS = {
    "3조 2,000억원": 3_200_000_000_000,
    "1万5000円": 15_000,
    "5만 3,000원": 53_000,
    "1 million 200 thousand": None,
    "△120億円": -12_000_000_000,
    "▲3%": 3,
    "1.49:1": 1.49,
    "17/17 = 100%": 100,
    "91% + a bonus of two = 93%": 93,
    "0 major, 3 minor": None,
    "3n^2 - 1": None,
    "$5M loss": -5e6,
    "$5M (loss)": -5e6,
    "$5M (up 4%)": 5e6,
    "-$5M loss": -5e6,
    "($2.5) billion": -2.5e9,
    "down 3%": -3,
    "同比下降3%": -3,
    "Negative (85%)": None,
    "High (80%)": 80,
    "about $5M a year": 5e6,
    "$5M thereabouts": None,
    "$5M if it sells": None,
    "5 mil": None,
    "350 staff": 350,
    "350 staff in 12 countries": 350,
    "3 losses": 3,
    "1 hour 30 minutes": 1.5,
    "1h 30m": 1.5,
    "1年6个月": 1.5,
    "8/10 solid work": 8,
    "Solid work, 8/10": 8,
    "7/10 (design), 5/10 (code)": None,
    "3.5/5 - 5/9 signers": 3.5,
    "4.5 ⭐⭐⭐⭐ good": 4.5,
    "★★★★¼": 4.25,
    "2.3 / 5 ≈ ★★☆☆☆": 2.3,
    "$64 (best), $31 (worst)": None,
    "$150 per share": 150,
    "$200K + equity": 200_000,
    "$200K + $30K": None,
    "4000余元": 4_000,
    "2 億 3000 万円": 230_000_000,
    "96% ✅ Ready to ship": 96,
    "65  # Done, but not tested": 65,
    "25\\%": 25,
    "10点満点中8点": 8,
    "1m 30s": 1.5,
    "1時間30分": 1.5,
    "16.4 last close (on 6/16)": 16.4,
    "00:12:34": None,
    "1, 2, 3": None,
    "2√3": None,
    "3\\pi": None,
    "3:1": None,
    "pass — quality=0.8": None,
    "x = 5 or x = -2": None,
    "It is hidden behind the flag called TIMING=1": None,
    "\n- 2023: $3M\n- 2024: $4M": None,
}


def test_choices():
    assert {text: cell_of(f"Risk: {text}", "choice(Risk)") for text in CHOICES} == CHOICES


def test_numbers():
    assert {text: cell_of(f"X: {text}", "number(X)") for text in NUMBERS} == NUMBERS


def groups_of(values, name="X", **asked):
    return table_of([f"{name}: {value}" for value in values], group_by=name, **asked)


def test_another_report_is_evidence_for_a_shorter_form():
    assert groups_of(["GO ahead", "GO", "NO GO"]).rows == [["GO", 2], ["NO GO", 1]]
    assert groups_of(["Grade B", "B", "Grade C"], "Grade").rows == [["B", 2], ["Grade C", 1]]


def test_a_heading_is_dropped_unless_it_spells_the_verdict():
    assert cell_of("# Acme\nCall: TRIM ACME", "choice(Call)") == "TRIM"
    assert cell_of("# Desk Reject\nCall: Desk Reject", "choice(Call)") == "Desk Reject"


def test_a_surname_in_the_heading_is_no_subject():
    assert cell_of("# On Moreau\n\nAuthor: Jules Moreau", "choice(Author)") == "Jules Moreau"


def test_a_second_verdict_in_the_heading_is_no_subject():
    report = "# Acme watch\n\nStance: HOLD / WATCH"
    assert cell_of(report, "choice(Stance)") == "HOLD / WATCH"


def test_what_most_values_say_is_harmless_but_a_condition_never_is():
    assert cells_of([f"X: ${n}M ARR" for n in (1, 2, 3)], "number(X)") == [1e6, 2e6, 3e6]
    assert cells_of([f"X: ${n}M if sold" for n in (1, 2, 3)], "number(X)") == [None] * 3


def test_a_doubtful_figure_is_not_replaced_by_another():
    assert cell_of("Cost: $5M undrawn\n\nThe cost is $9M.", "number(Cost)") is None


DECISIONS = ["Accept", "Reject and resubmit", "Reject", "Major revision", "Escalate"]


def test_a_value_that_starts_with_a_step_sorts_beside_it():
    rows = groups_of(DECISIONS, sort="X").rows
    assert [value for value, _ in rows] == [DECISIONS[index] for index in (2, 1, 3, 0, 4)]


def test_a_word_that_most_steps_add_keeps_their_order():
    answer = groups_of(["High confidence", "Low confidence"], where="X >= medium")
    assert answer.rows == [["High confidence", 1]]


@pytest.mark.parametrize(
    ("condition", "left_out"),
    [("X = reject", ["Reject and resubmit"]), ("X < accept", ["Reject and resubmit", "Escalate"])],
)
def test_a_condition_names_the_values_that_it_passes_over(condition, left_out):
    answer = groups_of(DECISIONS, where=condition)
    assert answer.values == {"X": left_out}
    assert "also has “Reject and resubmit”" in dict(answer.sentences())["values"]


def test_ranges_are_counted():
    answer = table_of(["X: $5-10M", "X: $7M"], columns="sum(X)")
    assert answer.read_as == {"X": "number in $, with the start of 1 range"}


def test_a_models_answers_and_themes_keep_their_words():
    question = PutQuestion.parse("Which?", ["accept", "reject"])
    assert read_reply("Answer: **Reject** for now", question, [""]).answers == ("reject",)
    with pytest.raises(Unusable, match="fits no choice"):
        read_reply("Answer: Reject and resubmit", question, [""])
    themes = read_themes("Theme: Veterans' affairs\nTheme: 'Owner’s duty'").answers
    assert themes == ("Veterans' affairs", "Owner’s duty")


@pytest.mark.parametrize("short", ["30m", "30 Minuten", "30分間"])
def test_minutes_among_hours_are_converted(short):
    reports = [f"Effort: {value}" for value in ("2 Stunden", "3時間", "4 horas", short)]
    assert cells_of(reports, "number(Effort)") == [2, 3, 4, 0.5]


def test_a_fraction_is_a_score_unless_it_is_an_answer():
    reports = [f"Answer: {value}\nGrade: {value}" for value in ("4/5", "\\frac{1}{4}")]
    assert cells_of(reports, "number(Answer)") == [0.8, 0.25]
    assert cells_of(reports, "number(Grade)") == [4, None]


def test_a_sentence_that_goes_on_gives_no_choice():
    reports = ["Risk: legal", "Risk: supply", "The risk is legal.", "The risk is that we fail."]
    assert table_of(reports, group_by="Risk").rows == [["legal", 2], ["supply", 1], [None, 1]]


def test_a_long_choice_in_json_is_a_group():
    long = "It lets the buyer end the contract at any time and for any reason"
    reports = [f'{{"label": "{label}"}}' for label in ("Renewal", "Renewal", long)]
    assert table_of(reports, group_by="label").rows == [["Renewal", 2], [long, 1]]
