"""An item's place in a table, for stepping through it."""

from dataclasses import dataclass

from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.query import Query
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.selection import select


@dataclass(frozen=True)
class Neighbours:
    index: int
    total: int
    previous_position: int | None
    next_position: int | None


def neighbours_of(snapshot: Snapshot, query: Query, position: int) -> Neighbours | None:
    """None if the query no longer lists the item."""
    positions = select(Matcher(snapshot, query)).positions
    if position not in positions:
        return None
    index = positions.index(position)
    before = positions[index - 1] if index else None
    after = positions[index + 1] if index + 1 < len(positions) else None
    return Neighbours(index, len(positions), before, after)
