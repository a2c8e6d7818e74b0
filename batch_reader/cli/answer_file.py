"""The command's answers on disk: a Django cache in one private SQLite file.

Django's own file cache lists its whole folder at every write, which takes quadratic time.
"""

import json
import sqlite3
import threading
from pathlib import Path
from typing import Any

from django.core.cache import BaseCache

MAX_ANSWERS = 200_000  # Two questions to the largest batch. The oldest go first.


class AnswerFile(BaseCache):
    """It has only `get`, `set` and `delete`, and its values are JSON."""

    def __init__(self, path: Path) -> None:
        super().__init__({})
        path.touch(mode=0o600)
        self._lock = threading.Lock()
        self._database = sqlite3.connect(path, timeout=30, check_same_thread=False)
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value TEXT NOT NULL)"
        )

    def get(self, key: Any, default: Any = None, version: int | None = None) -> Any:
        with self._lock:
            row = self._database.execute(
                "SELECT value FROM answers WHERE key = ?", [key]
            ).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, key: Any, value: Any, timeout: Any = None, version: int | None = None) -> None:
        stored = json.dumps(value, ensure_ascii=False)
        with self._lock, self._database as database:
            newest = database.execute("REPLACE INTO answers VALUES (?, ?)", [key, stored]).lastrowid
            database.execute("DELETE FROM answers WHERE rowid <= ? - ?", [newest, MAX_ANSWERS])

    def delete(self, key: Any, version: int | None = None) -> bool:
        with self._lock, self._database as database:
            return bool(database.execute("DELETE FROM answers WHERE key = ?", [key]).rowcount)

    def close(self, **kwargs: Any) -> None:
        with self._lock:
            self._database.close()
