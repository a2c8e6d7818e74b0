"""`batch-reader check`: what we are connected to, or why not and what to do."""

import os
from collections.abc import Sequence
from pathlib import Path

import psycopg
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from batch_reader import environment
from batch_reader.cli.loading import exports_for, load_exports, warn_of_gaps
from batch_reader.deerflow.config import USUAL_FILE
from batch_reader.service import BatchReader, Operator
from batch_reader.service.catalog.batches import BatchFilter, counted_batches
from batch_reader.service.reports.shortening import printable
from batches.database import HostConnection
from batches.locations import parse_location
from batches.router import DEFAULT_HOST_ALIAS
from batches.sqlite.wal_files import LOCKS_THE_HOST_OUT, would_lock_the_host_out

_URL = f"{environment.PREFIX}DATABASE_URL"
# From a word in libpq's message to the fix. A failed connection has no SQLSTATE.
_CONNECTION_FIXES = {
    "password": f"Correct the user and password in {_URL}.",
    "role ": f"Correct the user in {_URL}, or create that role with LOGIN.",
    "pg_hba": "Allow this client in the server's pg_hba.conf, or add the sslmode that it asks for.",
    "certificate": f"Check sslmode and sslrootcert in {_URL}.",
    "SSL": f"Turn TLS on at the server, or check sslmode in {_URL}.",
    'database "': f"Correct the database name in {_URL}, and grant the role CONNECT.",
}


def run(files: list[str]) -> None:
    if paths := exports_for(files):
        _check_exports(paths)
    else:
        _check_the_database()


def _check_exports(paths: Sequence[Path]) -> None:
    loaded = load_exports(paths)
    _print_fact("Files", len({batch.path for batch in loaded.batches}))
    _print_fact("Batches", len(loaded.batches))
    warn_of_gaps(loaded.batches)


def _check_the_database() -> None:
    environment.set_up_django(environment.host_database_entry(), environment.reader_settings())
    from batches.checks import check_host_tables  # It needs Django set up.

    connection = connections[DEFAULT_HOST_ALIAS]
    location = parse_location(environment.host_location().url)
    if isinstance(location, Path):
        facts = _inspect_sqlite(connection, location)
    else:
        facts = _inspect_postgres(connection)
    for name, value in facts.items():
        _print_fact(name, value)
    problems = [f"{each.msg}\nFix: {each.hint}" for each in check_host_tables([DEFAULT_HOST_ALIAS])]
    if not problems:
        _print_fact(
            "Batches", BatchReader().session(Operator()).read(counted_batches, BatchFilter())[0]
        )
    connection.close()
    if facts["Read-only"] != "yes":
        problems.append(
            "The connection could write: a pooler such as PgBouncer dropped our start-up options.\n"
            "Fix: give batch-reader a role of its own (never DeerFlow's), and ALTER ROLE it to SET "
            "default_transaction_read_only, statement_timeout and, with a schema, search_path."
        )
    if problems:
        raise ImproperlyConfigured("\n".join(problems))


def _print_fact(name: str, value: object) -> None:
    print(f"{name + ':':<19}{printable(str(value))}", flush=True)


def _failure(cause: str, fix: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{cause}\nFix: {fix}")


def _inspect_sqlite(connection: BaseDatabaseWrapper, path: Path) -> dict[str, str]:
    point_at_the_file = f"Set {_URL} to DeerFlow's file, usually {USUAL_FILE}."
    if not path.is_file():
        state = "is a folder with no .jsonl file" if path.is_dir() else "does not exist"
        raise _failure(f"{path} {state}.", point_at_the_file)
    if not os.access(path, os.R_OK):
        raise _failure(f"This user may not read {path}.", "Run as DeerFlow's user or group.")
    if would_lock_the_host_out(str(path), path.stat()):
        raise _failure(
            f"{LOCKS_THE_HOST_OUT}.", "Run as DeerFlow's OS user, or start DeerFlow first."
        )
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT sqlite_version(), query_only FROM pragma_query_only")
            version, query_only = cursor.fetchone()
            cursor.execute("SELECT count(*) FROM sqlite_master")
    except DatabaseError as error:
        if "not a database" not in str(error) and not os.access(path.parent, os.W_OK):
            raise _failure(
                f"{path} is in WAL mode, and to open it SQLite has to create its -wal and -shm "
                "files in a folder that this user may not write.",
                "Start DeerFlow, which keeps those files in place.",
            ) from error
        raise _failure(f"{path} cannot be read: {error}.", point_at_the_file) from error
    return {"Connected to": f"SQLite {version}, {path}", "Read-only": "yes" if query_only else "no"}


def _inspect_postgres(connection: BaseDatabaseWrapper) -> dict[str, str]:
    # Not through the pool, which would hide the cause behind a timeout.
    try:
        with HostConnection.connect(**connection.get_connection_params()) as direct:
            names = ("server_version", "search_path", "statement_timeout", "transaction_read_only")
            version, schemas, timeout, read_only = (
                direct.execute("SELECT current_setting(%s)", [name]).fetchall()[0][0]
                for name in names
            )
            info = direct.info
            return {
                "Connected to": f"PostgreSQL {version.split()[0]}, database {info.dbname} "
                f"at {info.host}:{info.port} as {info.user}",
                "TLS": "yes" if direct.pgconn.ssl_in_use else "no",
                "Search path": schemas,
                "Statement timeout": "none" if timeout == "0" else timeout,
                "Read-only": "yes" if read_only == "on" else "no",
            }
    except psycopg.Error as error:
        fixes = (fix for word, fix in _CONNECTION_FIXES.items() if word in str(error))
        fix = next(fixes, f"Check the host and port in {_URL}, and that the server is running.")
        raise _failure(f"Cannot connect: {str(error).strip()}", fix) from error
