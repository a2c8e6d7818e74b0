"""An operator's way to an item, among a million: by id, key or status.

Nothing here counts or sorts the whole table. What no index serves needs a batch first.
"""

from dataclasses import dataclass

from batch_reader.service import arguments
from batch_reader.service.db.statuses import require_status
from batch_reader.service.db.visible import Visible
from batch_reader.service.errors import NotFound
from batch_reader.service.items.listing import ItemRow, item_rows

MAX_SORTED_ITEMS = 2_000  # Across batches, more matches than this are too costly to put in order.
PAGE_ITEMS = 50


class BatchNeeded(Exception):
    """This filter is too costly across all batches."""


@dataclass(frozen=True)
class ItemAddress:
    batch_id: str
    position: int


@dataclass(frozen=True)
class Stretch:
    items: tuple[ItemRow, ...]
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
) -> Stretch:
    items = visible.items_of_all_batches()
    if status:
        require_status(arguments.STATUS, status, items)
    if id_or_key or status:
        items = items.filter(id__in=_few_ids(visible, id_or_key, status))
    items = items.order_by("batch_id", "position")
    # Two ranges of the unique index, which one OR would hide from the planner.
    ranges = [items]
    if after:
        ranges = [
            items.filter(batch_id=after.batch_id, position__gt=after.position),
            items.filter(batch_id__gt=after.batch_id),
        ]
    rows = [row for each in ranges for row in item_rows(each, PAGE_ITEMS + 1, chars, errors=True)]
    shown = rows[:PAGE_ITEMS]
    more = len(rows) > PAGE_ITEMS
    return Stretch(
        tuple(shown), ItemAddress(shown[-1].batch_id, shown[-1].position) if more else None
    )


def _few_ids(visible: Visible, id_or_key: str | None, status: str | None) -> list[str]:
    items = visible.items_of_all_batches()
    sources = [items]
    if id_or_key:
        # Keys are indexed only behind their batch, so name every batch.
        by_key = items.filter(batch__in=visible.batches(), item_key=id_or_key)
        sources = [items.filter(id=id_or_key), by_key]
    if status:
        sources = [source.filter(status=status) for source in sources]
    ids = [
        item_id
        for source in sources
        for item_id in source.values_list("id", flat=True)[: MAX_SORTED_ITEMS + 1]
    ]
    if len(ids) > MAX_SORTED_ITEMS:
        raise BatchNeeded
    return ids
