"""What is taken from a model's reply."""

import pytest

from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.answers.reading_replies import Unusable, read_reply

CASES = "Two regulators have opened **cases** against the port."
DUES = "Dues rose by 4% in 2024 after the storm."
CHINESE = "两家监管机构已对该港口立案。"
REPORT = f"# Review\n\n{CASES} {DUES}\n\n收入稳定。{CHINESE}"


def read(reply, choices=("yes", "no"), report=REPORT):
    answers, quotes, _ = read_reply(reply, PutQuestion.parse("Sued?", choices), [report])
    return "".join(answers) or None, "".join(quotes) or None


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (f'Answer: Yes.\nQuote: "{DUES}"', ("yes", DUES)),
        ("**Answer:** yes, twice\n**Quote:** two regulators have opened cases", ("yes", CASES)),
        (
            "<think>Answer: no\nQuote: x</think>"
            "Answer: yes\nQuote: Cases were opened by two regulators.",
            ("yes", CASES),
        ),
        (f"Answer: yes Quote: {DUES} ... Two ports closed.", ("yes", DUES)),
        (f'{{"answer": "no", "quote": "{DUES}"}}', ("no", DUES)),
        (f"Quote: {DUES}\nAnswer: no", ("no", DUES)),
        ("答案：yes\n引用：监管机构已经对港口立案", ("yes", CHINESE)),
        ("Answer: no\nQuote: The report says\nAnswer: yes", ("no", None)),
        ("Answer: yes\nQuote: The harbour master was arrested for fraud.", ("yes", None)),
        ("Answer: yes\nQuote: port", ("yes", None)),
        ("So the answer is no.", ("no", None)),
        ("Yes.", ("yes", None)),
        (f"Answer: Not stated in the report\nQuote: {DUES}", (None, None)),
    ],
)
def test_the_quote_is_the_reports_own_passage(reply, expected):
    assert read(reply) == expected


@pytest.mark.parametrize(
    ("reply", "choices", "answer"),
    [
        ("Answer: yes\nQuote: x y\nWait, that is its rival.\nAnswer: no", ("yes", "no"), "no"),
        ("Answer: yes\nQuote: x y\n\n**Final answer:** no\nQuote: z", ("yes", "no"), "no"),
        ("```\nAnswer:\nYes\nQuote: x\n```", ("yes", "no"), "yes"),
        ("Answer: No, the report names no suit.", ("yes", "no"), "no"),
        ("Answer: No mention of it", ("yes", "no"), None),
        ("Answer: cannot be determined", ("yes", "no"), None),
        ("Answer: Unknown (it is silent)", ("yes", "no", "unknown"), "unknown"),
        ("<answer>no</answer>", ("yes", "no"), "no"),
        ('{"answer": null}', (), None),
        ("Answer: 报告中未提及", (), None),
        ("Answer: Unknown attackers", (), "Unknown attackers"),
        ("Answer: The report does not advise it", (), "The report does not advise it"),
        ("Answer: No data encryption", (), "No data encryption"),
        ("**Answer: Unable to pay its debts**", (), "Unable to pay its debts"),
        ("Answer: **$4M**\n\nI hope that helps.", (), "$4M"),
    ],
)
def test_the_answer_is_the_final_one_and_silence_is_none(reply, choices, answer):
    assert read(reply, choices)[0] == answer


@pytest.mark.parametrize(
    ("report", "evidence", "is_quoted"),
    [
        ("It is untrue that\nAcme was fined in May.", "Acme was fined in May.", True),
        ("We doubt that Acme Inc. Europe was fined.", "Europe was fined", True),
        ("Nobody in the U.S. Senate backs the port.", "Senate backs the port", True),
        ("Unaudited.", "unaudited", True),
        ("Acme was fined 40,000 euros.", "Acme was fined 40", False),
        ("Acme was fined $4 million in May.", "In May Acme was fined $4 billion.", False),
        ("Acme was never fined by the city.", "Acme was fined by the city.", False),
        ("Acme was fined by the city.", "Acme wasn't fined by the city.", False),
        ("监管机构没有对该港口立案。", "监管机构对该港口立案", False),
        (f"It is untrue that {'very ' * 200}old Acme was fined.", "old Acme was fined", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_quote_is_a_whole_sentence_that_says_the_same(report, evidence, is_quoted):
    quote = read(f"Answer: yes\nQuote: {evidence}", report=f"# Acme\n- {report} Dues rose.")[1]
    assert quote == (report if is_quoted else None)


def test_free_text_is_one_bounded_line():
    assert read("Answer: in\0 2024\n", choices=())[0] == "in\ufffd 2024"
    assert len(read(f"Answer: {'word ' * 999}\nQuote: x", choices=())[0]) == 500
    assert read("Answer: none", choices=("none", "some"))[0] == "none"


@pytest.mark.parametrize(
    ("reply", "options", "cause"),
    [
        (" ", {}, "empty"),
        ("Answer: maybe", {}, "no choice"),
        ("Answer: yes or no", {}, "no choice"),
        ("PWNED", {"choices": ()}, "without an answer line"),
        ("<think>Answer: yes", {}, "empty"),
        ("Answer: No lawsuit is named", {}, "no choice"),
        ("Answer: I'm sorry, but I can't help with that.", {"choices": ()}, "refusal"),
        ("Answer: yes " * 99_999, {}, "did not end"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_reply_has_its_cause(reply, options, cause):
    with pytest.raises(Unusable, match=cause):
        read(reply, **options)
