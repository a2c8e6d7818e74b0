"""The third read-only layer: the `DATABASES` entry for the host, and its limits."""

import re
from pathlib import Path
from typing import Any, Self

import psycopg

from batches.locations import parse_location

MAX_CONNECTIONS = 10  # Per process. The host's own workers need the server's other slots.

# A wait for a connection and a statement, together, stay under 30 seconds.
CONNECT_TIMEOUT_SECONDS = 5
CONNECTION_WAIT_SECONDS = 10
STATEMENT_TIMEOUT_SECONDS = 15


class HostConnection(psycopg.Connection[Any]):
    @classmethod
    def connect(cls, conninfo: str = "", **kwargs: Any) -> Self:
        try:
            connection = super().connect(conninfo, **kwargs)
        except psycopg.OperationalError as error:
            if "unsupported startup parameter" not in str(error):
                raise
            # PgBouncer. A session-level SET would leak to its other clients, DeerFlow among them,
            # so there the settings stand on the role, and `batch-reader check` reports them.
            kwargs["options"] = None
            connection = super().connect(conninfo, **kwargs)
        # Statements can be prepared only in a session that is ours. A pooler makes up its pid.
        pid = connection.execute("SELECT pg_backend_pid()").fetchall()[0][0]
        connection.prepare_threshold = 1 if pid == connection.info.backend_pid else None
        return connection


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
    entry = postgres_database(location)
    entry["OPTIONS"] = {
        "connect_timeout": CONNECT_TIMEOUT_SECONDS,
        # A server that vanishes cannot enforce its timeout, so TCP has to notice.
        "keepalives_idle": CONNECT_TIMEOUT_SECONDS,
        "keepalives_interval": 2,
        "tcp_user_timeout": CONNECTION_WAIT_SECONDS * 1000,
        **entry["OPTIONS"],
        "options": _startup_options(location.get("options", ""), schema),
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


def _startup_options(from_url: str, schema: str | None) -> str:
    # The last setting wins: the URL may change the timeout, but not the schema or read-only.
    options = [
        "-c application_name=batch-reader",  # As a parameter, PgBouncer would pass it to others.
        f"-c statement_timeout={STATEMENT_TIMEOUT_SECONDS}s",
        from_url,
    ]
    if schema:
        identifier = '"' + schema.replace('"', '""') + '"'
        options.append("-c search_path=" + re.sub(r"([\s\\])", r"\\\1", identifier))
    options.append("-c default_transaction_read_only=on")
    return " ".join(filter(None, options))
