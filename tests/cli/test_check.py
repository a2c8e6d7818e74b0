import os

import pytest

from tests.support import postgres
from tests.support.programs import BATCH_READER, cli, find, run


def assert_explained(done, *phrases):
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    for phrase in (*phrases, "Fix: "):
        assert phrase in done.stderr


def test_it_says_what_it_sees(corpus):
    done = cli("check", DATABASE_URL=corpus.url)
    facts = dict(map(str.strip, line.split(":", 1)) for line in done.stdout.splitlines())
    assert (done.returncode, facts["Batches"], facts["Read-only"]) == (0, "9", "yes")
    assert facts["Connected to"].startswith("SQLite" if corpus.is_sqlite else "PostgreSQL")


def test_a_mistyped_path_creates_no_file(tmp_path):
    done = cli("check", cwd=tmp_path, DATABASE_URL="typo.db", HOME=tmp_path / "home")
    assert_explained(done, "typo.db does not exist")
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_no_database():
    assert_explained(cli("check", DATABASE_URL=__file__), "not a database")


def test_a_closed_wal_database_in_a_folder_that_we_may_not_write(sqlite_host):
    sqlite_host.close()
    folder = sqlite_host.location.parent
    # Root ignores a folder's mode until it gives up that power.
    powerless = [find("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    folder.chmod(0o555)
    done = run(*powerless, BATCH_READER, "check", DATABASE_URL=sqlite_host.url)
    folder.chmod(0o755)
    assert_explained(done, "WAL mode", "may not write")


@pytest.mark.parametrize(
    ("parts", "fix"),
    [
        ({"login": "nobody:s3cret"}, "Correct the user"),
        ({"database": "typo"}, "Correct the database name"),
        ({"port": 1}, "server is running"),
    ],
)
def test_a_refused_connection(postgres_url, parts, fix):
    done = cli("check", DATABASE_URL=postgres.with_parts(postgres_url, **parts))
    assert_explained(done, "Cannot connect", fix)
    assert "s3cret" not in done.stderr


def test_a_wrong_schema(postgres_host):
    done = cli("check", DATABASE_URL=postgres_host.url, DATABASE_SCHEMA="typo")
    assert_explained(done, "no table subagent_batches or", "BATCH_READER_DATABASE_SCHEMA")


def test_a_host_that_is_too_old(host):
    host.execute("ALTER TABLE subagent_batch_items DROP COLUMN acceptance_criteria")
    assert_explained(cli("check", DATABASE_URL=host.url), "lacks acceptance_criteria", "too old")
