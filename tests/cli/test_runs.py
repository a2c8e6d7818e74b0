"""The commands on a whole run: several files, a table of labels, and what to send again."""

import json
import re

import pytest
import requests

from tests.cli.test_files import answer, refusal
from tests.loader.steps import chat, folder_of, lines, openai, request
from tests.support.programs import cli, forked_python
from tests.support.sites import serve

KEY = ("--key", "task_{index}")
# Spaced, escaped and ended as no encoder of ours would.
SENT = [
    json.dumps(request(f"task_{n}", "PRIVATE é"), separators=(" , ", ":")).encode() + b"\r\n"
    for n in (5, 4, 3, 2, 1, 0)
]


@pytest.fixture
def run(tmp_path):
    replies = [("Answer: a", "stop"), ("Answer: b", "stop"), ("Answ", "length"), ("", "stop")]
    files = {
        "input.jsonl": b"".join(SENT),
        "output.jsonl": lines(*(chat(*it, key=f"task_{n}") for n, it in enumerate(replies))),
        "errors.jsonl": lines(openai({}, 500, key="task_4")),
    }
    return folder_of(tmp_path, files, "run")


@pytest.fixture
def labels(tmp_path):
    (tmp_path / "labels.csv").write_text("question,answer\n" + "Which?,a\n" * 6)
    return tmp_path / "labels.csv"


def test_several_paths_are_one_batch_as_their_folder_is(run):
    files = sorted(run.iterdir())
    for words in (["summary"], ["table"]):
        of_files, of_the_folder = (answer(*words, *paths) for paths in (files, [run]))
        for name in ("batch_id", "title"):
            assert of_files.pop(name, 1) != of_the_folder.pop(name, 2)
        assert of_files == of_the_folder
    exported = cli("export", *files).stdout
    assert (len(exported.splitlines()), "PRIVATE" in exported) == (6, False)


def test_several_reports_are_one_batch(tmp_path):
    folder = folder_of(tmp_path, {"a.md": "A", "b/c.txt": "C", "other.md": ""})
    table = answer("table", folder / "a.md", folder / "b", "--column", "item_key,report")
    assert table["rows"] == [["a", "A"], ["b/c", "C"]]


def test_a_path_that_is_no_part_of_the_batch_is_refused(run, labels):
    assert "Name a table with --baseline" in refusal("summary", run, labels)
    assert "gone does not exist" in refusal("summary", run, "gone")
    output = ("--output", run / "errors.jsonl", "--force")
    assert "never replaces" in refusal("export", *run.iterdir(), *output)


def test_the_labels_join_the_run_by_the_key_that_is_spelled(run, labels):
    wrong = ("--where", "Answer != baseline.answer", "--column", "item_key,baseline.question")
    assert answer("table", run, "--baseline", labels, *KEY, *wrong)["rows"] == [
        ["task_1", "Which?"]
    ]
    assert answer("summary", run, "--baseline", labels, *KEY)["total_items"] == 6
    assert json.loads(answer("show", labels, "task_5", *KEY)["result"])["answer"] == "a"
    assert "Batches:           2" in cli("check", run, labels, *KEY).stdout


@pytest.mark.parametrize("command", ["table", "summary"])
def test_a_baseline_that_shares_no_key_is_refused_with_a_key_of_each(run, labels, command):
    message = refusal(command, run, "--baseline", labels, "--key", "task-{index}")
    assert ("'task_0'" in message, "'task-0'" in message) == (True, True)


def test_where_a_batch_in_the_database_meets_a_file_it_says_how_to_export(sqlite_host, labels):
    sqlite_host.add_batch({}, title="My batch")
    message = refusal("summary", "My batch", "--baseline", labels, DATABASE_URL=sqlite_host.url)
    assert "batch-reader export 'My batch' --output" in message


def test_python_takes_the_key_from_its_variable(labels):
    code = """
from batch_reader.standalone import BatchReader, Operator
print(BatchReader().tabulate(Operator(), "labels", columns=["item_key"], limit=1).rows)
"""
    assert forked_python(code, DATABASE_URL=labels, KEY="t{row}").stdout == "[['t1']]\n"


@pytest.mark.once
def test_the_site_serves_a_run_beside_its_labels(run, labels):
    with serve(run, labels, *KEY) as (url, output):
        token = {"Authorization": re.search(r"Bearer [^']+", output())[0]}
        listed = requests.get(f"{url}/api/batches/", headers=token).json()["results"]
        ids = {batch["title"]: batch["id"] for batch in listed}
        asked = {"baseline_batch_id": ids["labels.csv"], "where": "Answer = baseline.answer"}
        table = requests.get(f"{url}/api/batches/{ids['run']}/table/", asked, headers=token)
    assert table.json()["total"] == 1


def test_what_failed_was_cut_or_is_empty_is_copied_byte_for_byte(run):
    assert cli("requests", run, "--output", run / "again.jsonl").returncode == 0
    assert (run / "again.jsonl").read_bytes() == b"".join(SENT[:4])
    (run / "retry.jsonl").write_bytes(lines(*(chat("A", key=f"task_{n}") for n in (2, 3, 5))))
    done = cli("requests", run)
    assert (json.loads(done.stdout)["custom_id"], "1 request to" in done.stderr) == ("task_4", True)


def test_filters_choose_the_requests(run, labels):
    wrong = ("--baseline", labels, *KEY, "--where", "Answer != baseline.answer")
    assert json.loads(cli("requests", run, *wrong).stdout)["custom_id"] == "task_1"
    assert len(cli("requests", run, "--status", "failed").stdout.splitlines()) == 2


def test_requests_follows_the_rules_of_output(run, tmp_path):
    (mine := tmp_path / "mine.jsonl").write_text("mine")
    assert "--force" in refusal("requests", run, "--output", mine)
    assert "never replaces" in refusal("requests", run, "--output", run / "input.jsonl", "--force")
    assert (mine.read_text(), (run / "input.jsonl").read_bytes()) == ("mine", b"".join(SENT))


def test_requests_that_are_missing_or_differ_are_never_passed_over(run):
    assert "with their requests" in refusal("requests", run / "output.jsonl")
    (run / "input.jsonl").write_bytes(SENT[0].rstrip())
    done = cli("requests", run)
    assert done.stdout.endswith("}\n")
    assert "no request was found for 3 items" in done.stderr
    (run / "longer.jsonl").write_bytes(lines(request("task_5", "Another")))
    assert "has another request for 'task_5'" in refusal("requests", run)


def test_an_export_has_each_replys_own_time_or_null(tmp_path):
    timed = openai({"choices": [], "created": 1_740_787_200})
    (file := tmp_path / "out.jsonl").write_bytes(lines(timed, openai({}, 500, key="b")))
    first, second = map(json.loads, cli("export", file).stdout.splitlines())
    assert first["created_at"] == first["completed_at"] == "2025-03-01T00:00:00+00:00"
    assert (second["created_at"], second["updated_at"]) == (None, None)
    assert answer("show", file, "b")["created_at"] is None
    file.write_bytes(
        lines(second | dict.fromkeys(("created_at", "updated_at"), "1970-01-01T00:00:00Z"))
    )
    assert "1970" not in cli("export", file).stdout
