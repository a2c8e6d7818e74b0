"""The commands on exports, with no database."""

import json
import os
import pty
import re
import signal
from types import SimpleNamespace

import openpyxl
import pytest
import requests

from tests.support.exports import EXPORTS, line, write_export
from tests.support.hosts import failed, reports
from tests.support.programs import (
    AS_IN_A_TERMINAL,
    BATCH_READER,
    cli,
    command_code,
    commands,
    forked_python,
    run,
    wait_until,
)
from tests.support.sites import HTML, serve, session_at

FOLDER = EXPORTS[0].parent
TABLE = "table/?columns=Risk"


def answer(*words, **options):
    done = cli(*words, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*words, **options):
    done = cli(*words, **options)
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (1, "", False)
    return done.stderr


@pytest.fixture
def scratch(tmp_path):
    (folder := tmp_path / "scratch").mkdir()
    return folder


def with_temporary_files_in(folder, **constants):
    return {"tempfile.tempdir": str(folder), **constants}


def test_our_own_export_reads_as_its_batch_and_exports_as_itself(sqlite_host, tmp_path):
    sqlite_host.add_batch(*reports("Risk: high", "Risk: low"), failed("Timed out"), id="b")
    database, file = {"DATABASE_URL": sqlite_host.url}, tmp_path / "ours.JSONL"
    cli("export", "b", "--output", file, **database)
    summary = answer("summary", file, **database)
    assert summary["title"] == "ours.JSONL"
    named_alike = {name: summary[name] for name in ("batch_id", "title")}
    assert answer("summary", "b", **database) | named_alike == summary
    assert answer("show", file, "key-1")["result"] == "Risk: low"
    again = cli("export", file)
    assert (again.stdout.replace(summary["batch_id"], "b"), again.stderr) == (file.read_text(), "")


def test_a_file_compares_with_a_file_and_with_nothing_else(sqlite_host, tmp_path):
    sqlite_host.add_batch({}, id="b")
    new = write_export(tmp_path / "new.jsonl", "Risk: high", "Risk: low")
    old = write_export(tmp_path / "old.jsonl", "Risk: low", "Risk: low")
    changed = ("--column", "item_key,baseline.Risk", "--where", "Risk != baseline.Risk")
    assert answer("table", new, "--baseline", old, *changed)["rows"] == [["key-0", "low"]]
    mixed = refusal("table", "b", "--baseline", old, DATABASE_URL=sqlite_host.url)
    assert "both files, or neither" in mixed


def test_a_folder_stands_for_its_exports():
    listed = answer("batches", FOLDER)["results"]
    assert sorted(batch["title"] for batch in listed) == [path.name for path in EXPORTS]
    by_title = answer("summary", EXPORTS[0].name, DATABASE_URL=FOLDER)
    assert by_title["batch_id"] in [batch["id"] for batch in listed]
    checked = cli("check", DATABASE_URL=FOLDER)
    assert checked.stdout.split() == ["Files:", "3", "Batches:", "3"]
    assert "warning: " in checked.stderr  # One of them skips positions.


def test_a_folder_of_reports_is_a_batch_that_output_never_replaces(tmp_path):
    (folder := tmp_path / "reviews").mkdir()
    (report := folder / "a.md").write_text("Verdict: keep")
    assert answer("table", folder, "--group-by", "Verdict")["rows"] == [["keep", 1]]
    assert "never replaces" in refusal("export", folder, "--output", report, "--force")
    by_title = ("export", "reviews", "--output", report, "--force")
    assert "never replaces" in refusal(*by_title, DATABASE_URL=folder)


def test_an_export_into_a_folder_never_stands_in_for_its_reports(tmp_path):
    (tmp_path / "a.md").write_text("Verdict: keep")
    assert cli("export", tmp_path, "--output", tmp_path / "all.jsonl").returncode == 0
    assert "could mean its 1 report" in refusal("table", tmp_path)


def test_a_command_that_needs_one_batch_names_those_of_a_folder():
    message = refusal("summary", FOLDER)
    assert [str(path) in message for path in EXPORTS] == [True] * 3


def test_what_a_file_lacks_is_in_every_answer_and_file(tmp_path):
    (file := tmp_path / "any name").write_text(line(1))
    gap = answer("summary", file)["gaps"]
    assert "skips 1 position" in gap
    assert gap in cli("summary", file).stdout
    assert cli("table", file, "--output", tmp_path / "table.xlsx").stderr.count(gap) == 1
    for name in ("brief.xlsx", "brief.html"):
        cli("summary", file, "--output", tmp_path / name)
    assert gap in (tmp_path / "brief.html").read_text()
    for name in ("brief.xlsx", "table.xlsx"):
        assert ("gaps", gap) in openpyxl.load_workbook(tmp_path / name)["Notes"].values


