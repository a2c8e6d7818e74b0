"""What is taken from a model's reply."""

import pytest

from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.answers.reading_replies import Unusable, read_reply

CASES = "Two regulators have opened **cases** against the port."
DUES = "Dues rose by 4% in 2024 after the storm."
CHINESE = "两家监管机构已对该港口立案。"
REPORT = f"# Review\n\n{CASES} {DUES}\n\n收入稳定。{CHINESE}"


def read(reply, choices=("yes", "no"), was_cut_off=False):
    return read_reply(
        reply, PutQuestion.parse("Sued?", choices), [REPORT], was_cut_off=was_cut_off
    )[:2]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (f'Answer: Yes.\nQuote: "{DUES}"', ("yes", DUES)),
        (
            "**Answer:** yes, twice\n**Quote:** two regulators have opened cases",
            ("yes", CASES[:34]),
        ),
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
        ("Answer: yes yes yes", {"was_cut_off": True}, "did not end"),
        ("<think>Answer: yes", {}, "no choice"),
        ("Answer: yes " * 99_999, {}, "did not end"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_reply_has_its_cause(reply, options, cause):
    with pytest.raises(Unusable, match=cause):
        read(reply, **options)
