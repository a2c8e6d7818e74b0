"""The third read-only layer: the `DATABASES` entry for the host, and its limits."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import psycopg
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from psycopg import sql

from batches.locations import parse_location

MAX_CONNECTIONS = 10  # Per process. The host's own workers need the server's other slots.

# A wait for a connection and a statement, together, stay under 30 seconds.
CONNECT_TIMEOUT_SECONDS = 5
CONNECTION_WAIT_SECONDS = 10
STATEMENT_TIMEOUT_SECONDS = 15


class HostConnection(psycopg.Connection[Any]):
    has_our_settings = False

    @classmethod
    def connect(cls, conninfo: str = "", **kwargs: Any) -> Self:
        settings = kwargs.pop("settings") | {"default_transaction_read_only": "on"}
        kwargs["autocommit"] = True
        connection = super().connect(conninfo, **kwargs)
        # A pooler makes up the pid, and would pass a setting or a prepared statement on to its
        # other clients, DeerFlow among them. There, `read_only` sets each transaction.
        pid = connection.execute("SELECT pg_backend_pid()").fetchall()[0][0]
        connection.has_our_settings = pid == connection.info.backend_pid
        if connection.has_our_settings:
            connection.execute(_setting(settings, is_local=False))
        connection.prepare_threshold = 1 if connection.has_our_settings else None
        return connection


@contextmanager
def read_only(connection: BaseDatabaseWrapper) -> Iterator[None]:
    """Statements inside cannot write, even on a pooler's or a project's own connection.

    On PostgreSQL they are timed too. Afterwards the connection is as it was.
    """
    connection.ensure_connection()
    driver = connection.connection
    if connection.vendor == "postgresql" and not getattr(driver, "has_our_settings", False):
        settings = connection.settings_dict["OPTIONS"].get("settings", _timeout())
        # In a caller's transaction this is a savepoint, which cannot change the isolation.
        isolation = "ISOLATION LEVEL REPEATABLE READ" if connection.get_autocommit() else ""
        with transaction.atomic(connection.alias):
            with connection.cursor() as cursor:
                cursor.execute(f"SET TRANSACTION {isolation} READ ONLY")
                cursor.execute(_setting(settings, is_local=True))
            yield
            transaction.set_rollback(True, connection.alias)  # Which undoes the settings.
    elif connection.vendor == "sqlite" and driver.execute("PRAGMA query_only").fetchone() == (0,):
        driver.execute("PRAGMA query_only = ON")
        try:
            yield
        finally:
            driver.execute("PRAGMA query_only = OFF")
    else:
        yield


def host_database(url: str | Path, *, schema: str | None = None) -> dict[str, Any]:
    """A read-only `DATABASES` entry for DeerFlow's database, from its URL or file path."""
    location = parse_location(url)
    if isinstance(location, Path):
        return {
            "ENGINE": "batches.sqlite",
            "PATH": str(location),
            "NAME": f"{location.as_uri()}?mode=ro",
            "OPTIONS": {
                "timeout": STATEMENT_TIMEOUT_SECONDS,
                "init_command": "PRAGMA query_only = ON",
            },
        }
    settings = {"application_name": "batch-reader"}
    if "statement_timeout" not in location.get("options", ""):
        settings |= _timeout()
    if schema:
        settings["search_path"] = sql.Identifier(schema).as_string()
    entry = postgres_database(location)
    entry["OPTIONS"] = {
        "connect_timeout": CONNECT_TIMEOUT_SECONDS,
        # A server that vanishes cannot enforce its timeout, so TCP has to notice.
        "keepalives_idle": CONNECT_TIMEOUT_SECONDS,
        "keepalives_interval": 2,
        "tcp_user_timeout": CONNECTION_WAIT_SECONDS * 1000,
        **entry["OPTIONS"],
        "settings": settings,  # Not as start-up options, which PgBouncer refuses or drops.
        "pool": {
            "connection_class": HostConnection,
            "min_size": 0,
            "max_size": MAX_CONNECTIONS,
            "timeout": CONNECTION_WAIT_SECONDS,
            "max_idle": 60,
            # Give up early and let the next read try again: the back-off would delay recovery.
            "reconnect_timeout": 2,
        },
    }
    return entry | {"DISABLE_SERVER_SIDE_CURSORS": True}


def postgres_database(parameters: dict[str, str]) -> dict[str, Any]:
    """A plain `DATABASES` entry from libpq parameters."""
    options = dict(parameters)
    names = {
        "NAME": "dbname",
        "USER": "user",
        "PASSWORD": "password",
        "HOST": "host",
        "PORT": "port",
    }
    entry = {setting: options.pop(parameter, "") for setting, parameter in names.items()}
    return {"ENGINE": "django.db.backends.postgresql", **entry, "OPTIONS": options}


def _timeout() -> dict[str, str]:
    return {"statement_timeout": f"{STATEMENT_TIMEOUT_SECONDS}s"}


def _setting(settings: Mapping[str, str], *, is_local: bool) -> str:
    call = sql.SQL("set_config({}, {}, {})")
    calls = [call.format(name, value, is_local).as_string() for name, value in settings.items()]
    return f"SELECT {', '.join(calls)}"
