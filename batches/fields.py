"""Field types for columns that SQLAlchemy wrote and Django's own fields would misread."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from django.core.exceptions import EmptyResultSet
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.lookups import Exact
from django.db.models.sql.compiler import SQLCompiler
from django.utils import timezone

from batches.stored import RawJSON, decode_json, decode_moment, is_storable
from batches.verdicts import decode_verdict

if TYPE_CHECKING:
    BooleanField = models.BooleanField[bool, bool]
    CharField = models.CharField[str, str]
    DateTimeField = models.DateTimeField[Any, Any]
    Field = models.Field[Any, Any]
    IntegerField = models.IntegerField[int, int]
    TextField = models.TextField[Any, Any]
else:
    from django.db.models import (
        BooleanField,
        CharField,
        DateTimeField,
        Field,
        IntegerField,
        TextField,
    )

_UNKNOWN_MOMENT = datetime.fromtimestamp(0, UTC)


class AsDeclared:
    """SQLite lets any column hold any type. This reads it as the type that it should have.

    Not for ids or positions: an index would no longer give their order.
    """

    on_sqlite = "CAST({} AS TEXT)"

    def select_format(self, compiler: SQLCompiler, sql: str, params: Any) -> tuple[str, Any]:
        is_sqlite = compiler.connection.vendor == "sqlite"
        return (self.on_sqlite.format(sql) if is_sqlite else sql), params


class HostTextField(AsDeclared, TextField):
    pass


class CountField(AsDeclared, IntegerField):
    on_sqlite = "CAST({} AS INTEGER)"


class FlagField(AsDeclared, BooleanField):
    on_sqlite = "(CAST({} AS INTEGER) <> 0)"


class NameField(CharField):
    """An id or a name. Text that cannot be stored matches nothing, where it would raise."""


@NameField.register_lookup
class StorableExact(Exact):
    def as_sql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> Any:
        if isinstance(self.rhs, str) and not is_storable(self.rhs):
            raise EmptyResultSet
        return super().as_sql(compiler, connection)


class LabelField(AsDeclared, NameField):
    """A short text that is no id."""


class HostJSONField(Field):
    """A `json` column, fetched as text and decoded here.

    It has no key lookups: in PostgreSQL one stored `\\u0000` makes them raise for the whole query.
    """

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "json"

    def select_format(self, compiler: SQLCompiler, sql: str, params: Any) -> tuple[str, Any]:
        return (f"({sql})::text" if compiler.connection.vendor == "postgresql" else sql), params

    def from_db_value(self, value: RawJSON, *_: object) -> Any:
        return decode_json(value)


class VerdictField(HostJSONField):
    """Validates on the way in, so that a verdict's unknown keys reach no other code."""

    def from_db_value(self, value: RawJSON, *_: object) -> Any:
        return decode_verdict(value)


class UTCDateTimeField(AsDeclared, DateTimeField):
    """Always aware and in UTC, whatever `TIME_ZONE` and `USE_TZ` say."""

    def select_format(self, compiler: SQLCompiler, sql: str, params: Any) -> tuple[str, Any]:
        if compiler.connection.vendor != "postgresql":
            return super().select_format(compiler, sql, params)
        # psycopg raises on a year that Python lacks, such as 'infinity'.
        known = f"{sql} BETWEEN '0001-01-03' AND '9999-12-29'"
        return f"(CASE WHEN {known} THEN {sql} AT TIME ZONE 'UTC' END)", (*params, *params)

    def from_db_value(
        self, value: datetime | str | None, expression: object, connection: BaseDatabaseWrapper
    ) -> datetime | None:
        if isinstance(value, datetime) and value.tzinfo and value.tzinfo is connection.timezone:
            value = value.replace(tzinfo=None)  # Django's own SQLite backend assumed that zone.
        return decode_moment(value) or (None if self.null else _UNKNOWN_MOMENT)

    def get_db_prep_value(
        self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False
    ) -> datetime | str | None:
        moment: datetime | None = value if prepared else self.get_prep_value(value)
        if moment is None:
            return None
        if timezone.is_naive(moment):
            moment = timezone.make_aware(moment, timezone.get_default_timezone())
        if connection.vendor == "postgresql":
            return moment
        # SQLite compares text, and the host always writes six decimals.
        return moment.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "microseconds")
