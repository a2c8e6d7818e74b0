"""The way to an item among a million: by id, key or status.

Nothing here counts or sorts the whole table. What no index serves needs a batch first.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Length

from batch_reader.service import arguments
from batch_reader.service.db.scan import Scan
from batch_reader.service.db.statuses import require_status
from batch_reader.service.db.visible import Visible
from batch_reader.service.errors import NotFound
from batch_reader.service.items.listing import ItemRow, item_rows
from batches.expressions import Contains

MAX_SORTED_ITEMS = 2_000  # Across batches, more matches than this are too costly to put in order.
PAGE_ITEMS = 50

Items = QuerySet[Any]


class BatchNeeded(Exception):
    """This filter is too costly across all batches."""


@dataclass(frozen=True)
class ItemAddress:
    batch_id: str
    position: int


@dataclass(frozen=True)
class ItemsAcrossBatches:
    items: list[ItemRow]
    resume_after: ItemAddress | None


def locate(visible: Visible, item_id: str) -> ItemAddress:
    items = visible.items_of_all_batches().filter(id=item_id)
    if place := items.values_list("batch_id", "position").first():
        return ItemAddress(*place)
    raise NotFound


def across_batches(
    visible: Visible,
    id_or_key: str | None,
    status: str | None,
    after: ItemAddress | None,
    chars: int,
) -> ItemsAcrossBatches:
    items = _listed(visible, id_or_key, status)
    ranges = _after(items, after) if after else [items]
    rows = [row for each in ranges for row in item_rows(each, PAGE_ITEMS + 1, chars, errors=True)]
    shown, more = rows[:PAGE_ITEMS], rows[PAGE_ITEMS:]
    return ItemsAcrossBatches(
        shown, ItemAddress(shown[-1].batch_id, shown[-1].position) if more else None
    )


def items_beside(
    visible: Visible, id_or_key: str | None, status: str | None, place: ItemAddress
) -> tuple[str | None, str | None]:
    """The ids of the items that the same list has before and after this place."""
    items = _listed(visible, id_or_key, status)
    return _first_id(_before(items, place)), _first_id(_after(items, place))


def statuses_of_key(
    visible: Visible, item_key: str, batch_ids: Collection[str]
) -> dict[str, tuple[int, str]]:
    """Its position and its status in each of the batches that has it."""
    items = visible.items_of_all_batches().filter(batch_id__in=batch_ids, item_key=item_key)
    return {row[0]: row[1:] for row in items.values_list("batch_id", "position", "status")}


def _listed(visible: Visible, id_or_key: str | None, status: str | None) -> Items:
    items = visible.items_of_all_batches()
    if status:
        require_status(arguments.STATUS, status, items)
    if id_or_key or status:
        items = items.filter(id__in=_few_ids(visible, id_or_key, status))
    return items.order_by("batch_id", "position")


def _after(items: Items, place: ItemAddress) -> list[Items]:
    """Two ranges of the unique index, which one OR would hide from the planner."""
    return [
        items.filter(batch_id=place.batch_id, position__gt=place.position),
        items.filter(batch_id__gt=place.batch_id),
    ]


def _before(items: Items, place: ItemAddress) -> list[Items]:
    return [
        items.reverse().filter(batch_id=place.batch_id, position__lt=place.position),
        items.reverse().filter(batch_id__lt=place.batch_id),
    ]


def _first_id(ranges: Iterable[Items]) -> str | None:
    return next(filter(None, (each.values_list("id", flat=True).first() for each in ranges)), None)


def _few_ids(visible: Visible, id_or_key: str | None, status: str | None) -> list[str]:
    items = visible.items_of_all_batches()
    if status:
        items = items.filter(status=status)
    if not id_or_key:
        return _ids(items)
    # Keys are indexed only behind their batch, so name every batch.
    keyed = items.filter(batch__in=visible.batches())
    usual_cases = {id_or_key, id_or_key.lower(), id_or_key.upper(), id_or_key.title()}
    if ids := _ids(items.filter(id=id_or_key)) + _ids(keyed.filter(item_key__in=usual_cases)):
        return ids
    with Scan(visible.database) as scan:
        scan.wait_for_a_scans_turn()  # A key in any other letter case takes a look at every key.
    as_long = keyed.alias(chars=Length("item_key")).filter(chars=len(id_or_key))
    return _ids(as_long.filter(Contains("item_key", id_or_key)))


def _ids(items: Items) -> list[str]:
    ids = list(items.values_list("id", flat=True)[: MAX_SORTED_ITEMS + 1])
    if len(ids) > MAX_SORTED_ITEMS:
        raise BatchNeeded
    return ids
