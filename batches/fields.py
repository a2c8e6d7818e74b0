"""Field types for columns that SQLAlchemy wrote and Django's own fields would misread."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from django.core.exceptions import EmptyResultSet
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.lookups import Exact
from django.db.models.sql.compiler import SQLCompiler
from django.utils import timezone

from batches.stored import RawJSON, decode_json, is_storable
from batches.verdicts import decode_verdict

if TYPE_CHECKING:
    CharField = models.CharField[str, str]
    DateTimeField = models.DateTimeField[Any, Any]
    Field = models.Field[Any, Any]
else:
    from django.db.models import CharField, DateTimeField, Field


class NameField(CharField):
    """An id, key or status. Text that cannot be stored matches nothing, where it would raise."""


@NameField.register_lookup
class StorableExact(Exact):
    def as_sql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> Any:
        if isinstance(self.rhs, str) and not is_storable(self.rhs):
            raise EmptyResultSet
        return super().as_sql(compiler, connection)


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


class UTCDateTimeField(DateTimeField):
    """Always aware and in UTC, whatever `TIME_ZONE` and `USE_TZ` say."""

    def select_format(self, compiler: SQLCompiler, sql: str, params: Any) -> tuple[str, Any]:
        if compiler.connection.vendor == "postgresql":
            sql = f"({sql} AT TIME ZONE 'UTC')"
        return sql, params

    def get_internal_type(self) -> str:
        return "UTCDateTimeField"  # Keeps the backends' own time zone conversion away.

    def from_db_value(self, value: datetime | str | None, *_: object) -> datetime | None:
        if value is None:
            return None
        if isinstance(value, str):
            value = datetime.fromisoformat(value)
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)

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
