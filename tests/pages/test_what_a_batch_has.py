"""Pages, briefs and commands speak only of what the batch in hand has."""

import io
import json
import re

import openpyxl
import pytest
from django.contrib.auth.models import User

from batch_reader.loader.database import OWNER
from batch_reader.loader.load import load
from batch_reader.models import OwnerLink
from tests.pages.reviews import add_reviews
from tests.pages.test_brief import words_of
from tests.support.hosts import alias_of, as_the_host, call, reports
from tests.support.programs import cli
from tests.support.sites import signed_in
from tests.support.tabs import Tab, words_in

OF_CRITERIA = "(?i)acceptance|unverified|criteri"
OF_DEERFLOW = f"{OF_CRITERIA}|attempt|retried|thread|leased|deerflow|default|why items failed"


def reply(key, text):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 700, "completion_tokens": 5, "total_tokens": 705}
    answer = {"model": "small-1", "choices": [choice], "usage": usage}
    return {"custom_id": key, "response": {"status_code": 200, "body": answer}, "error": None}


@pytest.fixture
def providers_file(tmp_path):
    lines = [reply(f"task-{n}", f"The tide is out.\nScore: {n}") for n in range(4)]
    path = tmp_path / "output.jsonl"
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return path


def test_a_providers_pages_name_its_model_and_nothing_of_deerflow(providers_file, our_database):
    user = User.objects.create_user("reader")
    OwnerLink.objects.create(user=user, host_user_id=OWNER)
    tab = Tab(signed_in(user), is_an_admin=False)
    with alias_of(load([providers_file]).entry) as alias, as_the_host(alias):
        texts = [tab.open("/api/batches/").text, tab.click("output.jsonl").text]
        texts.append(words_of(tab.download("Download a brief")))
        book = openpyxl.load_workbook(io.BytesIO(tab.download("Download a brief as a workbook")))
        texts += [tab.click("All items").text, tab.click("task-1").text]
    assert [re.findall(OF_DEERFLOW, text) for text in texts] == [[]] * 5
    assert "Model small-1 Tokens 2,800 in, 20 out" in texts[2]
    assert book.sheetnames == ["Findings", "Items", "Notes"]
    assert next(book["Items"].values) == (
        "position",
        "item_key",
        "status",
        "Score",
        "Score, as written",
    )
    assert {("models", "small-1"), ("tokens", "2,800 in, 20 out")} <= set(book["Notes"].values)


def test_the_commands_do_the_same_and_the_table_shows_the_replies(providers_file):
    listed, summary, table, item = (
        cli(command, providers_file, *more).stdout
        for command, *more in (
            ["batches"],
            ["summary"],
            ["table", "--sort=-Score"],
            ["show", "task-1"],
        )
    )
    assert re.findall(OF_DEERFLOW, listed + summary + table + item) == []
    assert re.search("Model: +small-1\nTokens: +2,800 in, 20 out\n", summary)
    assert re.search(r"3 +task-3 +succeeded +3 +The tide is out. Score: 3\n", table)
    as_json = json.loads(cli("table", providers_file, "--json").stdout)
    assert as_json["columns"] == ["position", "item_key", "status"]


def test_a_deerflow_batch_without_criteria_does_not_speak_of_them(host, either_tab):
    add_reviews(host)
    tab = either_tab.open_batch("b")
    texts = [
        tab.text,
        words_of(tab.download("Download a brief")),
        tab.click("All items").text,
    ]
    texts.append(words_in(tab.click("key-1").all("br-facts")[0]))
    assert ([re.findall(OF_CRITERIA, text) for text in texts], tab.part("criteria")) == (
        [[]] * 4,
        None,
    )
    host.update_item("b", 21, acceptance_criteria=["Has a title"])
    assert "acceptance" in tab.open_items("b").headings
    assert "UNVERIFIED" in tab.open_batch("b").text


def test_a_reply_that_reached_its_limit_says_so_everywhere(host, tab):
    at_the_limit = {"result_truncated": True, "stop_reason": "length"}
    host.add_batch(
        *(at_the_limit | {"result": text} for text in ("Half a sen", "", None)),
        {"result": "Stored in part", "result_truncated": True},
        id="b",
    )
    said = "3 replies reached the model's limit on output tokens. No text came before it in 2 items"
    assert said in tab.open_batch("b").text
    assert said in words_of(tab.download("Download a brief")).replace("&#x27;", "'")
    assert said in cli("summary", "b", DATABASE_URL=host.url).stdout
    assert "Truncated when stored1" in tab.text
    assert tab.click("List them").total == 3
    assert tab.text.count("Thinking may have used it up") == 2
    for position, words in enumerate(
        ("end was never written", "before any text", "before any text")
    ):
        page = tab.open(f"/api/batches/b/items/{position}/").text
        printed = cli("show", "b", f"#{position}", DATABASE_URL=host.url).stdout
        assert (words in page, words in printed, "truncated" in page + printed) == (
            True,
            True,
            False,
        )
    assert "truncated before it was stored" in tab.open("/api/batches/b/items/3/").text


def test_a_report_of_white_space_is_said_to_be_empty(host, tab):
    host.add_batch(*reports(" \n\t\u3000", "Fine"), id="b")
    assert call("summarize_batch", batch_id="b")["empty_reports"] == 1
    assert "The report is empty." in tab.open_items("b").text
    assert words_in(tab.click("key-0").part("report")) == "Report The report has only white space."
