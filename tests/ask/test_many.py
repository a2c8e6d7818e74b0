"""Several answers for one report, and the themes of a batch."""

import asyncio
import json

import pytest
from openpyxl import load_workbook

from batch_reader.service import BatchReader
from tests.ask.steps import ask, tool
from tests.support.factories import SCOPE
from tests.support.hosts import reports
from tests.support.model_server import saying

FIRE, FLOOD = "The depot burned down.", "The yard is under water."
RISKS = {"question": "Which risks?", "choices": [], "many": True}


def reader_of_risks(prompt):
    if "<answers>" in prompt:
        return "Here:\n1. **Theme:** Fire, or smoke\nTheme: Flood (12)\nTheme: flood\nTheme: Other"
    names = ("Fire, or smoke", "Flood") if "one of these" in prompt else ("a blaze", "high water")
    pairs = zip(names, (FIRE, FLOOD), strict=True)
    return "\n".join(f"Answer: {name}\nQuote: {quote}" for name, quote in pairs if quote in prompt)


@pytest.fixture
def risks(sqlite_host, server):
    server.reply_to = reader_of_risks

    def batch_of(count):
        texts = (f"N: {n}\n\n{FIRE} {FLOOD * (n % 2)}" for n in range(count))
        return sqlite_host.add_batch(*reports(*texts))

    return batch_of


def test_each_choice_that_applies_has_its_quote(sqlite_host, model):
    both = "1. Answer: FLOOD\nQuote: yard is under water\n\nAnswer: fire\nAnswer: war\nQuote: x"
    texts = [saying(reply, f"{FIRE} {FLOOD}") for reply in (both, "Answer: none", "Answer: war")]
    batch_id, asked = sqlite_host.add_batch(*reports(*texts)), RISKS | {"choices": "fire, flood"}
    table = ask(model, batch_id, **asked, cell_chars=len(FLOOD))
    assert [row[1:] for row in table["rows"]] == [[["flood", "fire"], [FLOOD, ""]]] + [
        [None] * 2
    ] * 2
    assert (table["missing"], table["unquoted"], table["unanswered"]) == ({"answer": 1}, 1, 1)
    for condition, total in (("answer = fire", 1), ("answer != fire", 0), ('answer = ""', 1)):
        assert ask(model, batch_id, **asked, where=condition)["total"] == total


async def test_themes_cost_41_requests_more_and_only_once(risks, server, model, tmp_path):
    asked, asker = {"batch_id": risks(42), **RISKS}, tool(model, output_dir=tmp_path)

    async def table(**arguments):
        return json.loads(await asker.ainvoke(asked | arguments))

    counts, words = await asyncio.gather(table(group_by="answer"), table(group_by="answer, quote"))
    assert counts["themes"] == ["Fire, or smoke", "Flood"]
    assert counts["rows"] == [["Fire, or smoke", 42], ["Flood", 21]]
    assert words["rows"] == [["Fire, or smoke", FIRE, 42], ["Flood", FLOOD, 21]]
    assert (await table(offset=41))["rows"] == [["key-41", counts["themes"], [FIRE, FLOOD]]]
    assert (await table(where=["N < 4", "answer = flood"]))["total"] == 2
    assert (await table(choices=counts["themes"], save_as="a.xlsx"))["saved_rows"] == 42
    assert FLOOD in load_workbook(tmp_path / "a.xlsx").active["C3"].value
    assert server.count == 42 + 41
    (naming,) = (text for text in map(json.dumps, server.requests) if "<answers>" in text)
    assert ("high water" in naming, FIRE in naming) == (True, False)


def test_the_limits_count_the_requests_for_the_themes(risks, server, model, limits):
    batch_id = risks(4)
    limits(ASK_MAX_REPORTS=8)
    detail = ask(model, batch_id, **RISKS)["detail"]
    assert ("5 requests for their themes" in detail, "sample=3" in detail) == (True, True)
    assert BatchReader(model=model).ask(SCOPE, batch_id, **RISKS, sample=3).asked == 7


def test_without_themes_nobody_else_is_asked(risks, server, model):
    batch_id = risks(2)
    server.reply_to = lambda prompt: "Answer: fire"
    assert "without a theme" in ask(model, batch_id, **RISKS)["detail"]
    server.reply_to = reader_of_risks
    assert (server.count, ask(model, batch_id, **RISKS)["asked"]) == (3, 3)
    server.reply_to = lambda prompt: "Answer: not stated"
    assert "None of the 2" in ask(model, batch_id, **RISKS | {"question": "Which gains?"})["detail"]
