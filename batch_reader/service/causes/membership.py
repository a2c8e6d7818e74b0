"""Which items are in which groups, for the column `group`."""

from array import array
from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress

from batch_reader.service.causes.largest import Causes, largest_causes
from batch_reader.service.causes.ledger import Ledger, group_id
from batch_reader.service.causes.problems import SOURCES
from batch_reader.service.db.snapshot import Snapshot

Members = dict[int, tuple[str, ...]]  # From a position to the ids of its groups.


@dataclass
class Membership:
    """Two numbers for each problem, so that it is small enough to remember."""

    causes: Causes
    positions: "array[int]"
    groups: "array[int]"

    @classmethod
    def of(cls, ledger: Ledger) -> "Membership":
        return cls(largest_causes(ledger), ledger.positions, ledger.groups)

    def example_of(self, group: str | None) -> str:
        for cause in (*self.causes.errors, *self.causes.unfinished_errors):
            if cause.group == group:
                return cause.error or "no error was recorded"
        unmet = (each for each in self.causes.unmet_criteria if each.group == group)
        return next((f"{each.criterion} ({each.detail})" for each in unmet), "")

    def members(self, ids: Collection[str]) -> Members:
        wanted = {int.from_bytes(bytes.fromhex(each), signed=True) for each in ids}
        members: Members = {}
        pairs = zip(self.positions, self.groups, strict=True)
        for position, group in compress(pairs, (group in wanted for group in self.groups)):
            members[position] = (*members.get(position, ()), group_id(group))
        return members


def membership_of(snapshot: Snapshot, ledger: Ledger | None = None) -> Membership:
    """A summary passes the ledger that its own scan has filled."""

    def filled() -> Ledger:
        snapshot.scan_if_large()
        own = Ledger(snapshot)
        for chunk in snapshot.scan.chunks(snapshot.items, SOURCES):
            own.add(chunk)
        return own

    def may_shift(membership: Membership) -> bool:
        return bool(snapshot.unfinished or membership.causes.ungrouped_items)

    return snapshot.remembered("causes", lambda: Membership.of(ledger or filled()), may_shift)
