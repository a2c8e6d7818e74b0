"""How a read gets a connection, survives a dead one, and hands it back."""

import atexit
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import psycopg
from django import db
from django.apps import apps
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from psycopg_pool import PoolTimeout

from batch_reader.service.db.calls import current_call
from batch_reader.service.errors import unavailable
from batches.database import read_only

_T = TypeVar("_T")

# Trying again after one of these would only double the wait.
_TIMEOUTS = (
    PoolTimeout,
    psycopg.errors.ConnectionTimeout,
    psycopg.errors.LockNotAvailable,
    psycopg.errors.QueryCanceled,
)

_SQLITE_STEPS_BETWEEN_CHECKS = 100_000  # A millisecond or so.
_lenient_utf8 = partial(str, encoding="utf-8", errors="replace")

_aliases_used: set[str] = set()
_inherited: list[object] = []


def with_connection(alias: str, read: Callable[[], _T]) -> _T:
    """Run `read`, which must be safe to repeat, and leave this thread's connection as it was.

    Tools run on short-lived threads outside any request, where nothing else would hand it back.
    """
    if not (apps.ready and apps.is_installed("batches")):
        raise unavailable("Django is not set up with 'batches' in INSTALLED_APPS")
    if alias not in db.connections:
        raise unavailable(f"no database {alias!r} is configured")
    _aliases_used.add(alias)
    connection = db.connections[alias]
    borrowed = connection.connection is None
    in_callers_transaction = not borrowed and not connection.autocommit
    try:
        try:
            with read_only(connection):
                return _guarded(connection, read)
        except (db.OperationalError, db.InterfaceError) as error:
            if in_callers_transaction or not _may_be_dead(connection, error):
                raise
        _discard_dead(connection)
        with read_only(connection):
            return _guarded(connection, read)
    except db.Error as error:
        current_call().check()
        raise unavailable(error) from error
    finally:
        if borrowed:
            connection.close()
            connection.queries_log.clear()  # With DEBUG on, only a request would reset it.


def _guarded(connection: BaseDatabaseWrapper, read: Callable[[], _T]) -> _T:
    """SQLite has no statement timeout, and does not check that its text is UTF-8."""
    if connection.vendor != "sqlite":
        return read()
    connection.ensure_connection()
    driver = connection.connection
    text_factory = driver.text_factory
    driver.set_progress_handler(current_call().must_stop, _SQLITE_STEPS_BETWEEN_CHECKS)
    try:
        try:
            return read()
        except (db.OperationalError, sqlite3.OperationalError) as error:
            if not str(error).startswith("Could not decode to UTF-8"):
                raise
        driver.text_factory = _lenient_utf8  # Not from the start: it doubles the cost of a fetch.
        return read()
    finally:
        driver.text_factory = text_factory
        driver.set_progress_handler(None, 0)


@contextmanager
def one_snapshot(alias: str) -> Iterator[None]:
    """All statements inside see the same rows, so that totals and pages agree."""
    connection = db.connections[alias]
    if not connection.get_autocommit():  # The caller's own transaction, or that of `read_only`.
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(alias):
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield
    else:  # Not `atomic`, which a project may have set to take the write lock.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.connection.rollback()


def _may_be_dead(connection: BaseDatabaseWrapper, error: Exception) -> bool:
    return connection.vendor == "postgresql" and not isinstance(error.__cause__, _TIMEOUTS)


def _discard_dead(connection: BaseDatabaseWrapper) -> None:
    with suppress(db.Error):
        connection.close()
    # Connections die together. The pool's own check would back off between each of them.
    if pool := getattr(connection, "pool", None):
        pool.check()


def _open_pools() -> dict[str, Any]:
    from django.db.backends.postgresql.base import DatabaseWrapper

    return DatabaseWrapper._connection_pools  # type: ignore[attr-defined,no-any-return]


@atexit.register
def _close_pools() -> None:
    for alias in _aliases_used:
        if pool := _open_pools().pop(alias, None):
            pool.close()


def _abandon_inherited_pools() -> None:
    # Kept, not closed: their sockets are the parent's, and their threads did not come along.
    _inherited.extend(_open_pools().pop(alias, None) for alias in _aliases_used)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_inherited_pools)
