"""An item's place in a table, for stepping through it."""

from bisect import bisect_left
from dataclasses import dataclass

from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query.query import Query
from batch_reader.service.table.run import load, run


@dataclass(frozen=True)
class Neighbours:
    index: int  # Where it stands, or would stand.
    total: int
    is_listed: bool
    previous_position: int | None
    next_position: int | None


def neighbours_of(snapshot: Snapshot, query: Query, position: int, was_at: int = 0) -> Neighbours:
    """In a sorted table that does not list the item, it is taken to stand before row `was_at`."""
    positions = run(query, load(snapshot, query)).positions
    if is_listed := position in positions:
        index = positions.index(position)
    else:
        index = min(was_at, len(positions)) if query.sort else bisect_left(positions, position)
    following = index + 1 if is_listed else index
    before = positions[index - 1] if index else None
    after = positions[following] if following < len(positions) else None
    return Neighbours(index, len(positions), is_listed, before, after)
