"""One item, whole."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from batch_reader.service.catalogue import BatchInfo, get_batch
from batch_reader.service.documents import Document
from batch_reader.service.lookups import fetch_item
from batch_reader.service.scopes import Visible
from batches.verdicts import Leaf, Malformed, Outcome, leaves_of, outcome_of, verdict_as_json

# All that is public of an item, in the order of the host's export.
PUBLIC_COLUMNS = (
    "id",
    "batch_id",
    "item_key",
    "position",
    "status",
    "attempt",
    "model_name",
    "result_preview",
    "result_truncated",
    "error",
    "stop_reason",
    "token_usage",
    "acceptance_criteria",
    "started_at",
    "completed_at",
    "created_at",
    "updated_at",
    "acceptance_verdict",
    "result",
)


@dataclass(frozen=True, kw_only=True)
class ItemDetail:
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

    batch: BatchInfo
    acceptance: Outcome
    leaves: tuple[Leaf, ...]
    verdict_is_malformed: bool
    revision: str
    total_chars: int
    previous_position: int | None
    next_position: int | None

    @property
    def duration(self) -> timedelta | None:
        if self.started_at and self.completed_at:
            return timedelta(seconds=round((self.completed_at - self.started_at).total_seconds()))
        return None


def get_item(visible: Visible, batch_id: str, position: int) -> ItemDetail:
    item = fetch_item(visible, batch_id, position, PUBLIC_COLUMNS)
    criteria, verdict = item["acceptance_criteria"], item["acceptance_verdict"]
    document = Document.of(item)
    positions = visible.items(batch_id).values_list("position", flat=True)
    return ItemDetail(
        **item | {"acceptance_verdict": verdict_as_json(verdict)},
        acceptance=outcome_of(criteria, verdict),
        leaves=leaves_of(criteria, verdict),
        verdict_is_malformed=verdict is Malformed.VERDICT,
        revision=document.revision,
        total_chars=len(document.text),
        previous_position=positions.filter(position__lt=position).last(),
        next_position=positions.filter(position__gt=position).first(),
        batch=get_batch(visible, batch_id),
    )
