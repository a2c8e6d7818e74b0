"""Items without their reports, by cursor."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import chain, islice
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from batch_reader.service import arguments
from batch_reader.service.db.snapshot import Snapshot, snapshot_of
from batch_reader.service.db.visible import Visible
from batch_reader.service.errors import NotFound
from batch_reader.service.language.query import Query
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.selection import select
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
    error: str | None = None  # Whole, but only where it was asked for.


@dataclass(frozen=True)
class ListedItems:
    items: tuple[ItemRow, ...]
    next_after_position: int | None
    hint: str | None = None


_BASICS = tuple(field.name for field in fields(ItemBasics))


@contextmanager
def matcher_for_a_cursor(
    visible: Visible, batch_id: str, query: Query, after: int
) -> Iterator[Matcher]:
    """A cursor past the host's highest position passes only if an item stands there."""
    with (
        arguments.AFTER_POSITION.refused_if_not_found(after),
        snapshot_of(visible, batch_id) as snapshot,
    ):
        if after > arguments.MAX_POSITION and not snapshot.items_at([after]).exists():
            raise NotFound
        yield Matcher(snapshot, query)


def hint_for_a_list(matcher: Matcher, after: int, *, is_empty: bool) -> str | None:
    """A list has no notes. But where its conditions leave nothing, they may be mistyped."""
    is_whole = after < 0 and matcher.snapshot.scan.stopped_at is None
    if is_empty and is_whole and "where" in matcher.query.given:
        return select(matcher).notes.hint
    return None


def list_items(
    visible: Visible, batch_id: str, query: Query, *, after: int, limit: int, preview_chars: int
) -> ListedItems:
    with matcher_for_a_cursor(visible, batch_id, query, after) as matcher:
        matches = chain.from_iterable(chunk.positions for chunk in matcher.matching(after=after))
        positions = list(islice(matches, limit + 1))
        rows = item_rows(matcher.snapshot.items_at(positions[:limit]), limit, preview_chars)
        more = positions[limit - 1] if len(positions) > limit else matcher.snapshot.scan.stopped_at
        return ListedItems(tuple(rows), more, hint_for_a_list(matcher, after, is_empty=not rows))


def items_at(snapshot: Snapshot, positions: Sequence[int], preview_chars: int) -> list[ItemRow]:
    """In the order given, with their errors."""
    rows = item_rows(snapshot.items_at(positions), len(positions), preview_chars, errors=True)
    return sorted(rows, key=lambda row: positions.index(row.position))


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
            error=values[-1] if errors else None,
        )
        for criteria, verdict, *values in rows[:limit]
    ]
