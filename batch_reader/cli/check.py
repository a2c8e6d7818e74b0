"""`batch-reader check`: what we are connected to, or why not and what to do."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psycopg
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from batch_reader import environment
from batch_reader.accounts.access import missing_grants
from batch_reader.cli.loading import exports_for, load_exports, warn_of_gaps
from batch_reader.deerflow.checkout import Checkout
from batch_reader.deerflow.config import USUAL_FILE
from batch_reader.deerflow.entries import mistakes_in, our_entries
from batch_reader.service import BatchReader, Operator
from batch_reader.service.catalog.batches import BatchFilter, counted_batches
from batch_reader.service.text.shortening import printable
from batches.database import HostConnection, read_only
from batches.locations import parse_location
from batches.router import DEFAULT_HOST_ALIAS
from batches.sqlite.wal_files import LOCKS_THE_HOST_OUT, would_lock_the_host_out

_URL = f"{environment.PREFIX}DATABASE_URL"
_NO_TABLES = "batches.E004"
# From a word in libpq's message to the fix. A failed connection has no SQLSTATE.
_CONNECTION_FIXES = {
    "password": "Correct the user and password in {url}.",
    "role ": "Correct the user in {url}, or create that role with LOGIN.",
    "pg_hba": "Allow this client in the server's pg_hba.conf, or add the sslmode that it asks for.",
    "startup parameter": "Take `options` out of {url}, since the pooler refuses them.",
    "certificate": "Check sslmode and sslrootcert in {url}.",
    "SSL": "Turn TLS on at the server, or check sslmode in {url}.",
    'database "': "Correct the database name in {url}, and grant the role CONNECT.",
}


class Advice(NamedTuple):
    """The fixes that depend on who named the database: our variable, or DeerFlow's config."""

    url: str
    no_file: str
    no_tables: str | None = None


_FOR_OUR_VARIABLE = Advice(_URL, f"Set {_URL} to DeerFlow's file, usually {USUAL_FILE}.")
_FOR_DEERFLOWS_CONFIG = Advice(
    url="DeerFlow's database.postgres_url",
    no_file="Start DeerFlow once, which creates it. If DeerFlow runs in Docker, leave --deerflow "
    f"out and set {_URL} to $DEER_FLOW_HOME/data/deerflow.db.",
    no_tables="Start DeerFlow once, which creates its tables. If it has run, upgrade it.",
)


def run(files: list[str], deerflow: Path | None) -> None:
    if deerflow:
        _check_deerflow(Checkout.read(deerflow))
    elif paths := exports_for(files):
        _check_exports(paths)
    else:
        _check_the_database(_FOR_OUR_VARIABLE)


def _check_deerflow(checkout: Checkout) -> None:
    _print_fact("Config", checkout.config_path)
    tools = [entry for entry in our_entries(checkout) if entry.section == "tools"]
    _print_fact("Our tools in it", len(tools))
    problems = [_failure(*mistake) for mistake in mistakes_in(checkout)]
    try:
        _check_the_database(_FOR_DEERFLOWS_CONFIG)
    except ImproperlyConfigured as problem:
        problems.append(problem)
    if problems:
        raise ImproperlyConfigured("\n".join(map(str, problems)))


def _check_exports(paths: Sequence[Path]) -> None:
    loaded = load_exports(paths)
    _print_fact("Files", len({batch.path for batch in loaded.batches}))
    _print_fact("Batches", len(loaded.batches))
    warn_of_gaps(loaded)


def _check_the_database(advice: Advice) -> None:
    environment.set_up_django(environment.host_database_entry(), environment.reader_settings())
    from batches.checks import check_host_tables  # It needs Django set up.

    connection = connections[DEFAULT_HOST_ALIAS]
    location = parse_location(environment.host_location().url)
    if isinstance(location, Path):
        facts = _inspect_sqlite(connection, location, advice)
    else:
        facts = _inspect_postgres(connection, advice)
    for name, value in facts.items():
        _print_fact(name, value)
    problems = []
    for error in check_host_tables([DEFAULT_HOST_ALIAS]):
        fix = advice.no_tables if error.id == _NO_TABLES else None
        problems.append(f"{error.msg}\nFix: {fix or error.hint}")
    if not problems:
        _print_fact(
            "Batches", BatchReader().session(Operator()).read(counted_batches, BatchFilter())[0]
        )
    with read_only(connection):
        for grant in missing_grants():
            problems.append(
                "The role may not read all that decides who signs in, so the site refuses "
                f"DeerFlow's accounts.\nFix: {grant} TO the role."
            )
    connection.close()
    if problems:
        raise ImproperlyConfigured("\n".join(problems))


def _print_fact(name: str, value: object) -> None:
    print(f"{name + ':':<19}{printable(str(value))}", flush=True)


def _failure(cause: str, fix: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{cause}\nFix: {fix}")


def _inspect_sqlite(connection: BaseDatabaseWrapper, path: Path, advice: Advice) -> dict[str, str]:
    if not path.exists():
        raise _failure(f"{path} does not exist.", advice.no_file)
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
        raise _failure(f"{path} cannot be read: {error}.", _FOR_OUR_VARIABLE.no_file) from error
    return {"Connected to": f"SQLite {version}, {path}", "Read-only": "yes" if query_only else "no"}


def _inspect_postgres(connection: BaseDatabaseWrapper, advice: Advice) -> dict[str, str]:
    # Not through the pool, which would hide the cause behind a timeout.
    try:
        with HostConnection.connect(**connection.get_connection_params()) as direct:
            info = direct.info
            place = f"database {info.dbname} at {info.host}:{info.port} as {info.user}"
            uses_tls = direct.pgconn.ssl_in_use
    except psycopg.Error as error:
        fixes = (fix for word, fix in _CONNECTION_FIXES.items() if word in str(error))
        fix = next(fixes, "Check the host and port in {url}, and that the server is running.")
        raise _failure(
            f"Cannot connect: {str(error).strip()}", fix.format(url=advice.url)
        ) from error
    names = ["server_version", "search_path", "statement_timeout", "transaction_read_only"]
    with read_only(connection), connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(['current_setting(%s)'] * len(names))}", names)
        version, schemas, timeout, is_read_only = cursor.fetchone()
    return {
        "Connected to": f"PostgreSQL {version.split()[0]}, {place}",
        "TLS": "yes" if uses_tls else "no",
        "Search path": schemas,
        "Statement timeout": "none" if timeout == "0" else timeout,
        "Read-only": "yes" if is_read_only == "on" else "no",
    }
