"""The tuned path: one item's columns. A long read repeats its two queries hundreds of times."""

from functools import lru_cache
from typing import Any

import psycopg
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

from batch_reader.service.db.compiled import Blank, CompiledQuery, batches_with_blanks
from batch_reader.service.db.visible import Visible, items_of
from batch_reader.service.scopes import identity_of


def fetch_item(
    visible: Visible, batch_id: str, position: int, columns: tuple[str, ...]
) -> dict[str, Any]:
    """The same as `visible.items(batch_id).values(*columns).get(position=position)`."""
    identity = identity_of(visible.viewer)
    query = _query(visible.database, tuple(identity), columns)
    params = query.params({"batch_id": batch_id, "position": position, **identity})
    row = _fetch_one(connections[visible.database], query.sql, params)
    return dict(zip(columns, query.converted(row), strict=True))


def _fetch_one(connection: BaseDatabaseWrapper, sql: str, params: list[Any]) -> Any:
    if connection.vendor != "postgresql":
        with connection.cursor() as cursor:
            return cursor.execute(sql, params).fetchone()
    # Django's cursors bind on the client, so PostgreSQL would plan each lookup anew. This one
    # prepares it, where the connection allows that.
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as binding:
        try:
            return binding.execute(sql, params).fetchone()
        except psycopg.errors.FeatureNotSupported:  # The host has changed a column's type since.
            # A rollback makes psycopg forget what it has prepared.
            with binding.connection.transaction(force_rollback=True):
                return binding.execute(sql, params, prepare=False).fetchone()


@lru_cache(maxsize=64)
def _query(database: str, identity: tuple[str, ...], columns: tuple[str, ...]) -> CompiledQuery:
    batches = batches_with_blanks(database, identity)
    # As an ordered range, which only the right index serves. For `=`, all three tie while the table
    # is small, and PostgreSQL would keep its choice as the table grows.
    items = items_of(batches, Blank("batch_id")).filter(
        position__gte=Blank("position"), position__lte=Blank("position")
    )
    return CompiledQuery(items.values_list(*columns)[:1])
