"""System checks: is the project wired up, and has the host the tables that we map?"""

from collections.abc import Iterator, Sequence
from typing import Any

from django.apps import apps
from django.core.checks import CheckMessage, Error
from django.db import DatabaseError, connections, router
from django.db.models import Model
from psycopg.errors import InsufficientPrivilege

from batches.database import read_only
from batches.router import HostRouter, host_alias


def check_configuration(**kwargs: Any) -> list[CheckMessage]:
    errors: list[CheckMessage] = []
    alias = host_alias()
    if alias not in connections:
        errors.append(
            Error(
                f"DATABASES has no entry {alias!r} for DeerFlow's database.",
                hint=f"Set DATABASES[{alias!r}] = batches.database.host_database(url), "
                "or name another entry in BATCH_READER['DATABASE'].",
                id="batches.E001",
            )
        )
    if not any(isinstance(each, HostRouter) for each in router.routers):
        errors.append(
            Error(
                "The router that keeps writes and migrations off DeerFlow's database is missing.",
                hint="Put 'batches.router.HostRouter' first in DATABASE_ROUTERS.",
                id="batches.E002",
            )
        )
    return errors


def check_host_tables(databases: Sequence[str] | None = None, **kwargs: Any) -> list[CheckMessage]:
    alias = host_alias()
    if alias not in (databases or ()):
        return []
    try:
        with read_only(connections[alias]):
            tables = connections[alias].introspection.table_names(include_views=True)
    except DatabaseError as error:
        return [
            Error(
                f"DeerFlow's database does not answer: {error}",
                hint="Check its URL or path, the login, and that the server is running.",
                id="batches.E003",
            )
        ]
    models = list(apps.get_app_config("batches").get_models())
    if absent := [model._meta.db_table for model in models if model._meta.db_table not in tables]:
        return [_missing_tables(absent, connections[alias].vendor)]
    return [error for model in models for error in _column_errors(model, alias)]


def _missing_tables(tables: list[str], vendor: str) -> Error:
    hint = "Check that this is DeerFlow's database, from a version that has batches."
    if vendor == "postgresql":
        hint += (
            " If DeerFlow has a postgres_schema, give it as BATCH_READER_DATABASE_SCHEMA or "
            "host_database(url, schema=...), and grant the role USAGE on it."
        )
    return Error(f"The database has no table {' or '.join(tables)}.", hint, id="batches.E004")


def _column_errors(model: type[Model], alias: str) -> Iterator[Error]:
    table = model._meta.db_table
    missing: list[str] = []
    forbidden: list[str] = []
    # One probe a column, because introspection needs the right to read them all.
    for field in model._meta.fields:
        try:
            with read_only(connections[alias]):
                list(model._base_manager.using(alias).values_list(field.attname)[:1])
        except DatabaseError as error:
            denied = isinstance(error.__cause__, InsufficientPrivilege)
            (forbidden if denied else missing).append(field.attname)
    if missing:
        yield Error(
            f"The table {table} lacks {', '.join(missing)}.",
            hint="This DeerFlow is too old. Upgrade it and let it migrate to 0021 or later.",
            id="batches.E005",
        )
    if forbidden:
        yield Error(
            f"The role may not read all public columns of {table}.",
            hint=f"GRANT SELECT ({', '.join(forbidden)}) ON {table} TO the role.",
            id="batches.E006",
        )
