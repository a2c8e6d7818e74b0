"""Plays the host: its way of writing, on a connection of its own.

The demo, the tests and the benchmarks use it. Nothing that reads a real host does.
"""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

import psycopg

from batch_reader.host_schema import ddl, sqlite_time

Row = Mapping[str, Any]

_JSON_COLUMNS = {
    "acceptance_criteria",
    "acceptance_verdict",
    "execution_spec",
    "scopes",
    "token_usage",
}


class Verbatim(str):
    """JSON text to store exactly as it is."""


class Host:
    def __init__(self, location: Path | str) -> None:
        """A path is a SQLite file, and a string a PostgreSQL URL."""
        self.connection: Any
        self.is_sqlite = isinstance(location, Path)
        if isinstance(location, Path):
            self.connection = sqlite3.connect(location, check_same_thread=False)
            self.connection.execute("PRAGMA journal_mode = WAL")
            self.connection.execute("PRAGMA foreign_keys = ON")
        else:
            self.connection = psycopg.connect(location)

    def close(self) -> None:
        self.connection.close()

    def create_tables(self) -> None:
        self.run_script(ddl("sqlite" if self.is_sqlite else "postgres"))

    def run_script(self, script: str) -> None:
        (self.connection.executescript if self.is_sqlite else self.connection.execute)(script)
        self.connection.commit()

    def execute(self, sql: str, params: Sequence[Any] = ()) -> list[Any]:
        """Run one statement, whose parameters are marked `%s`, and commit."""
        cursor = self.connection.execute(self._marked(sql), params)
        rows: list[Any] = cursor.fetchall() if cursor.description else []
        self.connection.commit()
        return rows

    def insert(self, table: str, rows: Iterable[Row]) -> None:
        """All rows have the same columns."""
        rest = iter(rows)
        if (first := next(rest, None)) is None:
            return
        values = ([self._stored(name, row[name]) for name in first] for row in chain([first], rest))
        target = f"{table} ({', '.join(first)})"
        if self.is_sqlite:
            marks = ", ".join("?" * len(first))
            self.connection.executemany(f"INSERT INTO {target} VALUES ({marks})", values)  # noqa: S608
        else:
            with self.connection.cursor().copy(f"COPY {target} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        self.connection.commit()

    def update_item(self, batch_id: str, position: int, **changes: Any) -> None:
        """As the host does, it also stamps the batch's row."""
        now = datetime.now(UTC)
        changes.setdefault("updated_at", now)
        self.connection.execute(
            self._marked("UPDATE subagent_batches SET updated_at = %s WHERE id = %s"),
            [self._stored("updated_at", now), batch_id],
        )
        assignments = ", ".join(f"{name} = %s" for name in changes)
        self.execute(
            f"UPDATE subagent_batch_items SET {assignments} WHERE batch_id = %s AND position = %s",  # noqa: S608
            [*(self._stored(name, value) for name, value in changes.items()), batch_id, position],
        )

    def _marked(self, sql: str) -> str:
        return sql.replace("%s", "?") if self.is_sqlite else sql

    def _stored(self, column: str, value: Any) -> Any:
        if isinstance(value, Verbatim):
            return str(value)
        if column in _JSON_COLUMNS:
            return json.dumps(value)
        if self.is_sqlite and isinstance(value, datetime):
            return sqlite_time(value)
        return value
