"""A host database for a test: a writer that plays DeerFlow, and our read-only alias for it."""

import json
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from uuid import uuid4

import psycopg
from django.conf import settings
from django.db import connections
from django.test import override_settings

from batch_reader.demo.host import Host
from batch_reader.host_schema import ddl
from batch_reader.service import BatchReader
from batch_reader.tools import BatchReaderToolkit
from batches.database import host_database
from tests.support.factories import SCOPE, BatchFactory, ItemFactory


def alias_for(url, **options):
    return alias_of(host_database(url, **options))


@contextmanager
def alias_of(entry):
    """A new alias each time, since other threads keep their connection objects."""
    alias = f"host_{uuid4().hex}"
    entries = {"default": {}, alias: entry}
    connections.settings[alias] = connections.configure_settings(entries)[alias]
    try:
        yield alias
    finally:
        connections[alias].close()
        if connections[alias].vendor == "postgresql":
            connections[alias].close_pool()
        del connections[alias]
        del connections.settings[alias]


def as_the_host(alias):
    return override_settings(BATCH_READER=settings.BATCH_READER | {"DATABASE": alias})


@contextmanager
def reading(url, **options):
    with alias_for(url, **options) as alias, as_the_host(alias):
        yield alias


class Verbatim(str):
    """JSON text to store exactly as it is."""


class HostDatabase(Host):
    def __init__(self, location):
        """A path is a SQLite file, and a string a PostgreSQL URL."""
        self.location = location
        self.url = str(location)
        self.is_sqlite = isinstance(location, Path)
        self.alias = None
        self._connect()
        if self.is_sqlite:
            self.execute("PRAGMA synchronous = OFF")  # Or each commit waits for the disk.

    def _connect(self):
        if self.is_sqlite:
            super().__init__(self.location)
        else:
            self.connection = psycopg.connect(self.location)

    def reopen(self):
        self.close()
        self._connect()

    def create_tables(self):
        self.run_script(ddl("sqlite" if self.is_sqlite else "postgres"))

    def run_script(self, script):
        (self.connection.executescript if self.is_sqlite else self.connection.execute)(script)
        self.connection.commit()

    def execute(self, sql, params=()):
        """Runs one statement, whose parameters are marked `%s`, and commits."""
        cursor = self.run(sql, params)
        rows = cursor.fetchall() if cursor.description else []
        self.connection.commit()
        return rows

    def run(self, sql, params):
        return super().run(sql, params) if self.is_sqlite else self.connection.execute(sql, params)

    def write_rows(self, table, columns, rows):
        if self.is_sqlite:
            super().write_rows(table, columns, rows)
            return
        statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN"
        with self.connection.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row(row)

    def stored(self, column, value):
        if isinstance(value, Verbatim):
            return str(value)
        if isinstance(value, datetime) and not self.is_sqlite:
            return value
        return super().stored(column, value)

    def add_batch(self, *items, **batch):
        """Each item is a dict of what differs from the defaults. Returns the batch's id."""
        row = BatchFactory(total_items=len(items), **batch)
        self.insert("subagent_batches", [row])
        template = ItemFactory(batch_id=row["id"], position=0)
        for name in ("created_at", "updated_at"):  # Formatted once, and not for each row.
            template[name] = self.stored(name, template[name])
        self.insert(
            "subagent_batch_items",
            (
                template | {"id": uuid4().hex, "position": n, "item_key": f"key-{n}"} | item
                for n, item in enumerate(items)
            ),
        )
        return row["id"]

    def delete_batch(self, batch_id):
        self.execute("DELETE FROM subagent_batches WHERE id = %s", [batch_id])

    def our_connections(self):
        """The state of each, on PostgreSQL."""
        rows = self.execute(
            "SELECT state FROM pg_stat_activity "
            "WHERE datname = current_database() AND application_name = 'batch-reader'"
        )
        return [state for (state,) in rows]


def fill(location, script=None):
    """With the script's tables and rows, or else with empty tables."""
    with closing(HostDatabase(location)) as host:
        if script:
            host.run_script(Path(script).read_bytes().decode())
        else:
            host.create_tables()


@contextmanager
def open_filled_host(location):
    with closing(HostDatabase(location)) as host, alias_for(location) as host.alias:
        yield host


def open_host(location, script=None):
    fill(location, script)
    return open_filled_host(location)


def tool(name, *, scope=SCOPE, budget=None, reader=None):
    toolkit = BatchReaderToolkit(
        scope=scope, response_limit=budget, include=[name], reader=reader or BatchReader()
    )
    return toolkit.get_tools()[0]


def call(name, *, scope=SCOPE, budget=None, **arguments):
    """A tool's parsed answer, checked for what holds of every response."""
    response = tool(name, scope=scope, budget=budget).invoke(arguments)
    answer = json.loads(response.encode())
    assert "<" not in response
    assert len(response) <= (budget or 10_000) or list(answer) == ["status"]
    return answer


def needed_by(tool, **arguments):
    """Those of the arguments that the tool has."""
    return {name: value for name, value in arguments.items() if name in tool.args}


def read(batch_id, **arguments):
    return call("read_batch_result", batch_id=batch_id, **arguments)


def after(window):
    """The arguments that continue a read."""
    return {"offset": window["next_offset"], "expected_revision": window["revision"]}


def read_to_the_end(batch_id, first=None, **arguments):
    """The joined content, and the answer that ended the read."""
    window, content = first or read(batch_id, **arguments), ""
    while window["status"] == "ok":
        content += window["content"]
        if window["next_offset"] is None:
            break
        window = read(batch_id, **arguments, **after(window))
    return content, window


def all_pages(name, key, **arguments):
    """Every entry of a listing or a search."""
    entries, cursor = [], -1
    while cursor is not None:
        page = call(name, after_position=cursor, **arguments)
        assert page["status"] == "ok", page
        entries += page[key]
        assert page["next_after_position"] is None or page["next_after_position"] > cursor
        cursor = page["next_after_position"]
    return entries


def table(batch_id, **arguments):
    return call("tabulate_batch", batch_id=batch_id, **arguments)


def all_rows(batch_id, **arguments):
    rows, offset = [], 0
    while offset is not None:
        page = table(batch_id, offset=offset, **arguments)
        assert page["status"] == "ok", page
        rows += page["rows"]
        offset = page["next_offset"]
    return rows


def reports(*texts):
    return ({"result": text} for text in texts)


def failed(error, **item):
    return {"status": "failed", "error": error, **item}
