"""Who is reading, and the rows that this lets them see. Every read starts from here."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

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
        for name in ("user_id", "thread_id"):
            value = getattr(self, name)
            object.__setattr__(self, name, "" if value is None else str(value))  # Often a UUID.


@dataclass(frozen=True)
class Owner:
    """A person: their batches in all threads."""

    user_id: str


@dataclass(frozen=True)
class Operator:
    """An admin or a command: every batch."""


# Three types, so that a missing thread or user can never widen what is seen.
Viewer = Scope | Owner | Operator


def require_identity(viewer: Viewer) -> None:
    if not isinstance(viewer, Operator) and not viewer.user_id:
        raise InvalidRequest("the user", "set by the runtime; no argument can name one")
    if isinstance(viewer, Scope) and not viewer.thread_id:
        raise InvalidRequest("the thread", "set by the runtime; no argument can name one")


@dataclass(frozen=True)
class Visible:
    """The rows of one database that one viewer may see."""

    database: str
    viewer: Viewer

    # The models are imported late, so that the tools can be imported before Django is set up.
    def batches(self) -> "QuerySet[Batch]":
        from batches.models import Batch

        everything = Batch.objects.db_manager(self.database).all()
        if isinstance(self.viewer, Operator):
            return everything
        thread_id = self.viewer.thread_id if isinstance(self.viewer, Scope) else None
        return everything.visible_to(user_id=self.viewer.user_id, thread_id=thread_id)

    def items(self, batch_id: str) -> "QuerySet[BatchItem]":
        from batches.models import BatchItem

        # A subquery puts the scope into each statement. It also hides the id from PostgreSQL's
        # planner, which takes a batch newer than its statistics for empty and picks a bad index.
        if_visible = Subquery(self.batches().filter(id=batch_id).values("id")[:1])
        items = BatchItem.objects.db_manager(self.database)
        return items.filter(batch_id=if_visible).order_by("position")

    def items_of_all_batches(self) -> "QuerySet[BatchItem]":
        """Only an operator reads across batches."""
        from batches.models import BatchItem

        items = BatchItem.objects.db_manager(self.database)
        return items.all() if isinstance(self.viewer, Operator) else items.none()
