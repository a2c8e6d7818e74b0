"""A page of a batch's items, without their reports."""

from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from batch_reader.service.catalogue import get_batch
from batch_reader.service.filters import ItemFilter
from batch_reader.service.scopes import Visible
from batches.expressions import Start
from batches.verdicts import Outcome, outcome_of

if TYPE_CHECKING:
    from batches.models import BatchItem


@dataclass(frozen=True, kw_only=True)
class ItemRow:
    id: str
    batch_id: str
    position: int
    item_key: str
    status: str
    attempt: int
    stop_reason: str | None
    result_truncated: bool
    acceptance: Outcome
    preview: str


@dataclass(frozen=True)
class ItemPage:
    items: tuple[ItemRow, ...]
    next_after_position: int | None


LIST_PREVIEW_CHARS = 160  # Two lines of a table for people.

_COLUMNS = (
    "id",
    "batch_id",
    "position",
    "item_key",
    "status",
    "attempt",
    "stop_reason",
    "result_truncated",
)


def list_items(
    visible: Visible, batch_id: str, only: ItemFilter, after: int, limit: int, preview_chars: int
) -> ItemPage:
    items = only.narrow(visible, batch_id, after)
    if only.needs_evidence:
        with only.scan(items, "position") as scanned:
            positions = list(islice((row[0] for admitted, row in scanned if admitted), limit + 1))
        rows = item_rows(items.filter(position__in=positions[:limit]), limit, preview_chars)
        # The host may have judged an item anew since the scan.
        rows = [row for row in rows if only.acceptance in (None, row.acceptance)]
    else:
        rows = item_rows(items, limit + 1, preview_chars)
        positions = [row.position for row in rows]
    get_batch(visible, batch_id)
    return ItemPage(tuple(rows[:limit]), positions[limit - 1] if len(positions) > limit else None)


def item_rows(items: "QuerySet[BatchItem]", limit: int, preview_chars: int) -> list[ItemRow]:
    starts = [Start(name, preview_chars) for name in ("result", "error")] if preview_chars else []
    rows = items.values_list("acceptance_criteria", "acceptance_verdict", *_COLUMNS, *starts)
    return [
        ItemRow(
            **dict(zip(_COLUMNS, values, strict=False)),
            acceptance=outcome_of(criteria, verdict),
            preview=next(filter(None, values[len(_COLUMNS) :]), "")[:preview_chars],
        )
        for criteria, verdict, *values in rows[:limit]
    ]
