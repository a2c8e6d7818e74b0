"""Whole items for an export, a bounded page at a time."""

from dataclasses import dataclass
from typing import Any

from batch_reader.service.catalogue import get_batch
from batch_reader.service.details import PUBLIC_COLUMNS
from batch_reader.service.filters import ItemFilter
from batch_reader.service.scopes import Visible
from batches.expressions import ByteLength

# A page ends at whichever comes first, so memory is flat with the longest reports too.
MAX_PAGE_ITEMS = 500
MAX_PAGE_BYTES = 2 * 2**20
_SIZES_PER_FETCH = 100  # SQLite reads a report to measure it, so look only a little ahead.


@dataclass(frozen=True)
class RecordPage:
    records: list[dict[str, Any]]
    next_after_position: int | None


def read_records(visible: Visible, batch_id: str, only: ItemFilter, after: int) -> RecordPage:
    items = only.narrow(visible, batch_id, after)
    positions: list[int] = []
    page_bytes = 0
    resume_after = None
    size = ByteLength("result") + ByteLength("error")
    with only.scan(items, "position", size, per_fetch=_SIZES_PER_FETCH) as rows:
        for admitted, (position, item_bytes) in rows:
            if admitted:
                positions.append(position)
                page_bytes += item_bytes
                if len(positions) == MAX_PAGE_ITEMS or page_bytes >= MAX_PAGE_BYTES:
                    resume_after = position
                    break
    if only.needs_evidence or not positions:
        items = items.filter(position__in=positions)
    else:
        items = items.filter(position__lte=positions[-1])  # The same rows, found more cheaply.
    records = list(items.values(*PUBLIC_COLUMNS))
    if resume_after is None:
        get_batch(visible, batch_id)
    return RecordPage(records, resume_after)
