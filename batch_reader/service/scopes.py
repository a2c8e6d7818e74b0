"""Who is reading, and the rows that this lets them see. Every read starts from here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet, Subquery

from batch_reader.service.errors import InvalidRequest

if TYPE_CHECKING:
    from batches.models import Batch, BatchItem


@dataclass(frozen=True)
class Scope:
    """An agent: one user's batches in one thread."""

    user_id: str
    thread_id: str

    def __post_init__(self) -> None:
        _make_ids_text(self)


@dataclass(frozen=True)
class Owner:
    """A person: their batches in all threads."""

    user_id: str

    def __post_init__(self) -> None:
        _make_ids_text(self)


@dataclass(frozen=True)
class Operator:
    """An admin or a command: every batch."""


# Three types, so that a missing thread or user can never widen what is seen.
Viewer = Scope | Owner | Operator


def _make_ids_text(viewer: Viewer) -> None:
    for name in identity_of(viewer):
        value = getattr(viewer, name)
        object.__setattr__(viewer, name, "" if value is None else str(value))  # Often a UUID.


def identity_of(viewer: Viewer) -> dict[str, str]:
    """The values that a batch's row must have for the viewer to see it."""
    if isinstance(viewer, Scope):
        return {"user_id": viewer.user_id, "thread_id": viewer.thread_id}
    return {} if isinstance(viewer, Operator) else {"user_id": viewer.user_id}


def require_identity(viewer: object) -> None:
    if not isinstance(viewer, Viewer):  # A look-alike's thread would be ignored.
        raise InvalidRequest("scope", "a Scope, an Owner or an Operator")
    for name, value in identity_of(viewer).items():
        if not value:
            who = name.removesuffix("_id")
            raise InvalidRequest(f"the {who}", "set by the runtime; no argument can name one")


# The models are imported late, so that the tools can be imported before Django is set up.
def batches_of(database: str, identity: Mapping[str, Any]) -> "QuerySet[Batch]":
    from batches.models import Batch

    everything = Batch.objects.db_manager(database).all()
    return everything.visible_to(**identity) if identity else everything


def items_of(batches: "QuerySet[Batch]", batch_id: Any) -> "QuerySet[BatchItem]":
    from batches.models import BatchItem

    # A subquery puts the scope into each statement. It also hides the id from PostgreSQL's
    # planner, which takes a batch newer than its statistics for empty and picks a bad index.
    if_visible = Subquery(batches.filter(id=batch_id).values("id")[:1])
    return BatchItem.objects.db_manager(batches.db).filter(batch_id=if_visible).order_by("position")


@dataclass(frozen=True)
class Visible:
    """The rows of one database that one viewer may see."""

    database: str
    viewer: Viewer

    def batches(self) -> "QuerySet[Batch]":
        return batches_of(self.database, identity_of(self.viewer))

    def items(self, batch_id: str) -> "QuerySet[BatchItem]":
        return items_of(self.batches(), batch_id)

    def items_of_all_batches(self) -> "QuerySet[BatchItem]":
        from batches.models import BatchItem

        items = BatchItem.objects.db_manager(self.database).all()
        if isinstance(self.viewer, Operator):
            return items
        return items.filter(batch__in=self.batches())
