"""Writing the temporary database. It is ours alone: no host's database is ever opened here."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from batch_reader.host_schema import ddl, sqlite_time
from batch_reader.loader.item import TIMES, Item

OWNER = "default"  # The user and the thread of every batch, as on a host without logins.

# Nothing here outlives a failure, so it needs no journal. Large pages take fewer writes.
_SETTINGS = "PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
# The items' public columns, without the host's primary key. An item's id is part of its windows
# and so must stay, and two downloads of one batch have the same ids.
_WITHOUT_THE_KEY = f"""
ALTER TABLE subagent_batch_items RENAME TO as_on_the_host;
CREATE TABLE subagent_batch_items AS
SELECT batch_id, {", ".join(Item.__struct_fields__)} FROM as_on_the_host;
DROP TABLE as_on_the_host;
CREATE UNIQUE INDEX items_by_key ON subagent_batch_items (batch_id, item_key);
"""  # noqa: S608
# Made late where the items have no positions yet, since numbering them would change every entry.
_BY_POSITION = """
CREATE UNIQUE INDEX IF NOT EXISTS items_by_position ON subagent_batch_items (batch_id, position)
"""
# SQLite takes the keys from their index and sorts on disk, so they need not fit in memory.
_IN_ORDER = """
CREATE TEMPORARY TABLE in_order AS SELECT rowid AS item FROM subagent_batch_items
WHERE batch_id = ? ORDER BY natural_order(item_key), item_key
"""
_NUMBER = """
UPDATE subagent_batch_items SET position = in_order.rowid - 1
FROM in_order WHERE subagent_batch_items.rowid = item
"""
_DIGITS = re.compile("([0-9]+)")
_LONGEST_NUMBER = 20
_ADD_IF_MISSING = """
INSERT OR IGNORE INTO subagent_batch_items
(batch_id, item_key, error, status, attempt, result_truncated) VALUES (?, ?, ?, 'failed', 0, 0)
"""
# An empty text stands for null, which takes as long to bind as a short report.
_ADD_A_REPLY = """
INSERT INTO subagent_batch_items (batch_id, item_key, status, attempt, result_truncated, model_name,
error, stop_reason, token_usage, result, created_at, updated_at, completed_at)
VALUES (?1, ?2, ?3, ?4, ?5, nullif(?6, ''), nullif(?7, ''), nullif(?8, ''), nullif(?9, ''),
nullif(?10, ''), nullif(?11, ''), nullif(?11, ''), nullif(?11, ''))
"""
_ADD_A_ROW = """
INSERT INTO subagent_batch_items (batch_id, item_key, position, result, status, attempt,
result_truncated) VALUES (?, ?, ?, ?, 'succeeded', 1, 0)
"""
_A_SHARED_KEY = """
SELECT 1 FROM subagent_batch_items AS ours JOIN subagent_batch_items AS theirs USING (item_key)
WHERE ours.batch_id = ? AND theirs.batch_id = ? LIMIT 1
"""


class RepeatedKey(ValueError):
    pass


class TemporaryDatabase:
    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path)
        self._items_cursor = self._connection.cursor()  # A new one for each item is slower.

    def create(self) -> None:
        self._connection.create_function("natural_order", 1, _natural_order)
        self._connection.executescript(_SETTINGS + ddl("sqlite") + _WITHOUT_THE_KEY)

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._connection.close()

    def keep_positions_unique(self) -> None:
        self._connection.execute(_BY_POSITION)

    def add_item(self, batch_id: str, item: Item) -> None:
        """Raises `ValueError` with what was expected."""
        try:
            row = _row(batch_id, item)
            statement = _insertion("subagent_batch_items", tuple(row))
            self._items_cursor.execute(statement, tuple(row.values()))
        except sqlite3.IntegrityError as error:
            if "position" in str(error):
                raise ValueError(_repeated("position", item.position)) from None
            raise RepeatedKey(_repeated("key", item.item_key)) from None
        except OverflowError:
            raise ValueError("expected times in the years 1 to 9999.") from None
        except RecursionError:
            raise ValueError("expected JSON that is less nested.") from None

    def add_reply(self, batch_id: str, item: Item) -> None:
        """Like `add_item`, but quicker, for the few fields that a provider's line fills."""
        values = (
            batch_id,
            item.item_key,
            item.status,
            item.attempt or 1,
            1 if item.result_truncated else 0,
            item.model_name or "",
            item.error or "",
            item.stop_reason or "",
            _json(item.token_usage) if item.token_usage else "",
            item.result or "",
            _time(item.completed_at) if item.completed_at else "",
        )
        try:
            self._items_cursor.execute(_ADD_A_REPLY, values)
        except sqlite3.IntegrityError:
            raise RepeatedKey(_repeated("key", item.item_key)) from None

    def add_rows(self, batch_id: str, rows: Iterable[tuple[str, int, str]]) -> int:
        """Adds a table's keys, positions and reports, and returns how many."""
        last_key = ""

        def values() -> Iterator[tuple[str, str, int, str]]:
            nonlocal last_key
            for last_key, position, report in rows:
                yield batch_id, last_key, position, report

        try:
            return self._connection.executemany(_ADD_A_ROW, values()).rowcount
        except sqlite3.IntegrityError:
            raise RepeatedKey(f"expected each key once, but {last_key!r} is repeated.") from None

    def add_missing(self, batch_id: str, keys: Iterable[str], error: str) -> int:
        """Adds a failed item for each key that the batch lacks, and returns how many."""
        rows = ((batch_id, key, error) for key in keys)
        return self._connection.executemany(_ADD_IF_MISSING, rows).rowcount

    def count_an_attempt(self, batch_id: str, key: str) -> int:
        """Returns the item's attempts, with this one."""
        ((attempts,),) = self._connection.execute(
            "UPDATE subagent_batch_items SET attempt = attempt + 1 "
            "WHERE batch_id = ? AND item_key = ? RETURNING attempt",
            (batch_id, key),
        )
        return int(attempts)

    def remove_item(self, batch_id: str, key: str) -> None:
        self._connection.execute(
            "DELETE FROM subagent_batch_items WHERE batch_id = ? AND item_key = ?", (batch_id, key)
        )

    def remove_items(self, batch_id: str) -> None:
        self._connection.execute("DELETE FROM subagent_batch_items WHERE batch_id = ?", (batch_id,))

    def add_batch(
        self, batch_id: str, title: str, status: str, size: int, saved_at: datetime, is_over: bool
    ) -> bool:
        """After its items, whose times are its own. Returns whether they have any.

        If not, `saved_at` gives it a place in the list of batches.
        """
        query = "SELECT position FROM subagent_batch_items WHERE batch_id = ? LIMIT 1"
        (position,) = self._connection.execute(query, (batch_id,)).fetchone()
        if position is None:  # Either all items have one, or none.
            self._connection.execute(_IN_ORDER, (batch_id,))
            self._connection.execute(_NUMBER)
            self._connection.execute("DROP TABLE in_order")
        self.keep_positions_unique()
        created, updated, completed = self._connection.execute(
            "SELECT min(coalesce(created_at, started_at, completed_at, updated_at)), "
            "max(coalesce(updated_at, completed_at, started_at, created_at)), max(completed_at) "
            "FROM subagent_batch_items WHERE batch_id = ?",
            (batch_id,),
        ).fetchone()
        self._insert(
            "subagent_batches",
            id=batch_id,
            user_id=OWNER,
            thread_id=OWNER,
            title=title,
            status=status,
            total_items=size,
            created_at=created or sqlite_time(saved_at),
            updated_at=updated or sqlite_time(saved_at),
            completed_at=completed if is_over else None,
            # The table requires these, and no file has them.
            submission_key=batch_id,
            subagent_type="unknown",
            max_live_items=0,
            max_running_items=0,
            max_attempts=0,
            execution_spec="{}",
        )
        return created is not None

    def share_a_key(self, batch_id: str, other_id: str) -> bool:
        return bool(self._connection.execute(_A_SHARED_KEY, (batch_id, other_id)).fetchone())

    def first_key(self, batch_id: str) -> str:
        query = "SELECT item_key FROM subagent_batch_items WHERE batch_id = ? ORDER BY position"
        return str(self._connection.execute(f"{query} LIMIT 1", (batch_id,)).fetchone()[0])

    def add_login(self, email: str, password_hash: str, token: str) -> None:
        """Lets the batches' owner sign in to the site."""
        now = sqlite_time(datetime.now(UTC))
        self._insert(
            "users",
            id=OWNER,
            email=email,
            password_hash=password_hash,
            system_role="user",
            created_at=now,
            needs_setup=False,
            token_version=0,
        )
        self._insert(
            "personal_access_tokens",
            id=OWNER,
            user_id=OWNER,
            name=OWNER,
            token_digest=hashlib.sha256(token.encode()).hexdigest(),
            scopes=json.dumps(["threads:read"]),
            created_at=now,
        )

    def _insert(self, table: str, **row: Any) -> None:
        self._connection.execute(_insertion(table, tuple(row)), tuple(row.values()))