def test_the_tools_read_the_file_that_the_variable_names(tmp_path):
    code = """
from batch_reader.standalone import BatchReader, Operator
reader = BatchReader()
print(reader.tabulate(Operator(), reader.batches(Operator()).batches[0].id, columns=["Risk"]).rows)
"""
    file = write_export(tmp_path / "a.ndjson", "Risk: high")
    assert forked_python(code, DATABASE_URL=file).stdout == "[['high']]\n"


def test_what_cannot_be_read_is_named(tmp_path):
    assert "gone.jsonl does not exist" in refusal("summary", "gone.jsonl")
    assert "has no results and no reports" in refusal("batches", tmp_path)
    assert "gone.json.gz does not exist" in refusal("summary", "gone.json.gz")
    assert "only one of them" in refusal("serve", "--demo", FOLDER)
    assert "loopback" in refusal("serve", FOLDER, "--bind", "0.0.0.0:8000")
    (joined := tmp_path / "joined.jsonl").write_text(line(0) + line(0, batch_id="other"))
    assert "holds 2" in refusal("summary", joined)
    (twice := tmp_path / "twice.jsonl").write_text(line(0, item_key="\x1b[2J") * 2)
    assert re.search(r"twice.jsonl, line 2: [^\x1b]*$", refusal("summary", twice))


def test_a_long_load_shows_a_bar_and_leaves_nothing(tmp_path, scratch):
    constants = with_temporary_files_in(scratch, **{"batch_reader.cli.loading.LONG_LOAD_BYTES": 1})
    code = AS_IN_A_TERMINAL + command_code(constants)
    screen, terminal = pty.openpty()
    shown = SimpleNamespace(name=os.ttyname(terminal))
    assert commands.start(code, "check", EXPORTS[0], stdout=shown, stderr=shown).wait() == 0
    assert b"Loading" in os.read(screen, 9_999)
    os.close(terminal)
    os.close(screen)
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_stopped_while_it_loads_it_leaves_nothing(tmp_path, scratch, stop):
    os.mkfifo(endless := tmp_path / "endless.jsonl")
    code = AS_IN_A_TERMINAL + command_code(with_temporary_files_in(scratch))
    with (tmp_path / "log").open("w") as log:
        process = commands.start(code, "summary", endless, stdout=log, stderr=log)
    with endless.open("w"):
        wait_until(lambda: list(scratch.glob("*/exports.db")))
        os.kill(process.pid, stop)
    assert process.wait() == (130 if stop == signal.SIGINT else -stop)
    assert (list(scratch.iterdir()), (tmp_path / "log").read_text()) == ([], "")


@pytest.mark.once
def test_serve_prints_a_login_for_the_files_alone(sqlite_host, tmp_path, scratch):
    sqlite_host.add_batch(title="Real data")
    (file := tmp_path / "few.jsonl").write_text(
        '{"item_key": "a", "position": 0, "status": "succeeded", "result": "Risk: high"}'
    )
    real = {"DATABASE_URL": sqlite_host.url, "HOME": tmp_path / "home"}
    with serve(file, constants=with_temporary_files_in(scratch), **real) as (url, output):
        assert requests.get(f"{url}/api/batches/").status_code == 401
        email, password = re.search(r"(\S+@localhost) / (\S+)", output()).groups()
        token = {"Authorization": re.search(r"Bearer [^']+", output())[0]}
        (batch,) = requests.get(f"{url}/api/batches/", headers=token).json()["results"]
        assert batch["title"] == "few.jsonl"
        with session_at(url, email, password) as session:
            for route in ("", TABLE, "items/0/", "results.csv"):
                page = session.get(f"{url}/api/batches/{batch['id']}/{route}", headers=HTML)
                assert "Risk" in page.text, route
                assert ("No line has attempt" in page.text) == (route in ("", TABLE)), route
    assert (list(scratch.iterdir()), (tmp_path / "home").exists()) == ([], False)


def test_findings_adds_the_leading_fields_to_a_table(tmp_path):
    texts = (f"Risk: {risk}\nCost: ${n}M" for n, risk in enumerate(["low", "high"] * 3, 1))
    table = answer("table", write_export(tmp_path / "a.jsonl", *texts), "--findings")
    assert table["columns"] == ["item_key", "Risk", "Cost"]
    assert table["rows"][1] == ["key-1", "high", "$2M"]


def test_a_report_prints_in_a_locale_that_cannot_spell_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = run(BATCH_READER, "show", write_export(tmp_path / "a.jsonl", "风险高"), "key-0")
    assert "风险高" in done.stdout
