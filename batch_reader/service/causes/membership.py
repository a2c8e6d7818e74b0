"""Which items are in which groups, for the column `group`."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from batch_reader.service.causes.findings import SOURCES
from batch_reader.service.causes.largest import Causes, largest_causes
from batch_reader.service.causes.ledger import Ledger, group_id
from batch_reader.service.db.snapshot import Snapshot

Members = dict[int, set[str]]  # From a position to the ids of its groups.


@dataclass
class Membership:
    """Three numbers for each finding, so that it is small enough to remember."""

    causes: Causes
    positions: "array[int]"
    templates: "array[int]"
    groups: "array[int]"

    @classmethod
    def of(cls, ledger: Ledger) -> "Membership":
        return cls(largest_causes(ledger), ledger.positions, ledger.template_digests, ledger.groups)

    def example_of(self, group: str | None) -> str:
        for cause in (*self.causes.errors, *self.causes.unfinished_errors):
            if cause.group == group:
                return cause.error or "no error was recorded"
        unmet = (each for each in self.causes.unmet_criteria if each.group == group)
        return next((f"{each.criterion} ({each.detail})" for each in unmet), "")

    def members(self, ids: Collection[str]) -> Members:
        return _members(self.positions, self.groups, ids)

    def members_now(
        self, snapshot: Snapshot, positions: Sequence[int], ids: Collection[str]
    ) -> Members:
        """Among these items, which may have changed since the groups were formed."""
        ledger = Ledger(snapshot)
        for chunk in snapshot.scan.whole(snapshot.items_at(positions), SOURCES):
            ledger.add(chunk)
        groups = [self._group_by_template.get(each, each) for each in ledger.template_digests]
        return _members(ledger.positions, groups, ids)

    @cached_property
    def _group_by_template(self) -> dict[int, int]:
        return dict(zip(self.templates, self.groups, strict=True))


def _members(positions: Sequence[int], groups: Sequence[int], ids: Collection[str]) -> Members:
    wanted = {int.from_bytes(bytes.fromhex(each), signed=True) for each in ids}
    members = defaultdict(set)
    pairs = zip(positions, groups, strict=True)
    for position, group in compress(pairs, (group in wanted for group in groups)):
        members[position].add(group_id(group))
    return dict(members)


def membership_of(snapshot: Snapshot, ledger: Ledger | None = None) -> Membership:
    """A summary passes the ledger that its own scan has filled."""

    def filled() -> Ledger:
        snapshot.scan_if_large()
        own = Ledger(snapshot)
        for chunk in snapshot.scan.whole(snapshot.items, SOURCES):
            own.add(chunk)
        return own

    def may_shift(membership: Membership) -> bool:
        return bool(snapshot.unfinished or membership.causes.ungrouped_items)

    return snapshot.remembered("causes", lambda: Membership.of(ledger or filled()), may_shift)
