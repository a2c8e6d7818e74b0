"""The second read-only layer: the host's tables are routed for reading and never migrated."""

from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model

DEFAULT_HOST_ALIAS = "deerflow"


def host_alias() -> str:
    """The entry of `DATABASES` that is DeerFlow's."""
    return str(getattr(settings, "BATCH_READER", {}).get("DATABASE", DEFAULT_HOST_ALIAS))


class HostRouter:
    def db_for_read(self, model: type[Model], **hints: Any) -> str | None:
        from batches.readonly import HostModel  # Routers can load before the apps do.

        if not issubclass(model, HostModel):
            return None
        instance = hints.get("instance")
        return (isinstance(instance, HostModel) and instance._state.db) or host_alias()

    def db_for_write(self, model: type[Model], **hints: Any) -> None:
        from batches.readonly import HostModel, ReadOnlyError

        if issubclass(model, HostModel):
            raise ReadOnlyError

    def allow_migrate(self, db: str, app_label: str, **hints: Any) -> bool | None:
        from batches.readonly import HostModel

        if app_label == "batches" or issubclass(hints.get("model", Model), HostModel):
            return False
        # A project that shares `default` with the host still migrates its own tables there.
        return False if db == host_alias() != DEFAULT_DB_ALIAS else None
