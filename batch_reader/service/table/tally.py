"""One scan's matches: their positions and sort keys, or their groups."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import Any

from batch_reader.service.columns.column import Column
from batch_reader.service.columns.kinds import NUMBER, TIME
from batch_reader.service.columns.order import in_order
from batch_reader.service.language.conditions import Condition
from batch_reader.service.language.query import Query
from batch_reader.service.table.evidence import Evidence
from batch_reader.service.table.groups import Groups
from batch_reader.service.table.matching import Matcher, Supplies
from batch_reader.service.table.spool import Spool


class Tally:
    """It grows chunk by chunk, and of a row holds only the position and the sort key."""

    def __init__(self, query: Query, counted: Sequence[Column]) -> None:
        self.query = query
        self.positions = array("q")
        self.groups = Groups(query)
        self.evidence = Evidence(query, counted)
        self.not_compared = 0
        self.scanned_to: int | None = None
        self.sampled_from: int | None = None
        self._keys: list[Any] = []

    def scan(self, matcher: Matcher, after: int = -1, spool: Spool | None = None) -> "Tally":
        query, evidence = self.query, self.evidence
        by = query.sort if isinstance(query.sort, Column) and not query.is_grouped else None
        wanted = [*evidence.columns, *(spool.columns if spool else ()), *filter(None, [by])]
        if query.is_grouped:
            wanted += [*query.shown, *(each.column for each in query.aggregates or ())]
        for chunk in matcher.matching(
            wanted,
            after=after,
            before_any=evidence.before_any,
            before_reports=evidence.before_reports,
        ):
            self.positions.extend(chunk.positions)
            evidence.of_matches(chunk)
            if query.is_grouped:
                self.groups.add(chunk)
            elif by:
                self._keys += _sort_keys(by, by.values(chunk))
            if spool:
                spool.add(chunk)
        self.not_compared = matcher.not_compared
        self.scanned_to = matcher.snapshot.scan.stopped_at
        return self

    def merge(self, later: "Tally") -> None:
        self.positions += later.positions
        self.groups.merge(later.groups)
        self.evidence.merge(later.evidence)
        self.not_compared += later.not_compared
        self.scanned_to = later.scanned_to
        self._keys += later._keys

    def follow(self, earlier: "Tally") -> "Tally":
        """Takes over the doubts of the scan that chose this one's items."""
        self.evidence.adopt(earlier.evidence)
        self.not_compared += earlier.not_compared
        self.sampled_from = earlier.sampled_from
        if self.scanned_to is None:
            self.scanned_to = earlier.scanned_to
        return self

    def sorted_positions(self) -> "array[int]":
        if not self._keys:
            return self.positions
        order = in_order(self._keys, descending=self.query.descending)
        return array("q", map(self.positions.__getitem__, order))


Scanning = Callable[[Query, Supplies], Tally]


def tally_of(query: Query, supplies: Supplies, scanning: Scanning) -> Tally:
    """A sample takes two scans: one to draw it, and one to tabulate it."""
    if not query.sample:
        return scanning(query, supplies)
    drawn = chosen(query, query.conditions, supplies, scanning)
    rest = replace(query, conditions=())
    return scanning(rest, replace(supplies, only=drawn.positions)).follow(drawn)


def chosen(
    query: Query, conditions: Sequence[Condition], supplies: Supplies, scanning: Scanning
) -> Tally:
    """The items that meet these conditions, or the query's sample of them."""
    bare = replace(query, conditions=tuple(conditions), shown=(), aggregates=None, sort=None)
    tally = scanning(bare, supplies)
    if query.sample:
        tally.sampled_from = len(tally.positions)
        tally.positions = array("q", evenly(tally.positions, query.sample))
    return tally


def evenly(positions: Sequence[int], count: int) -> list[int]:
    """One from each of `count` equal stretches. Always the nth could follow a pattern."""
    if count >= len(positions):
        return list(positions)
    random = Random(0)  # noqa: S311 - seeded, so that the same items are drawn each time
    ends = [len(positions) * index // count for index in range(count + 1)]
    return [positions[random.randrange(start, end)] for start, end in pairwise(ends)]


def _sort_keys(by: Column, values: Sequence[Any]) -> Sequence[Any]:
    if by.kind in (NUMBER, TIME):
        return values
    return [None if value is None else by.kind.sort_key(value) for value in values]
