"""Which of the baseline's values this batch gave as which, with precision and recall."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from batch_reader.service.table.groups import in_order
from batch_reader.service.table.pairs import Pair
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.kind import Kind, as_text
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.numbers.units import converted, family_of

# Past these, the values are free answers or measures, and are not counted one by one.
MAX_CHOICES = 200
MAX_NUMBERS = 21  # As from 0 to 10 in halves.

_DIGITS = 6


@dataclass(frozen=True)
class Value:
    """One value, as each side spells it. None where that side never has it."""

    ours: str | None = None
    theirs: str | None = None

    @property
    def label(self) -> str:
        return self.theirs or self.ours or ""


@dataclass(frozen=True)
class Confusion:
    values: tuple[Value, ...]  # In their order.
    # By the baseline's value and then this batch's, which is None where it has none.
    counts: Counter[tuple[Value, Value | None]]
    absent: Counter[Value]  # Of those with None: the keys that this batch lacks.

    @classmethod
    def of(
        cls, pair: Pair, counts: Mapping[tuple[Any, Any], int], absent: Mapping[Any, int]
    ) -> Self | None:
        """From the counts of the cells' own values. None if too many of them differ."""
        keys = _Keys(pair.ours.kind)
        theirs = {cell: keys.add(pair.theirs.kind, cell, "theirs") for cell, _ in counts}
        theirs |= {cell: keys.add(pair.theirs.kind, cell, "theirs") for cell in absent}
        ours = {
            cell: keys.add(pair.ours.kind, cell, "ours") for _, cell in counts if cell is not None
        }
        most = MAX_NUMBERS if isinstance(pair.theirs.kind, Amounts) else MAX_CHOICES
        if len(set(theirs.values())) > most or len(keys.values) > MAX_CHOICES:
            return None

        found = cls(keys.in_order(), Counter(), Counter())
        for (their_cell, our_cell), items in counts.items():
            our_value = None if our_cell is None else keys.values[ours[our_cell]]
            found.counts[keys.values[theirs[their_cell]], our_value] += items
        for cell, items in absent.items():
            found.counts[keys.values[theirs[cell]], None] += items
            found.absent[keys.values[theirs[cell]]] += items
        return found

    @property
    def by_label(self) -> dict[str, dict[str, int]]:
        """By the baseline's value and then this batch's, where "" stands for none."""
        return {
            theirs.label: {
                ours.label if ours else "": self.counts[theirs, ours]
                for ours in (*self.values, None)
                if self.counts[theirs, ours]
            }
            for theirs in self.values
            if theirs.theirs is not None
        }

    @property
    def scores(self) -> dict[str, dict[str, Any]]:
        """For each value. A share of nothing is None."""
        expected, given = Counter[Value](), Counter[Value | None]()
        for (theirs, ours), items in self.counts.items():
            expected[theirs] += items
            given[ours] += items
        return {
            value.label: {
                "items": expected[value],
                "precision": share(self.counts[value, value], given[value]),
                "recall": share(self.counts[value, value], expected[value]),
                "f1": share(2 * self.counts[value, value], given[value] + expected[value]),
            }
            for value in self.values
        }


class _Keys:
    """Joins both sides' spellings of each value."""

    def __init__(self, kind: Kind) -> None:
        self.values: dict[Hashable, Value] = {}
        self._places: dict[Hashable, Any] = {}
        self._unit = (kind.only or "") if isinstance(kind, Amounts) else ""

    def add(self, kind: Kind, cell: Any, side: str) -> Hashable:
        key, label = next(iter(kind.keys(cell)))
        place: Any = as_text(label)
        if isinstance(kind, Amounts) and family_of(cell[1]) == family_of(self._unit):
            key = place = converted(cell[0], cell[1], self._unit)
        elif isinstance(kind, Words):
            (place,) = kind.sort_keys([cell])
        known = self.values.get(key, Value())
        if getattr(known, side) is None:
            self.values[key] = replace(known, **{side: as_text(label)})
            self._places.setdefault(key, place)
        return key

    def in_order(self) -> tuple[Value, ...]:
        values, places = list(self.values.values()), list(self._places.values())
        return tuple(values[index] for index in in_order(places, descending=False))


def share(part: int, whole: int) -> float | None:
    return to_six_digits(part / whole) if whole else None


def to_six_digits(figure: float) -> float:
    return float(f"{figure:.{_DIGITS}g}")
