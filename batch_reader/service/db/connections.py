"""How a read gets a connection, survives a dead one, and hands it back."""

import atexit
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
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
    loan = _Loan(connection)
    token = _loan.set(loan)
    try:
        try:
            return loan.run(read)
        except (db.OperationalError, db.InterfaceError, sqlite3.OperationalError) as error:
            if str(error).startswith("Could not decode to UTF-8"):
                loan.is_lenient = True
            elif loan.is_in_callers_transaction or not _may_be_dead(connection, error):
                raise
            else:
                _discard_dead(connection)
        return loan.run(read)
    except db.Error as error:
        current_call().check()
        raise unavailable(error) from error
    finally:
        _loan.reset(token)
        loan.hand_back()


@contextmanager
def without_the_connection() -> Iterator[None]:
    """Inside `with_connection`, and outside any snapshot: lets others have it for a while."""
    loan = _loan.get()
    loan.guards.close()
    loan.hand_back()
    yield
    loan.guard()


class _Loan:
    """One read's use of this thread's connection."""

    def __init__(self, connection: BaseDatabaseWrapper) -> None:
        self._connection = connection
        self._was_closed = connection.connection is None
        self.is_in_callers_transaction = not self._was_closed and not connection.autocommit
        self.is_lenient = False  # To text that is no UTF-8. That doubles the cost of a fetch.
        self.guards = ExitStack()

    def run(self, read: Callable[[], _T]) -> _T:
        with self.guards:
            self.guard()
            return read()

    def guard(self) -> None:
        """SQLite has no statement timeout, and does not check that its text is UTF-8."""
        self.guards.enter_context(read_only(self._connection))
        if self._connection.vendor == "sqlite":
            driver = self._connection.connection
            driver.set_progress_handler(current_call().must_stop, _SQLITE_STEPS_BETWEEN_CHECKS)
            self.guards.callback(driver.set_progress_handler, None, 0)
            if self.is_lenient:
                self.guards.callback(setattr, driver, "text_factory", driver.text_factory)
                driver.text_factory = _lenient_utf8

    def hand_back(self) -> None:
        if self._was_closed:
            self._connection.close()
            self._connection.queries_log.clear()  # With DEBUG on, only a request would reset it.


_loan = ContextVar[_Loan]("loan")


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
    # Connections die together. Checked only when it lends one, the pool would pause after each.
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
