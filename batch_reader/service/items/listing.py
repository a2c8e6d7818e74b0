"""Items without their reports, by cursor."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import chain, islice
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.db.visible import Visible
from batch_reader.service.items.matches import matches_of
from batch_reader.service.query.query import Query
from batches.expressions import Start
from batches.verdicts import Outcome, outcome_of

if TYPE_CHECKING:
    from batches.models import BatchItem


@dataclass(frozen=True, kw_only=True)
class ItemBasics:
    id: str
    batch_id: str
    position: int
    item_key: str
    status: str
    attempt: int
    stop_reason: str | None
    result_truncated: bool
    started_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class ItemRow(ItemBasics):
    acceptance: Outcome
    preview: str  # The start of the report, or else of the error.
    has_a_report: bool  # Known only with a preview.
    error: str | None = None  # Whole, but only where it was asked for.


@dataclass(frozen=True)
class ListedItems:
    items: tuple[ItemRow, ...]
    next_after_position: int | None
    hint: str | None = None


_BASICS = tuple(field.name for field in fields(ItemBasics))


def list_items(
    visible: Visible, batch_id: str, query: Query, *, after: int, limit: int, preview_chars: int
) -> ListedItems:
    with matches_of(visible, batch_id, query, after) as matches:
        positions = list(islice(chain.from_iterable(matches), limit + 1))
        rows = item_rows(matches.snapshot.items_at(positions[:limit]), limit, preview_chars)
        more = positions[limit - 1] if len(positions) > limit else matches.stopped_at
        return ListedItems(tuple(rows), more, None if rows else matches.hint())


def items_at(snapshot: Snapshot, positions: Sequence[int], preview_chars: int) -> list[ItemRow]:
    return item_rows(snapshot.items_at(positions), len(positions), preview_chars, errors=True)


def item_rows(
    items: "QuerySet[BatchItem]", limit: int, preview_chars: int, *, errors: bool = False
) -> list[ItemRow]:
    texts = [Start(name, preview_chars) for name in ("result", "error")] if preview_chars else []
    whole = ["error"] if errors else []
    rows = items.values_list("acceptance_criteria", "acceptance_verdict", *_BASICS, *texts, *whole)
    return [
        ItemRow(
            **dict(zip(_BASICS, values, strict=False)),
            acceptance=outcome_of(criteria, verdict),
            preview=next(filter(None, values[len(_BASICS) :]), "")[:preview_chars],
            has_a_report=bool(preview_chars and values[len(_BASICS)]),
            error=values[-1] if errors else None,
        )
        for criteria, verdict, *values in rows[:limit]
    ]
