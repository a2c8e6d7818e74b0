"""An item's own row."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any


@dataclass(frozen=True, kw_only=True)
class StoredItem:
    """All that is public of an item, in the order of the host's export."""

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
    created_at: datetime
    updated_at: datetime
    acceptance_verdict: Any
    result: str | None


PUBLIC_FIELDS = tuple(field.name for field in fields(StoredItem))
