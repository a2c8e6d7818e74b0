"""One item, whole."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast

from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.lookup import fetch_item
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.db.stored_item import PUBLIC_FIELDS, StoredItem
from batch_reader.service.errors import NoSuchKey
from batch_reader.service.items.document import Document
from batch_reader.service.table.nearest import nearest_keys
from batches.excerpts import Excerpt, artifact_column, excerpts_in, omitted_excerpts
from batches.statuses import ENDED_ITEM
from batches.verdicts import (
    Leaf,
    Malformed,
    Outcome,
    criteria_without_a_leaf,
    leaves_of,
    outcome_of,
    verdict_as_json,
)

_NUMBER = re.compile(r"(#)? ?([0-9][0-9,]{0,8})")


@dataclass(frozen=True, kw_only=True)
class ItemDetail(StoredItem):
    batch: BatchInfo
    acceptance: Outcome
    leaves: tuple[Leaf, ...]
    verdict_is_malformed: bool
    revision: str
    total_chars: int
    previous_position: int | None
    next_position: int | None
    excerpts: tuple[Excerpt, ...] = ()
    omitted_excerpts: int = 0

    @property
    def has_ended(self) -> bool:
        return self.status in ENDED_ITEM

    @property
    def has_text(self) -> bool:
        return bool(self.result and not self.result.isspace())

    @property
    def duration(self) -> timedelta | None:
        if self.started_at and self.completed_at:
            return timedelta(seconds=round((self.completed_at - self.started_at).total_seconds()))
        return None


def get_item(snapshot: Snapshot, position: int) -> ItemDetail:
    item = fetch_item(snapshot.visible, snapshot.batch.id, position, PUBLIC_FIELDS)
    criteria, verdict = item["acceptance_criteria"], item["acceptance_verdict"]
    document = Document.of(item)
    artifact = _artifact_at(snapshot, position)
    positions = snapshot.items.values_list("position", flat=True)
    earlier = snapshot.counted_items.filter(position__lt=position)
    return ItemDetail(
        **item | {"acceptance_verdict": verdict_as_json(verdict)},
        acceptance=outcome_of(criteria, verdict),
        leaves=leaves_of(criteria, verdict) + criteria_without_a_leaf(criteria, verdict),
        verdict_is_malformed=verdict is Malformed.VERDICT,
        revision=document.revision,
        total_chars=len(document.text),
        previous_position=earlier.order_by("position").values_list("position", flat=True).last(),
        next_position=positions.filter(position__gt=position).first(),
        excerpts=excerpts_in(artifact),
        omitted_excerpts=omitted_excerpts(artifact),
        batch=snapshot.batch,
    )


def _artifact_at(snapshot: Snapshot, position: int) -> Any:
    item = snapshot.items_at([position])
    column = artifact_column(item)
    return item.values_list(column, flat=True).first() if column else None


def has_artifacts(snapshot: Snapshot) -> bool:
    column = artifact_column(snapshot.items)
    if column is None:
        return False
    snapshot.scan_if_large()
    items = snapshot.counted_items.alias(artifact=Cast(column, TextField()))
    return items.filter(artifact__isnull=False).exclude(artifact="null").exists()


def position_of(snapshot: Snapshot, name: str) -> int:
    """Finds an item by its key, `#position`, position, id, or key in another letter case."""
    number = _NUMBER.fullmatch(name.strip())
    ways = [{"item_key": name}, {"item_key": name.strip()}, {"id": name.strip()}]
    if number:
        ways.insert(0 if number[1] else 2, {"position": number[2].replace(",", "")})
    positions = snapshot.items.order_by().values_list("position", flat=True)
    for way in ways:
        for position in positions.filter(**way)[:1]:
            return position
    nearest = nearest_keys(snapshot, name)
    alike = [key for key in nearest if key.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise NoSuchKey(nearest)
    return positions.get(item_key=alike[0])
