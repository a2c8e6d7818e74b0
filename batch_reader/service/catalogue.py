"""Finding batches."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from django.db.models import Count, Q, QuerySet

from batch_reader.service import arguments
from batch_reader.service.errors import NotFound
from batch_reader.service.scopes import Visible
from batches.statuses import ItemStatus


@dataclass(frozen=True, kw_only=True)
class BatchInfo:
    id: str
    user_id: str
    thread_id: str
    title: str
    subagent_type: str
    status: str
    total_items: int
    created_at: datetime
    updated_at: datetime
    completed_at: datetime | None


@dataclass(frozen=True)
class BatchPage:
    batches: tuple[BatchInfo, ...]
    next_before: str | None


_COLUMNS = tuple(field.name for field in fields(BatchInfo))


def get_batch(visible: Visible, batch_id: str) -> BatchInfo:
    """Reads of items call this last, so a batch deleted meanwhile is missing and not empty."""
    row = visible.batches().filter(id=batch_id).values(*_COLUMNS).first()
    if row is None:
        raise NotFound
    return BatchInfo(**row)


def list_batches(
    visible: Visible, before: str | None, limit: int, thread_id: str | None, status: str | None
) -> BatchPage:
    batches = visible.batches().order_by("-created_at", "-id")
    if status:
        require_status(arguments.BATCH_STATUS, status, batches)
        batches = batches.filter(status=status)
    if thread_id:
        batches = batches.filter(thread_id=thread_id)
    if before:
        moment = get_batch(visible, before).created_at
        batches = batches.filter(Q(created_at__lt=moment) | Q(created_at=moment, id__lt=before))
    found = [BatchInfo(**row) for row in batches.values(*_COLUMNS)[: limit + 1]]
    return BatchPage(tuple(found[:limit]), found[limit - 1].id if len(found) > limit else None)


def require_status(argument: arguments.Choice, status: str, rows: QuerySet[Any]) -> None:
    """A status that we do not know is a later host's if some row has it, and else a typo."""
    if status not in argument.values and not rows.filter(status=status).exists():
        raise argument.refusal()


def no_items_yet() -> dict[str, int]:
    return dict.fromkeys(map(str, ItemStatus), 0)


def count_statuses(visible: Visible, batch_ids: Iterable[str]) -> dict[str, dict[str, int]]:
    """Items by status for each of these batches, in one query."""
    counts: dict[str, dict[str, int]] = defaultdict(no_items_yet)
    items = visible.items_of_all_batches().filter(batch_id__in=batch_ids)
    rows = items.values_list("batch_id", "status")
    for batch_id, status, count in rows.annotate(count=Count("*")):
        counts[batch_id][status] = count
    return counts


def get_batches(visible: Visible, batch_ids: Iterable[str]) -> list[BatchInfo]:
    rows = visible.batches().filter(id__in=batch_ids).values(*_COLUMNS)
    return [BatchInfo(**row) for row in rows]
