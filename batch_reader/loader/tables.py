"""Writing the temporary database. It is ours alone: no host's database is ever opened here."""

import hashlib
import json
import sqlite3
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from batch_reader.host_schema import ddl, sqlite_time
from batch_reader.loader.lines import ExportedItem
from batch_reader.service.db.stored_item import PUBLIC_FIELDS

OWNER = "default"  # The user and the thread of every batch, as on a host without logins.

# Nothing here outlives a failure, so it needs no journal. Large pages take fewer writes.
_SETTINGS = "PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
# The items' public columns, without the host's primary key. An item's id is part of its windows
# and so must stay, and two downloads of one batch have the same ids.
_WITHOUT_THE_KEY = f"""
ALTER TABLE subagent_batch_items RENAME TO as_on_the_host;
CREATE TABLE subagent_batch_items AS SELECT {", ".join(PUBLIC_FIELDS)} FROM as_on_the_host;
DROP TABLE as_on_the_host;
CREATE UNIQUE INDEX items_by_key ON subagent_batch_items (batch_id, item_key);
CREATE UNIQUE INDEX items_by_position ON subagent_batch_items (batch_id, position);
"""  # noqa: S608
_ADD_ITEM = f"INSERT INTO subagent_batch_items VALUES ({', '.join('?' * len(PUBLIC_FIELDS))})"  # noqa: S608

_encode = msgspec.json.Encoder().encode


class ExportTables:
    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path)

    def create(self) -> None:
        self._connection.executescript(_SETTINGS + ddl("sqlite") + _WITHOUT_THE_KEY)

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._connection.close()

    def add_item(self, batch_id: str, item: ExportedItem) -> None:
        """Raises `ValueError` with what was expected, if the item cannot be stored."""
        try:
            self._connection.execute(_ADD_ITEM, _row(batch_id, item))
        except sqlite3.IntegrityError as error:
            name = "position" if "position" in str(error) else "item_key"
            raise ValueError(
                f"expected each {name} once in a batch, but {getattr(item, name)!r} is repeated. "
                "Keep two downloads of one batch in two files."
            ) from None
        except OverflowError:
            raise ValueError("expected times from the year 1 to 9999 in UTC.") from None
        except RecursionError:
            raise ValueError("expected JSON that is nested less deeply.") from None

    def add_batch(
        self, batch_id: str, title: str, status: str, size: int, saved_at: datetime, is_over: bool
    ) -> None:
        """Its times are those of its items, or else `saved_at`."""
        created, updated, completed = self._connection.execute(
            "SELECT min(created_at), max(updated_at), max(completed_at) "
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
        columns, marks = ", ".join(row), ", ".join("?" * len(row))
        statement = f"INSERT INTO {table} ({columns}) VALUES ({marks})"  # noqa: S608
        self._connection.execute(statement, list(row.values()))


def _row(batch_id: str, item: ExportedItem) -> tuple[Any, ...]:
    """In the order of `PUBLIC_FIELDS`."""
    return (
        item.id,
        batch_id,
        item.item_key,
        item.position,
        item.status,
        1 if item.attempt is None else item.attempt,
        item.model_name,
        item.result_preview,
        bool(item.result_truncated),
        item.error,
        item.stop_reason,
        _encode(item.token_usage).decode(),
        json.dumps(item.acceptance_criteria),  # msgspec is quicker, but would write NaN as null.
        _time(item.started_at),
        _time(item.completed_at),
        _time(item.created_at),
        _time(item.updated_at),
        _encode(item.acceptance_verdict).decode(),
        item.result,
    )


def _time(moment: datetime | None) -> str | None:
    if moment is None:
        return None
    return sqlite_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
