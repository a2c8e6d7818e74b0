"""An item's own row."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from batches.excerpts import ARTIFACT, artifact_column
from batches.expressions import ByteLength


@dataclass(frozen=True, kw_only=True)
class StoredItem:
    """What every host stores of an item and may be shown, in the order of the host's export."""

    id: str
    batch_id: str
    item_key: str
    position: int
    status: str
    attempt: int
    model_name: str | None
    result_preview: str | None
    result_truncated: bool
    error: str | None
    stop_reason: str | None
    token_usage: Any
    acceptance_criteria: Any
    started_at: datetime | None
    completed_at: datetime | None
    created_at: datetime | None  # Only a file may lack these two.
    updated_at: datetime | None
    acceptance_verdict: Any
    result: str | None


PUBLIC_FIELDS = tuple(field.name for field in fields(StoredItem))


def exported_records(items: QuerySet[Any]) -> Iterable[dict[str, Any]]:
    """Returns the items as the host exports them, with `result_artifact` where it can be read."""
    column = artifact_column(items)
    return items.values(*PUBLIC_FIELDS, **({ARTIFACT: column} if column else {}))


def exported_sizes(items: QuerySet[Any]) -> dict[int, int]:
    """Returns the bytes of each record's long texts, by its position."""
    size = ByteLength("result") + ByteLength("error")
    if column := artifact_column(items):
        size += ByteLength(column)
    return dict(items.values_list("position", size))
