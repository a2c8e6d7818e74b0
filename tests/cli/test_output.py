"""`--output` destroys nothing that was not meant to go."""

import os
import stat

import pytest

from batch_reader.cli.output import OutputFile
from tests.support.exports import write_export
from tests.support.programs import cli, command_code, commands


@pytest.fixture
def download(tmp_path):
    return write_export(tmp_path / "results.jsonl", "Risk: high")


def assert_refused(path, why, *words, **variables):
    before = path.read_bytes()
    done = cli(*words, "--output", path, **variables)
    assert (done.returncode, why in done.stderr) == (1, True), done.stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("command", [["table"], ["export"], ["ask", "Sued?"]], ids=lambda it: it[0])
def test_nothing_is_replaced_without_force(download, tmp_path, command):
    (mine := tmp_path / "mine.csv").write_text("mine")
    assert_refused(mine, "--force", command[0], download, *command[1:])


def test_a_replaced_file_keeps_its_mode_and_a_link_to_it_stays_one(download, tmp_path):
    (mine := tmp_path / "mine.csv").write_text("mine")
    mine.chmod(0o640)
    (link := tmp_path / "latest.csv").symlink_to(mine)
    assert cli("table", download, "--output", link, "--force").returncode == 0
    assert ("key-0" in mine.read_text(), link.is_symlink()) == (True, True)
    assert stat.S_IMODE(mine.stat().st_mode) == 0o640


def test_a_file_that_is_read_is_never_replaced_by_any_name(download, tmp_path):
    os.link(download, tmp_path / "hard.jsonl")
    (tmp_path / "soft.jsonl").symlink_to(download)
    for name in ("results.jsonl", "hard.jsonl", "soft.jsonl"):
        assert_refused(tmp_path / name, "reads", "table", download, "--force")
    old = write_export(tmp_path / "old.jsonl", "Risk: low")
    assert_refused(old, "reads", "table", download, "--baseline", old, "--force")
    assert_refused(old, "reads", "export", "results", "--force", DATABASE_URL=tmp_path)


def test_deerflows_config_is_never_replaced(sqlite_host, tmp_path):
    sqlite_host.add_batch({}, id="b")
    (tmp_path / "config.yaml").write_text("database: {sqlite_dir: $DATA}")
    (tmp_path / ".env").write_text(f"DATA={sqlite_host.location.parent}")
    for name in ("config.yaml", ".env"):
        assert_refused(tmp_path / name, "reads", "export", "b", "--deerflow", tmp_path, "--force")


def test_a_database_is_never_replaced_whether_it_is_read_or_not(sqlite_host, download, tmp_path):
    sqlite_host.add_batch({}, id="b")
    database = sqlite_host.location
    (copy := tmp_path / "backup.csv").write_bytes(database.read_bytes())
    for path in (database, database.with_name("deerflow.db-wal"), copy):
        assert_refused(path, "database", "export", "b", "--force", DATABASE_URL=database)
    assert_refused(copy, "database", "table", download, "--force")
    (duckdb := tmp_path / "findings.duckdb").write_bytes(b"checksumDUCK\xe7\x03" + bytes(99))
    assert_refused(duckdb, "database", "export", download, "--force")


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    output = OutputFile.checked(str(tmp_path / "a.csv"), force=False, inputs=[])
    (tmp_path / "a.csv").write_text("mine")
    with pytest.raises(FileExistsError):
        output.write([b"ours"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


# Python ignores SIGXFSZ, so a write past this size fails as one to a full disk does.
LITTLE_ROOM = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))"


def test_no_room_for_a_workbook_is_one_line_that_names_the_fix(sqlite_host, tmp_path):
    sqlite_host.add_batch(*[{"result": "x" * 20_000}] * 4, id="b")
    words = ("table", "b", "--column", "report", "--output", tmp_path / "x.xlsx")
    done = commands.run(LITTLE_ROOM + command_code(), *words, DATABASE_URL=sqlite_host.url)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "Set TMPDIR" in line) == (1, True)
    assert not (tmp_path / "x.xlsx").exists()
