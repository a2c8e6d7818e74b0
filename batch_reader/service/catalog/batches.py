"""Finding batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Length

from batch_reader.service import arguments
from batch_reader.service.catalog.owners import of_owners_with_address
from batch_reader.service.db.batch_info import BatchInfo, get_batch, infos_of
from batch_reader.service.db.statuses import require_status
from batch_reader.service.db.visible import Visible
from batches.expressions import Contains
from batches.statuses import FINISHED_BATCH
from batches.stored import is_storable

if TYPE_CHECKING:
    from batches.models import Batch

MIN_ID_PART_CHARS = 4  # A shorter part of an id is in too many, and is meant for a title.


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
    # Each has to fit as a `text` would, start a thread or user id, or be in an owner's address.
    words: Sequence[str] = ()
    first_title: str = ""  # Batches with just this title, in any letter case, come first.
    unfinished: bool = False
    created_from: datetime | None = None
    created_before: datetime | None = None

    def apply(self, visible: Visible) -> "QuerySet[Batch]":
        batches = visible.batches()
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
            batches = batches.filter(_named_by(self.text))
        for word in self.words:
            fits = _named_by(word) | of_owners_with_address(visible, word)
            if _is_an_id_part(word):
                fits |= Q(thread_id__startswith=word) | Q(user_id__startswith=word)
            batches = batches.filter(fits)
        return batches.exclude(status__in=FINISHED_BATCH) if self.unfinished else batches


def _named_by(text: str) -> Q:
    by_id = Q(id__contains=text.strip("….")) if _is_an_id_part(text) else Q(id=text)
    return by_id | Q(user_id=text) | Q(thread_id=text) | Q(Contains("title", text))


def _is_an_id_part(text: str) -> bool:
    return len(text.strip("….")) >= MIN_ID_PART_CHARS  # Lists show a short id with dots.


def any_batch(visible: Visible) -> bool:
    return visible.batches().exists()


def get_batches(visible: Visible, batch_ids: Iterable[str]) -> list[BatchInfo]:
    return infos_of(visible.batches().filter(id__in=list(filter(is_storable, batch_ids))))


def list_batches(visible: Visible, only: BatchFilter, before: str | None, limit: int) -> BatchPage:
    batches = only.apply(visible).order_by("-created_at", "-id")
    if before:
        moment = get_batch(visible, before).row_created_at
        batches = batches.filter(Q(created_at__lt=moment) | Q(created_at=moment, id__lt=before))
    found = infos_of(batches, 0, limit + 1)
    return BatchPage(tuple(found[:limit]), found[limit - 1].id if len(found) > limit else None)


def counted_batches(
    visible: Visible, only: BatchFilter, order: str = "-created_at", offset: int = 0, limit: int = 0
) -> tuple[int, list[BatchInfo]]:
    """Returns how many batches match, and `limit` of them from `offset`."""
    batches, orders = only.apply(visible), [order, "-created_at", "-id"]
    if title := only.first_title:
        is_the_title = When(Q(Contains("title", title), chars=len(title)), then=0)
        batches = batches.alias(chars=Length("title"), rank=Case(is_the_title, default=1))
        orders.insert(0, "rank")
    batches = batches.order_by(*orders)
    total = batches.count()
    return total, infos_of(batches, offset, offset + limit) if offset < total else []
