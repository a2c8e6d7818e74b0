"""Django's SQLite backend, keeping a closed connection for a moment in case it is wanted again.

A new connection parses the schema and has a cold page cache, which is most of a window's cost.
Idle ones are not kept for long, or they would stop DeerFlow from folding its WAL in as it exits.
"""

import atexit
import os
import sqlite3
import threading
from pathlib import Path
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base

from batches.database import MAX_CONNECTIONS

IDLE_SECONDS = 2

# A file as it was when opened. One that was replaced or overwritten since does not compare equal.
FileState = tuple[str, int, int]


class IdleConnections:
    def __init__(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[tuple[FileState, sqlite3.Connection]] = []
        self._sweep: threading.Timer | None = None

    def take(self, state: FileState) -> sqlite3.Connection | None:
        with self._lock:
            for index in reversed(range(len(self._idle))):
                if self._idle[index][0] == state:
                    return self._idle.pop(index)[1]
        return None

    def keep(self, state: FileState, connection: sqlite3.Connection) -> None:
        with self._lock:
            self._idle.append((state, connection))
            if len(self._idle) > MAX_CONNECTIONS:
                self._idle.pop(0)[1].close()
            if self._sweep is None:
                self._sweep = threading.Timer(IDLE_SECONDS, self.close_all)
                self._sweep.daemon = True
                self._sweep.start()

    def close_all(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].close()
            if self._sweep:
                self._sweep.cancel()
            self._sweep = None


idle = IdleConnections()
atexit.register(idle.close_all)
if hasattr(os, "register_at_fork"):  # A SQLite connection must not cross a fork.
    os.register_at_fork(before=idle.close_all, after_in_child=idle.start_afresh)


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        path = self.settings_dict["PATH"]
        try:
            status = Path(path).stat()
        except OSError as error:
            raise sqlite3.OperationalError(str(error)) from error
        self._file_state = (path, status.st_ino, status.st_mtime_ns)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        return idle.take(self._file_state) or super().get_new_connection(conn_params)

    def create_cursor(self, name: str | None = None) -> Any:
        cursor = super().create_cursor(name)
        self._cursors.add(cursor)
        return cursor

    def _close(self) -> None:
        # An open cursor or transaction would pin the next reader to an old snapshot.
        for cursor in self._cursors:
            cursor.close()
        if self.in_atomic_block or self.connection.in_transaction:
            self.connection.close()
        else:
            idle.keep(self._file_state, self.connection)
