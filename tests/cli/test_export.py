import os
import pty
import subprocess

from tests.support.corpus import json_lines
from tests.support.programs import BATCH_READER, cli, environment


def test_it_writes_either_format_with_the_items_filters(host, tmp_path):
    host.add_batch({"result": "Αθήνα"}, {"status": "failed"}, id="b")
    done = cli("export", "b", "--status", "succeeded", text=False, DATABASE_URL=host.url)
    assert ([record["result"] for record in json_lines(done.stdout)], done.stderr) == (
        ["Αθήνα"],
        b"",
    )
    cli("export", "b", "--output", tmp_path / "out.csv", DATABASE_URL=host.url)
    table = cli("export", "b", "--format", "csv", text=False, DATABASE_URL=host.url).stdout
    assert table.startswith(b'\xef\xbb\xbf"position"')
    assert (tmp_path / "out.csv").read_bytes() == table


def test_a_failure_leaves_no_file(sqlite_host, tmp_path):
    done = cli("export", "typo", "--output", tmp_path / "out.jsonl", DATABASE_URL=sqlite_host.url)
    assert (done.returncode, done.stderr) == (1, "batch-reader: No such batch or item.\n")
    assert list(tmp_path.iterdir()) == []


def shown_on_a_terminal(host, **streams):
    screen, terminal = pty.openpty()
    subprocess.run(
        [BATCH_READER, "export", "b", "--format", "csv"],
        env=environment(DATABASE_URL=host.url),
        check=True,
        **{"stdout": terminal, "stderr": terminal} | streams,
    )
    shown = os.read(screen, 9_999)
    os.close(terminal)
    os.close(screen)
    return shown


def test_a_terminal_gets_progress_and_no_escape_sequence(sqlite_host):
    sqlite_host.add_batch({"result": "\x1b[2J"}, id="b")
    assert b"Exported 1 of 1 items" in shown_on_a_terminal(sqlite_host, stdout=subprocess.DEVNULL)
    assert b'"\\u001b[2J"' in shown_on_a_terminal(sqlite_host)


def test_a_workbook_is_not_written_as_jsonl(sqlite_host, tmp_path):
    sqlite_host.add_batch({}, id="b")
    done = cli("export", "b", "--output", tmp_path / "a.xlsx", DATABASE_URL=sqlite_host.url)
    assert (done.returncode, "table --output" in done.stderr, [*tmp_path.iterdir()]) == (
        1,
        True,
        [],
    )
