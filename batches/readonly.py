"""The first of three layers that keep the host's tables unwritten: models and querysets."""

from typing import Any, ClassVar, NoReturn, TypeVar

from django.db import models

_Model = TypeVar("_Model", bound=models.Model)


class ReadOnlyError(Exception):
    """Something tried to write to one of DeerFlow's tables."""

    def __init__(self, message: str = "DeerFlow's tables are read-only.") -> None:
        super().__init__(message)


def _refuse(*args: Any, **kwargs: Any) -> NoReturn:
    raise ReadOnlyError


_refuse.alters_data = True  # type: ignore[attr-defined]


class ReadOnlyQuerySet(models.QuerySet[_Model]):
    # The async twins call these. The private ones are what Model.save and cascades use.
    create = get_or_create = update_or_create = bulk_create = _insert = _refuse
    update = bulk_update = _update = select_for_update = _refuse
    delete = _raw_delete = _refuse


class HostModel(models.Model):
    """A table that DeerFlow owns."""

    objects = ReadOnlyQuerySet.as_manager()

    class Meta:
        abstract = True
        managed = False
        base_manager_name = "objects"
        default_permissions: ClassVar[tuple[str, ...]] = ("view",)

    save = save_base = delete = _refuse
