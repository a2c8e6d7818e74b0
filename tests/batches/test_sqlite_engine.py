from contextlib import closing

from django.db import connections

from batches.models import BatchItem
from batches.sqlite import idle
from tests.support.hosts import HostDatabase, read, reading
from tests.support.programs import wait_until


def driver_connection(alias):
    with closing(connections[alias]) as connection:
        connection.ensure_connection()
        return connection.connection


def test_a_connection_is_reused_within_a_burst(sqlite_host, monkeypatch):
    monkeypatch.setattr(idle, "IDLE_SECONDS", 600)
    idle.idle.close_all()
    assert driver_connection(sqlite_host.alias) is driver_connection(sqlite_host.alias)
    idle.idle.close_all()


def test_an_idle_connection_is_let_go(sqlite_host):
    read(sqlite_host.add_batch({}))

    def host_exits_cleanly():
        sqlite_host.reopen()
        sqlite_host.close()
        return [path.name for path in sqlite_host.location.parent.iterdir()] == ["deerflow.db"]

    wait_until(host_exits_cleanly, 10)


def test_an_unfinished_iterator_pins_no_later_read_to_its_snapshot(sqlite_host):
    sqlite_host.add_batch({}, {}, {})
    unfinished = connections[sqlite_host.alias].cursor()
    unfinished.execute("SELECT id FROM subagent_batch_items").fetchone()
    connections[sqlite_host.alias].close()
    sqlite_host.add_batch({})
    assert BatchItem.objects.count() == 4


def test_a_replaced_file_is_noticed_at_once(tmp_path):
    for name in ("old", "new"):
        with closing(HostDatabase(tmp_path / name)) as host:
            host.create_tables()
            host.add_batch({}, id=name)
    with reading(tmp_path / "old"):
        assert read("old")["status"] == "ok"
        (tmp_path / "new").replace(tmp_path / "old")
        assert (read("old")["status"], read("new")["status"]) == ("not_found", "ok")
