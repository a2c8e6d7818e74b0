"""The rows that a viewer may see. Every statement starts from here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet, Subquery

from batch_reader.service.scopes import Operator, Viewer, identity_of

if TYPE_CHECKING:
    from batches.models import Batch, BatchItem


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
