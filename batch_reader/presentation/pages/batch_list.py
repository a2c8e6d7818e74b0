"""The list of batches."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from django.http import QueryDict
from django.utils import timezone

from batch_reader.presentation.pages.links import Pager
from batch_reader.presentation.pages.view import SEARCH
from batch_reader.service import arguments
from batch_reader.service.arguments.splitting import unquoted
from batch_reader.service.catalog.batches import BatchFilter, counted_batches
from batch_reader.service.catalog.owners import addresses_of
from batch_reader.service.catalog.pasted import words_in
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.session import Session
from batch_reader.service.summary.progress import Standing, standings_of

PAGE_BATCHES = 25  # Each batch shown costs a count of its items.


CREATED = arguments.Choice("created", ("today", "past_7_days", "past_30_days", "earlier"))
_UNFINISHED = arguments.Choice("unfinished", ("true", "false"))
_ORDERS = {
    "newest": "-created_at",
    "oldest": "created_at",
    "title": "title",
    "size": "-total_items",
}
_ORDER = arguments.Choice("order", tuple(_ORDERS))
ARGUMENTS: tuple[arguments.Argument[Any], ...] = (
    SEARCH,
    arguments.TITLE,
    arguments.BATCH_STATUS,
    arguments.THREAD,
    CREATED,
    _UNFINISHED,
    _ORDER,
    arguments.OFFSET,
)


@dataclass(frozen=True)
class BatchList:
    given: dict[str, Any]
    batches: list[BatchInfo]
    standings: list[Standing]
    addresses: dict[str, str]  # Of their owners, for an admin.
    pager: Pager
    only_address: str  # It was searched for alone, since the words beside it fit nothing.

    choices = (("Status", arguments.BATCH_STATUS), ("Created", CREATED), ("Order", _ORDER))

    @classmethod
    def read(cls, session: Session, query: QueryDict) -> Self:
        given = arguments.from_a_url(ARGUMENTS, query)
        text = " ".join((given["q"] or "").split())
        only = BatchFilter(
            words=words_in(text),
            first_title=unquoted(text),
            title=given["title"],
            status=given["status"],
            thread_id=given["thread_id"],
            unfinished=given["unfinished"] == "true",
            **_period(given["created"]),
        )
        order, offset = _ORDERS[given["order"] or "newest"], given["offset"]
        total, batches = session.read(counted_batches, only, order, offset, PAGE_BATCHES)
        only_address = ""
        pasted = [word for word in only.words if "@" in word]
        if not total and len(pasted) == 1 and len(only.words) > 1:  # Such as: Ann Lee <ann@…>
            only_address = pasted[0]
            only = replace(only, words=[only_address])
            total, batches = session.read(counted_batches, only, order, offset, PAGE_BATCHES)
        addresses = session.read(addresses_of, {batch.user_id for batch in batches})
        pager = Pager(given, offset, len(batches), total, PAGE_BATCHES)
        standings = session.read(standings_of, batches)
        return cls(given, batches, standings, addresses, pager, only_address)

    @property
    def is_filtered(self) -> bool:
        return any(value for name, value in self.given.items() if name != "offset")


def _period(name: str | None) -> dict[str, Any]:
    today = timezone.localtime(datetime.now(UTC)).replace(hour=0, minute=0, second=0, microsecond=0)
    month_ago = today - timedelta(days=30)
    return {
        "today": {"created_from": today},
        "past_7_days": {"created_from": today - timedelta(days=7)},
        "past_30_days": {"created_from": month_ago},
        "earlier": {"created_before": month_ago},
    }.get(name or "", {})
