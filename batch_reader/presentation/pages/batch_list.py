"""The list of batches."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.http import QueryDict
from django.utils import timezone

from batch_reader.presentation.pages.paging import Pager, here_with
from batch_reader.service import arguments
from batch_reader.service.catalog.batches import BatchFilter, counted_batches
from batch_reader.service.catalog.owners import addresses_of, owners_with_address
from batch_reader.service.session import Session
from batch_reader.service.summary.progress import Standing, standings_of

PAGE_BATCHES = 25  # Each batch shown costs a count of its items.

SEARCH = arguments.Words("q", verbatim=True)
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
class BatchRow:
    standing: Standing
    address: str | None  # Its owner's, for an admin.


class BatchList:
    choices = (("Status", arguments.BATCH_STATUS), ("Created", CREATED), ("Order", _ORDER))

    def __init__(self, session: Session, query: QueryDict) -> None:
        self.given = given = arguments.from_a_url(ARGUMENTS, query)
        given["thread_id"] = given["thread_id"] or arguments.THREAD.parse(query.get("thread"))
        text = (given["q"] or "").strip()
        only = BatchFilter(
            text=text,
            or_user_ids=tuple(session.read(owners_with_address, text)) if "@" in text else (),
            title=given["title"],
            status=given["status"],
            thread_id=given["thread_id"],
            unfinished=given["unfinished"] == "true",
            **_period(given["created"]),
        )
        order = _ORDERS[given["order"] or "newest"]
        total, self.batches = session.read(
            counted_batches, only, order, given["offset"], PAGE_BATCHES
        )
        addresses = session.read(addresses_of, {batch.user_id for batch in self.batches})
        self.rows = [
            BatchRow(it, addresses.get(it.batch.user_id))
            for it in session.read(standings_of, self.batches)
        ]
        self.pager = Pager(given, given["offset"], len(self.batches), total, PAGE_BATCHES)
        self.is_filtered = any(value for name, value in given.items() if name != "offset")
        self.unfinished_url = here_with({}, unfinished="true")


def _period(name: str | None) -> dict[str, Any]:
    today = timezone.localtime(datetime.now(UTC)).replace(hour=0, minute=0, second=0, microsecond=0)
    month_ago = today - timedelta(days=30)
    return {
        "today": {"created_from": today},
        "past_7_days": {"created_from": today - timedelta(days=7)},
        "past_30_days": {"created_from": month_ago},
        "earlier": {"created_before": month_ago},
    }.get(name or "", {})