def _repeated(name: str, value: object) -> str:
    return (
        f"expected each {name} once in a batch, but {value!r} is repeated. "
        "Keep two runs, or two downloads of one, in two files."
    )


@lru_cache
def _insertion(table: str, columns: tuple[str, ...]) -> str:
    marks = ", ".join("?" * len(columns))
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"  # noqa: S608


def _natural_order(key: str) -> str:
    """So that `task-9` comes before `task-10`."""
    parts = _DIGITS.split(key.casefold())
    parts[1::2] = [digits.zfill(_LONGEST_NUMBER) for digits in parts[1::2]]
    return "".join(parts)


def _row(batch_id: str, item: Item) -> dict[str, Any]:
    """Without its nulls, each of which takes as long to bind as a short report."""
    row: dict[str, Any] = {}
    for name, value in msgspec.structs.asdict(item).items():
        if value is not None:
            row[name] = _STORED_AS[name](value) if name in _STORED_AS else value
    row["batch_id"], row["result_truncated"] = batch_id, 1 if item.result_truncated else 0
    row.setdefault("attempt", 1)
    return row


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


@lru_cache(maxsize=4_096)  # Many items share a time.
def _time(moment: datetime) -> str:
    return sqlite_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


_STORED_AS: dict[str, Callable[[Any], str]] = {
    "token_usage": _json,
    "acceptance_verdict": _json,
    "result_artifact": _json,
    # msgspec is quicker, but would write NaN as null.
    "acceptance_criteria": json.JSONEncoder(check_circular=False).encode,
    **dict.fromkeys(TIMES, _time),
}
