"""SQLite connections that wait a moment for the next read of a burst.

Only a moment: while one is open, the host cannot fold its WAL into the database as it exits.
"""

import atexit
import os
import sqlite3
import threading

from batches.database import MAX_CONNECTIONS

IDLE_SECONDS = 0.25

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
