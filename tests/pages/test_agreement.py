"""A run beside the user's own table of labels: on its page, in its brief and in a terminal."""

import json
import re
from urllib.parse import urlencode

import pytest
import requests
from django.contrib.auth.models import User

from batch_reader.loader.database import OWNER
from batch_reader.loader.load import load
from batch_reader.models import OwnerLink
from batch_reader.service import BatchReader, Operator
from tests.pages.test_brief import sheets_of, words_of
from tests.pages.test_what_a_batch_has import reply
from tests.support.hosts import alias_of, as_the_host
from tests.support.programs import cli
from tests.support.sites import HTML, serve, signed_in
from tests.support.tabs import Tab, name_of, words_in

REPLIES = ["Answer: A", "Answer: **a**", "Answer: B", "Answer: B", "Answer: C", "I cannot say."]
LABELS = "AABACBC"  # The last question has no reply.
KEY = "task_{index}"


@pytest.fixture
def folder(tmp_path):
    lines = (json.dumps(reply(f"task_{n}", text)) for n, text in enumerate(REPLIES))
    (tmp_path / "run").mkdir()
    (tmp_path / "run/output.jsonl").write_text("\n".join(lines) + "\n")
    rows = (f"Question {n}?,{label},{label.lower()}" for n, label in enumerate(LABELS))
    (tmp_path / "labels.csv").write_text("\n".join(["question,answer,second", *rows]) + "\n")
    return tmp_path


@pytest.fixture
def compared(folder, our_database):
    user = User.objects.create_user("reader")
    OwnerLink.objects.create(user=user, host_user_id=OWNER)
    loaded = load([folder / "run", folder / "labels.csv"], key=KEY)
    run, labels = (batch.id for batch in loaded.batches)
    with alias_of(loaded.entry) as alias, as_the_host(alias):
        tab = Tab(signed_in(user), is_an_admin=False)
        yield tab.open_batch(run).submit("Compare", baseline_batch_id=labels)


def test_the_page_shows_the_agreement_and_each_count_leads_to_its_items(compared):
    panel, page = compared.part("comparison"), compared.url
    text = words_in(panel)
    assert "Accuracy57.1%" in text
    assert not any(word in text for word in ("Then", "Newly", "created"))
    links = [link for link in panel.iter("a") if "where=" in link.get("href")]
    assert [name_of(link) for link in links] == [
        "Keys in both: 6",
        "Only in the other: 1",
        "Agree: 4",
        "Differ: 1",
        "No value here: 1",
        "No such key here: 1",
        "A as A: 2",
        "A as B: 1",
        "B as B: 1",
        "B with no value: 1",
        "C as C: 1",
        "C with no such key: 1",
    ]
    for link in links:
        assert compared.open(page).open(link.get("href")).total == int(name_of(link).split()[-1])


def test_the_command_serves_a_run_with_its_labels(folder):
    with serve("run", "labels.csv", "--key", KEY, cwd=folder) as (url, output):
        token = {"Authorization": re.search(r"Bearer [^']+", output())[0]}
        listed = requests.get(f"{url}/api/batches/", headers=token).json()["results"]
        ids = {batch["title"]: batch["id"] for batch in listed}
        address = (
            f"{url}/api/batches/{ids['output.jsonl']}/items/?baseline_batch_id={ids['labels.csv']}"
        )
        page = requests.get(address, headers=token | HTML).text
    assert ('aria-label="A as B: 1"' in page, "Newly failed" in page) == (True, False)


def test_a_form_chooses_other_columns_and_links_and_briefs_keep_them(compared):
    pattern = 'extract(report, "Answer: ([A-C])")'
    compared.submit("Score", fields=pattern, against="second")
    assert "Accuracy42.9%" in compared.text
    assert "Accuracy42.9%" in compared.click("Differ").text
    assert "Accuracy 42.9%" in words_of(compared.download("Download the comparison as a page"))
    assert "has secnod. Try one of: second" in compared.submit("Score", against="secnod").text


def test_the_api_gives_the_agreement_and_sends_a_browser_to_its_page(compared):
    url = compared.url.partition("/items/")[0] + "/summary/?" + urlencode(compared.query, True)
    agreement = compared.client.get(url).json()["agreement"]
    assert agreement["confusion"]["A"] == {"A": 2, "B": 1}
    assert "Accuracy57.1%" in compared.open(url).text


def test_the_command_prints_the_agreement_and_writes_it_to_a_workbook(folder):
    words = ("summary", "run", "--field", "Answer", "--baseline", "labels.csv", "--key", KEY)
    printed = " ".join(cli(*words, "--against", "answer", cwd=folder).stdout.split())
    assert "accuracy 57.1%; agree: 4, differ: 1, no value here: 1, no such key here: 1" in printed
    assert "A 3 100% 66.7% 80.0%" in printed

    assert cli(*words, "--output", "brief.xlsx", cwd=folder).returncode == 0
    sheets = sheets_of((folder / "brief.xlsx").read_bytes())
    assert dict(sheets["Agreement"])["accuracy"] == pytest.approx(4 / 7)
    assert ("A", "B", 1) in sheets["Confusion"]
    assert "baseline.Answer" in sheets["Items"][0]


def test_a_file_without_times_shows_none(compared, folder):
    assert " ago" not in compared.open("/api/batches/").text
    listed = compared.client.get("/api/batches/").json()["results"]
    assert [batch["created_at"] for batch in listed] == [None, None]
    assert [batch.created_at for batch in BatchReader().batches(Operator()).batches] == [None, None]
    assert ":" not in cli("batches", "run", cwd=folder).stdout


def test_a_tables_columns_may_be_named_text_and_status(folder):
    rows = (f"task_{n},Question {n}?,{label}" for n, label in enumerate(LABELS))
    (folder / "own.csv").write_text("\n".join(["id,text,status", *rows]) + "\n")

    def printed(command, *words):
        done = cli(command, "run", "--baseline", "own.csv", *words, cwd=folder)
        return done.stdout + done.stderr

    assert "Question 3?" in printed("table", "--column", "baseline.text")
    assert "accuracy 57.1%" in printed("summary", "--against", "status")
    assert "write baseline.report.status" in printed(
        "table", "--where", "Answer != baseline.status"
    )
