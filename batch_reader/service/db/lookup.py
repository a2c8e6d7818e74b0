"""The tuned path: one item's columns, by a query that is compiled once.

Compiling a queryset takes longer than running it, and a long read repeats the same two queries
hundreds of times. The SQL is still the ORM's, from the same scoped queryset as any other read.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import psycopg
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression

from batch_reader.service.db.visible import Visible, batches_of, items_of
from batch_reader.service.errors import NotFound
from batch_reader.service.scopes import identity_of
from batches.stored import is_storable


class Parameter(Expression):
    """A named blank in a query, which each lookup fills in."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def as_sql(self, *_: Any, **__: Any) -> Any:
        return "%s", (self,)


@dataclass(frozen=True)
class _Compiled:
    sql: str
    params: tuple[Any, ...]
    convert: Callable[[Any], Any]


def fetch_item(
    visible: Visible, batch_id: str, position: int, columns: tuple[str, ...]
) -> dict[str, Any]:
    """The same as `visible.items(batch_id).values(*columns).get(position=position)`."""
    identity = identity_of(visible.viewer)
    if not all(map(is_storable, (batch_id, *identity.values()))):
        raise NotFound
    values = {"batch_id": batch_id, "position": position, **identity}
    query = _compile(visible.database, tuple(identity), columns)
    params = [values[each.name] if isinstance(each, Parameter) else each for each in query.params]
    row = _fetch_one(connections[visible.database], query.sql, params)
    if row is None:
        raise NotFound
    return dict(zip(columns, query.convert(row), strict=True))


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
def _compile(database: str, identity: tuple[str, ...], columns: tuple[str, ...]) -> _Compiled:
    batches = batches_of(database, {name: Parameter(name) for name in identity})
    # As an ordered range, which only the right index serves. For `=`, all three tie while the table
    # is small, and PostgreSQL would keep its choice as the table grows.
    items = items_of(batches, Parameter("batch_id")).filter(
        position__gte=Parameter("position"), position__lte=Parameter("position")
    )
    compiler = items.values_list(*columns)[:1].query.get_compiler(database)
    sql, params = compiler.as_sql()
    converters = compiler.get_converters([selected[0] for selected in compiler.select])
    return _Compiled(
        sql, tuple(params), lambda row: next(compiler.apply_converters([row], converters))
    )
