"""Django's SQLite backend, as a guest on the host's file.

It reuses connections within a burst of reads, since a new one parses the schema and has a cold
page cache. And it opens nothing that would lock the host out: see `wal_files`.
"""

import os
import sqlite3
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base, operations

from batches.sqlite.idle import idle
from batches.sqlite.wal_files import LOCKS_THE_HOST_OUT, would_lock_the_host_out


class DatabaseOperations(operations.DatabaseOperations):
    def convert_datetimefield_value(self, value: Any, *_: object) -> Any:
        return value  # `UTCDateTimeField` parses it, and does not raise on nonsense.


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        path = self.settings_dict["PATH"]
        try:
            status = os.stat(path)  # noqa: PTH116 - each call does this, and a Path is slow
            harmful = would_lock_the_host_out(path, status)
        except OSError as error:
            raise sqlite3.OperationalError(str(error)) from error
        if harmful:
            raise sqlite3.OperationalError(LOCKS_THE_HOST_OUT)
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
