"""`ask` and `mcp --model`, with the real client against a scripted server."""

import json
import os
import signal
import stat
from contextlib import closing

import openpyxl
import pytest
from mcp import Client, StdioServerParameters

from batch_reader.cli import answer_file
from batch_reader.cli.answer_file import AnswerFile
from batch_reader.specs import SPECS
from tests.support.exports import write_export
from tests.support.model_server import SECRET, model_server, saying
from tests.support.programs import (
    AS_IN_A_TERMINAL,
    BATCH_READER,
    cli,
    command_code,
    environment,
    wait_until,
    with_langchain,
)

YES = saying("Answer: yes\nQuote: sued twice by its tenants")


@pytest.fixture
def server(monkeypatch):
    with model_server() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        monkeypatch.setenv("OPENAI_API_BASE", running.url)
        monkeypatch.setenv("OPENAI_API_KEY", SECRET)
        yield running


@pytest.fixture
def variables(server, tmp_path):
    return {"HOME": tmp_path / "home", "MODEL": "openai:m"}


def ask(*words, typed="", **variables):
    keyboard = f"import io, sys; sys.stdin = io.StringIO({typed!r})"
    return with_langchain.run(keyboard + command_code(), "ask", *words, **variables)


def test_two_files_with_one_id_do_not_share_their_answers(server, variables, tmp_path):
    answers = []
    for folder, report in (("a", YES), ("b", saying("Answer: no"))):
        (tmp_path / folder).mkdir()
        file = write_export(tmp_path / folder / "results.jsonl", report)
        done = ask(file, "Sued?", "--column", "answer", "--json", **variables)
        answers.append(json.loads(done.stdout)["rows"][0][0])
    assert answers == ["yes", "no"]


def test_a_file_that_is_asked_twice_is_paid_for_once(server, variables, tmp_path):
    file = write_export(tmp_path / "a.jsonl", YES, "All is well.")
    question = ("Sued?", "--choice", "yes", "--choice", "no")
    first = json.loads(ask(file, *question, "--json", **variables).stdout)
    assert [row[:2] for row in first["rows"]] == [["key-0", "yes"], ["key-1", "no"]]
    ask(file.rename(tmp_path / "b.jsonl"), *question, "--output", tmp_path / "a.csv", **variables)
    assert '"key-0","yes"' in (tmp_path / "a.csv").read_text()
    assert (first["asked"], server.count) == (2, 2)
    assert stat.S_IMODE((variables["HOME"] / "answers.sqlite3").stat().st_mode) == 0o600


def test_it_fills_a_field_and_lists_many_answers(server, variables, tmp_path):
    file = write_export(tmp_path / "a.jsonl", "Sued: no", YES)
    filled = json.loads(ask(file, "--fill", "Sued", "--json", **variables).stdout)
    assert ([row[1] for row in filled["rows"]], filled["filled"]) == (["no", "yes"], 1)
    server.reply_to = lambda prompt: "Theme: Yes" if "<answers>" in prompt else "Answer: none"
    themes = json.loads(ask(file, "--many", "--json", "Which?", **variables).stdout)
    assert ([row[1] for row in themes["rows"]], themes["themes"]) == ([None, ["Yes"]], ["Yes"])


def test_a_workbook_of_filled_answers_has_numbers_and_keeps_to_its_limit(
    server, variables, tmp_path
):
    reports = ("Cost: $2M, audited", saying("Answer: about $5M\nQuote: none"), "Cost: $1M")
    file, book = write_export(tmp_path / "a.jsonl", *reports), tmp_path / "a.xlsx"
    ask(file, "--fill", "Cost", "--column=answer", "--limit=2", "--output", book, **variables)
    assert list(openpyxl.load_workbook(book).active.values) == [
        ("answer", "answer, as written"),
        (2_000_000, "$2M, audited"),
        (5_000_000, "about $5M"),
    ]
    assert server.count == 1


