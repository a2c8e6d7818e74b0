"""A query's answer before it is cut into pages: the positions in order, or the groups."""

from array import array
from dataclasses import dataclass
from typing import Any

from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.query import Query
from batch_reader.service.table.checks import require_sense
from batch_reader.service.table.hints import hint_for
from batch_reader.service.table.matching import Matcher, Supplies
from batch_reader.service.table.notes import COUNTED, Notes
from batch_reader.service.table.scanned import Scanned
from batch_reader.service.table.tally import Scanning, Tally, tally_of


@dataclass(frozen=True)
class Selection:
    positions: "array[int]"
    groups: list[list[Any]]
    notes: Notes
    mend: tuple[str, str] | None  # What the hint would write in place of what.
    cause: str  # An example of the cause that the argument `group` names.


def selection_of(matcher: Matcher, tally: Tally) -> Selection:
    query, membership = matcher.query, matcher.supplies.membership
    scanned = Scanned(query, tally, matcher.snapshot, matcher.baseline, matcher.supplies.replies)
    require_sense(query, tally.evidence, scanned.nearest)
    hint = hint_for(scanned)
    return Selection(
        tally.sorted_positions(),
        tally.groups.rows() if query.is_grouped else [],
        Notes.of(scanned),
        hint.mend if hint else None,
        membership.example_of(query.given.get("group")) if membership else "",
    )


def within_one_read(snapshot: Snapshot) -> Scanning:
    def scanning(query: Query, supplies: Supplies) -> Tally:
        return Tally(query, COUNTED).scan(Matcher(snapshot, query, supplies))

    return scanning


def select(matcher: Matcher) -> Selection:
    """Within the scan's bound. A finished batch remembers it."""
    snapshot, baseline, query = matcher.snapshot, matcher.baseline, matcher.query

    def scan() -> Selection:
        return selection_of(matcher, tally_of(query, matcher.supplies, within_one_read(snapshot)))

    def may_shift(selection: Selection) -> bool:
        baseline_runs = baseline is not None and not baseline.batch.is_finished
        return bool(selection.notes.unfinished or snapshot.scan.ran_late or baseline_runs)

    return snapshot.remembered((query.key, baseline and baseline.stamp), scan, may_shift)
