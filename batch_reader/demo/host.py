"""Plays the host: its way of writing to a SQLite file, on a connection of its own.

The demo uses it, and the tests extend it to PostgreSQL. Nothing that reads a real host does.
"""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from batch_reader.host_schema import ddl, sqlite_time

_JSON_COLUMNS = {
    "acceptance_criteria",
    "acceptance_verdict",
    "execution_spec",
    "result_artifact",
    "scopes",
    "token_usage",
}


class Host:
    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(path, check_same_thread=False)
        self.connection.execute("PRAGMA journal_mode = WAL")
        self.connection.execute("PRAGMA foreign_keys = ON")

    def close(self) -> None:
        self.connection.close()

    def create_tables(self) -> None:
        self.connection.executescript(ddl("sqlite"))

    def insert(self, table: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """Inserts rows that all have the same columns."""
        rest = iter(rows)
        if (first := next(rest, None)) is None:
            return
        values = ([self.stored(name, row[name]) for name in first] for row in chain([first], rest))
        self.write_rows(table, list(first), values)
        self.connection.commit()

    def update_item(self, batch_id: str, position: int, **changes: Any) -> None:
        """Changes an item and, as the host does, stamps its batch's row too."""
        now = datetime.now(UTC)
        changes.setdefault("updated_at", now)
        self.run(
            "UPDATE subagent_batches SET updated_at = %s WHERE id = %s",
            [self.stored("updated_at", now), batch_id],
        )
        assignments = ", ".join(f"{name} = %s" for name in changes)
        self.run(
            f"UPDATE subagent_batch_items SET {assignments} WHERE batch_id = %s AND position = %s",  # noqa: S608
            [*(self.stored(name, value) for name, value in changes.items()), batch_id, position],
        )
        self.connection.commit()

    def run(self, sql: str, params: Sequence[Any]) -> Any:
        return self.connection.execute(sql.replace("%s", "?"), params)

    def write_rows(self, table: str, columns: list[str], rows: Iterable[list[Any]]) -> None:
        marks = ", ".join("?" * len(columns))
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"  # noqa: S608
        self.connection.executemany(statement, rows)

    def stored(self, column: str, value: Any) -> Any:
        if column in _JSON_COLUMNS:
            return json.dumps(value)
        return sqlite_time(value) if isinstance(value, datetime) else value