def test_above_the_limit_it_shows_the_cost_and_asks(server, variables, sqlite_host):
    sqlite_host.add_batch(*({"result": f"Report {n}"} for n in range(3)), id="b")
    variables |= {"DATABASE_URL": sqlite_host.url, "ASK_MAX_REPORTS": 2}
    refused = ask("b", "Sued?", **variables)
    assert (refused.returncode, server.count) == (1, 0)
    assert refused.stderr.startswith("This sends 3 reports and about ")
    assert "tokens" in refused.stderr
    assert (ask("b", "Sued?", typed="y\n", **variables).returncode, server.count) == (0, 3)
    unasked = ask("b", "Fined?", "--yes", **variables)
    assert ("Go on?" in unasked.stderr, server.count) == (False, 6)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopped_it_goes_on_where_it_was(server, variables, sqlite_host, tmp_path, stop):
    sqlite_host.add_batch({"result": "One"}, {"result": "Two"}, {"result": "@hold"}, id="b")
    variables |= {"DATABASE_URL": sqlite_host.url, "ASK_AT_ONCE": 1}
    code = AS_IN_A_TERMINAL + command_code()
    with (tmp_path / "log").open("w") as log:
        process = with_langchain.start(code, "ask", "b", "Q?", stdout=log, stderr=log, **variables)
    wait_until(lambda: server.count == 3)
    os.kill(process.pid, stop)
    assert process.wait() == (130 if stop == signal.SIGINT else -stop)
    if stop == signal.SIGINT:
        said = (tmp_path / "log").read_text().strip()
        assert said.startswith("Stopped. 2 answers are kept")
    modes = {stat.S_IMODE(path.stat().st_mode) for path in variables["HOME"].iterdir()}
    server.go_on.set()
    again = json.loads(ask("b", "Q?", "--json", **variables).stdout)
    assert (modes, again["asked"], len(again["rows"])) == ({0o600}, 1, 3)


def test_a_failure_is_said_once_with_what_is_kept(server, variables, tmp_path):
    file = write_export(tmp_path / "a.jsonl", "One", "Two", "@refuse", "Four")
    for kept in (2, 3):  # A failed request is retried last.
        done = ask(file, "Q?", ASK_AT_ONCE=1, **variables)
        assert (done.returncode, done.stderr.count("401")) == (1, 1)
        assert done.stderr.endswith(
            f"{kept} answers are kept, and the same command goes on from there.\n"
        )
    server.has_faults = False
    assert json.loads(ask(file, "Q?", "--json", **variables).stdout)["asked"] == 1


def test_a_missing_extra_model_or_key_is_named(server, tmp_path, monkeypatch):
    asked = (write_export(tmp_path / "a.jsonl", YES), "Sued?")
    assert "needs a model" in cli("ask", *asked, HOME=tmp_path).stderr
    asked += ("--model", "openai:m")
    without_the_extra = "import sys; sys.modules['langchain'] = None" + command_code()
    done = with_langchain.run(without_the_extra, "ask", *asked, HOME=tmp_path)
    assert "batch-reader[ask]" in done.stderr
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "its key in OPENAI_API_KEY" in ask(*asked, HOME=tmp_path).stderr
    assert server.count == 0


def test_the_oldest_answers_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(answer_file, "MAX_ANSWERS", 2)
    with closing(AnswerFile(tmp_path / "answers.sqlite3")) as answers:
        for key in "abc":
            answers.set(key, [key])
        assert answers.get_many("abc") == {"b": ["b"], "c": ["c"]}


@pytest.mark.once
async def test_mcp_on_a_file_asks_and_saves_and_says_that_it_does(server, tmp_path):
    file = write_export(tmp_path / "a.jsonl", YES)
    words = ["mcp", str(file), "--model", "openai:m", "--output-dir", str(tmp_path / "out")]
    (scratch := tmp_path / "scratch").mkdir()
    variables = environment(HOME=tmp_path) | {"TMPDIR": str(scratch)}
    started = StdioServerParameters(command=BATCH_READER, args=words, env=variables)
    async with Client(started) as client:

        async def call(name, **arguments):
            return json.loads((await client.call_tool(name, arguments)).content[0].text)

        tools = (await client.list_tools()).tools
        (batch,) = (await call("list_batches"))["batches"]
        asked = await call(
            "ask_batch", batch_id=batch["batch_id"], question="Sued?", save_as="a.csv"
        )
    assert {tool.name for tool in tools} == {*SPECS, "ask_batch"}
    with_effects = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    saving = {tool.name for tool in tools if "save_as" in tool.input_schema["properties"]}
    assert with_effects == saving == {"ask_batch", "summarize_batch", "tabulate_batch"}
    assert (asked["rows"][0][1], asked["file"]) == ("yes", str(tmp_path / "out/a.csv"))
    assert '"yes"' in (tmp_path / "out/a.csv").read_text()
    assert list(scratch.iterdir()) == []


def test_two_folders_of_one_name_never_share_their_themes(server, variables, tmp_path):
    def reply_to(prompt):
        theme = "Bribery" if "Bribery" in prompt else "Flood"
        return f"Theme: {theme}" if "<answers>" in prompt else f"Answer: {theme}"

    def themes_of(client, finding):
        folder = tmp_path / client / "reports"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "a.md").write_text("Nothing yet.")
        (folder / "b.md").write_text(finding)
        asked = ask(str(folder), "Which risks?", "--many", "--json", **variables)
        return json.loads(asked.stdout)["themes"]

    server.reply_to = reply_to
    assert themes_of("a", "Bribery at Acme.") == ["Bribery"]
    assert themes_of("b", "Flood at Birch.") == ["Flood"]
    paid = server.count
    assert (themes_of("a", "Bribery at Acme."), server.count) == (["Bribery"], paid)
