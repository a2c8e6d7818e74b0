import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.hosts import HostDatabase
from tests.support.programs import run

# Python and the checkout may lie where `nobody` cannot read, so a first read loads all the code.
AS_NOBODY = """
import os, sys
from django.db import connections
from batch_reader import environment
from batch_reader.cli import check
from batch_reader.standalone import BatchReaderToolkit, Scope
tool = BatchReaderToolkit(scope=Scope("user-1", "thread-1")).get_tools()[0]
tool.invoke({})
import batches.checks
os.setgroups([]); os.setgid(65534); os.setuid(65534)
os.rename(sys.argv[1], os.environ["BATCH_READER_DATABASE_URL"])
print(tool.invoke({})[:22])
environment.set_up_django = lambda *_: None
check.run(files=[], deerflow=None)
"""


@pytest.fixture
def folder():
    """One that another user may write."""
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


def as_nobody(folder, *, mode=0o644):
    with closing(HostDatabase(folder / "stopped.db")) as host:
        host.create_tables()
    (folder / "stopped.db").chmod(mode)
    with closing(sqlite3.connect(folder / "deerflow.db")) as first:
        first.execute("CREATE TABLE t (a)")
    code = (sys.executable, "-c", AS_NOBODY, folder / "stopped.db")
    return run(*code, DATABASE_URL=folder / "deerflow.db")


def test_another_os_user_leaves_no_file_that_the_host_cannot_write(folder):
    done = as_nobody(folder)
    assert [path.name for path in folder.iterdir()] == ["deerflow.db"]
    assert done.stdout.startswith('{"status": "unavailabl')
    assert "Fix: Run as DeerFlow's OS user" in done.stderr


def test_another_os_user_reads_where_the_host_could_write_its_files(folder):
    assert as_nobody(folder, mode=0o666).stdout.startswith('{"status":"ok"')


def test_a_health_check_strands_no_wal(sqlite_host, client, tmp_path):
    sqlite_host.add_batch({}, id="b")
    assert client.get("/healthz").status_code == 200
    sqlite_host.close()
    shutil.copy(sqlite_host.location, tmp_path / "copy.db")
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        assert copy.execute("SELECT id FROM subagent_batches").fetchall() == [("b",)]
