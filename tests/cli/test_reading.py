import openpyxl
import pytest

from tests.support.hosts import failed, reports
from tests.support.programs import BATCH_READER, cli, python, run

HOSTILE = "\x1b[2J[bold red]x[/]\x9b"


@pytest.fixture
def ask(sqlite_host):
    texts = (f"Grade: {HOSTILE}", "Grade: B\n" + "x" * 40_000)
    items = (*reports(*texts), failed(HOSTILE, item_key=HOSTILE))
    sqlite_host.add_batch(*items, id="batch-0123abcd", title=f"Ports {HOSTILE}")
    sqlite_host.add_batch({}, id="batch-4567", title="Ports")
    return lambda *words: cli(*words, DATABASE_URL=sqlite_host.url)


@pytest.mark.parametrize(
    "words",
    [
        ("batches",),
        ("summary", "0123abcd"),
        ("table", "0123", "--group-by", "Grade"),
        ("show", "0123", "#2"),
        ("show", "0123", "key-0", "--json"),
    ],
    ids=" ".join,
)
def test_stored_text_is_shown_and_controls_nothing(ask, words):
    assert "\\u001b[2J[bold red]x[/]\\u009b" in ask(*words).stdout


def test_an_ambiguous_name_lists_the_candidates(ask):
    done = ask("summary", "port")
    assert (done.returncode, done.stderr.count("batch-0123abcd"), "4567" in done.stderr) == (
        1,
        1,
        True,
    )
    assert "batch-4567" in ask("summary", "ports").stdout


def test_a_table_is_written_and_cut_cells_are_reported(ask, tmp_path):
    path = tmp_path / "out.XLSX"
    options = ("--column", "report", "--sort", "-report_chars", "--limit", "1", "--output", path)
    done = ask("table", "0123", *options)
    with path.open("rb") as file:
        book = openpyxl.load_workbook(file)
    assert book.active.max_row == 2
    assert dict(book["Notes"].values)["limit"] == "Partial: only the first 1 of 3 rows are here."
    for warned in (done, ask("export", "0123", "--format", "csv")):
        assert warned.stderr.endswith("Excel's limit: 1. JSONL is whole.\n")


def test_a_closed_pipe_is_no_error(sqlite_host):
    sqlite_host.add_batch({"result": "line\n" * 100_000}, id="b")
    script = f"set -o pipefail; {BATCH_READER} show b key-0 | head -1"
    done = run("bash", "-c", script, DATABASE_URL=sqlite_host.url)
    assert (done.returncode, done.stdout, done.stderr) == (0, "#0 key-0\n", "")


def test_help_loads_no_library():
    code = "import sys, batch_reader.cli; print({'django', 'psycopg', 'rich'} & set(sys.modules))"
    assert python(code).stdout == "set()\n"
    assert run(BATCH_READER, "--version").stdout == "batch-reader 0.3.0\n"


def test_the_site_starts_without_langchain(sqlite_host, tmp_path):
    code = (
        "import sys, batch_reader.site.urls; "
        "print([name for name in sys.modules if name.startswith(('langchain', 'mcp'))])"
    )
    done = cli("manage", "shell", "-v0", "-c", code, DATABASE_URL=sqlite_host.url, HOME=tmp_path)
    assert done.stdout == "[]\n"


def test_an_admin_is_created_before_the_first_serve(sqlite_host, tmp_path):
    words = ("manage", "createsuperuser", "--noinput", "--username", "a", "--email", "a@b.example")
    assert cli(*words, DATABASE_URL=sqlite_host.url, HOME=tmp_path).returncode == 0


@pytest.mark.once
def test_mcp_warns_of_a_user_that_nothing_knows(sqlite_host):
    sqlite_host.add_batch()
    script = f"for user in user-1 usr-1; do {BATCH_READER} mcp --user $user </dev/null; done"
    warnings = run("sh", "-c", script, DATABASE_URL=sqlite_host.url).stderr.splitlines()
    assert ["no batch has the user id 'usr-1'" in each for each in warnings] == [True]
