"""Finding batches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.db.models import Q, QuerySet

from batch_reader.service import arguments
from batch_reader.service.errors import NotFound
from batch_reader.service.scopes import Visible
from batches.expressions import Contains
from batches.statuses import FINISHED_BATCH
from batches.stored import is_storable

if TYPE_CHECKING:
    from batches.models import Batch

MIN_ID_PART_CHARS = 4  # A shorter part of an id is in too many, and is meant for a title.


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

    @property
    def is_finished(self) -> bool:
        return self.status in FINISHED_BATCH


@dataclass(frozen=True)
class BatchPage:
    batches: tuple[BatchInfo, ...]
    next_before: str | None

    def __iter__(self) -> Iterator[BatchInfo]:
        return iter(self.batches)


@dataclass(frozen=True, kw_only=True)
class BatchFilter:
    user_id: str | None = None
    thread_id: str | None = None
    status: str | None = None
    title: str | None = None  # A part of it, in any letter case.
    text: str | None = None  # A part of the title or the id, or a whole thread or user id.
    or_user_ids: tuple[str, ...] = ()  # Owners that `text` also stands for.
    unfinished: bool = False
    created_from: datetime | None = None
    created_before: datetime | None = None

    def apply(self, batches: "QuerySet[Batch]") -> "QuerySet[Batch]":
        if self.status:
            require_status(arguments.BATCH_STATUS, self.status, batches)
        lookups = {
            "status": self.status,
            "user_id": self.user_id,
            "thread_id": self.thread_id,
            "created_at__gte": self.created_from,
            "created_at__lt": self.created_before,
        }
        batches = batches.filter(**{name: value for name, value in lookups.items() if value})
        if self.title:
            batches = batches.filter(Contains("title", self.title))
        if self.text:
            batches = batches.filter(self._named_by(self.text))
        return batches.exclude(status__in=FINISHED_BATCH) if self.unfinished else batches

    def _named_by(self, text: str) -> Q:
        part = text.strip("….")  # As lists show a short id.
        by_id = Q(id__contains=part) if len(part) >= MIN_ID_PART_CHARS else Q(id=text)
        by_owner = Q(user_id__in=(text, *self.or_user_ids))
        return by_id | by_owner | Q(thread_id=text) | Q(Contains("title", text))


_COLUMNS = tuple(field.name for field in fields(BatchInfo))


def _infos(batches: "QuerySet[Batch]", start: int = 0, end: int | None = None) -> list[BatchInfo]:
    return [BatchInfo(**row) for row in batches.values(*_COLUMNS)[start:end]]


def get_batch(visible: Visible, batch_id: str) -> BatchInfo:
    for batch in _infos(visible.batches().filter(id=batch_id)):
        return batch
    raise NotFound


def get_batches(visible: Visible, batch_ids: Iterable[str]) -> list[BatchInfo]:
    return _infos(visible.batches().filter(id__in=list(filter(is_storable, batch_ids))))


def list_batches(visible: Visible, only: BatchFilter, before: str | None, limit: int) -> BatchPage:
    batches = only.apply(visible.batches()).order_by("-created_at", "-id")
    if before:
        moment = get_batch(visible, before).created_at
        batches = batches.filter(Q(created_at__lt=moment) | Q(created_at=moment, id__lt=before))
    found = _infos(batches, 0, limit + 1)
    return BatchPage(tuple(found[:limit]), found[limit - 1].id if len(found) > limit else None)


def counted_batches(
    visible: Visible, only: BatchFilter, order: str, offset: int, limit: int
) -> tuple[int, list[BatchInfo]]:
    """How many match, and a stretch of them."""
    batches = only.apply(visible.batches()).order_by(order, "-created_at", "-id")
    total = batches.count()
    return total, _infos(batches, offset, offset + limit) if offset < total else []


def require_status(argument: arguments.Choice, status: str, rows: QuerySet[Any]) -> None:
    """A status that we do not know is a later host's if some row has it, and else a typo."""
    if status not in argument.values and not rows.filter(status=status).exists():
        raise argument.refusal()
