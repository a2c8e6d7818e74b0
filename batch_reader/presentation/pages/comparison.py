"""What changed since another batch, with each count leading to its items."""

from collections.abc import Sequence
from dataclasses import dataclass

from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.other_batches import short_title
from batch_reader.presentation.pages.view import THEIR_STATUS
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.summary.changes import Changes, Crossing, Portion, has_changed


@dataclass(frozen=True)
class LinkedCount:
    label: str
    items: int
    url: str
    is_a_change: bool = False


@dataclass(frozen=True)
class Grid:
    name: str
    changed: LinkedCount
    values: list[str]
    rows: list[tuple[str, list[LinkedCount | None]]]  # Then, and a cell for each value now.


@dataclass(frozen=True)
class ComparisonPanel:
    changes: Changes
    batch: BatchInfo
    links: Links

    @property
    def short_title(self) -> str:
        return short_title(self.changes.baseline.name, [self.batch.name])

    @property
    def counts(self) -> list[LinkedCount]:
        changes = self.changes
        theirs = {"baseline_batch_id": self.batch.id, "where": changes.only_there.where}
        their_url = self.links.items(changes.baseline.id, theirs)
        return [
            self._count("Keys in both", changes.shared),
            self._count("Newly failed", changes.newly_failed),
            self._count("Newly succeeded", changes.newly_succeeded),
            self._count("Only in this batch", changes.only_here),
            LinkedCount("Only in the other", changes.only_there.items, their_url),
        ]

    @property
    def grids(self) -> list[Grid]:
        return [self._grid(crossing) for crossing in self.changes.crossings if crossing.cells]

    def _grid(self, crossing: Crossing) -> Grid:
        column, values = crossing.field.column, crossing.values
        columns = (THEIR_STATUS, f"baseline.{column}", column)

        def cell(then: str | None, now: str | None) -> LinkedCount | None:
            if (portion := crossing.cells.get((then, now))) is None:
                return None
            label = f"{_shown(then)} then, {_shown(now)} now"
            return self._count(label, portion, columns, has_changed(then, now))

        return Grid(
            crossing.field.name,
            self._count("changed", crossing.changed, columns),
            list(map(_shown, values)),
            [(_shown(then), [cell(then, now) for now in values]) for then in values],
        )

    def _count(
        self, label: str, portion: Portion, columns: Sequence[str] = (), is_a_change: bool = False
    ) -> LinkedCount:
        view = {"baseline_batch_id": self.changes.baseline.id, "where": portion.where}
        url = self.links.items(self.batch.id, view | {"columns": columns})
        return LinkedCount(label, portion.items, url, is_a_change)


def _shown(value: str | None) -> str:
    return "no value" if value is None else value
