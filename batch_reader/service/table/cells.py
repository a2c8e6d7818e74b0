"""For each item of a batch, one value or one reason for being empty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import msgspec

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.mentions import Mention


class Empty(Enum):
    NO_TEXT = auto()  # The item has no report, or is not in the baseline.
    MISSING = auto()  # Its report lacks the name.
    UNDECIDED = auto()  # It gives several values, and nothing says which counts.
    UNFIT = auto()  # Its value is not of the field's kind.
    OTHER_UNIT = auto()


class Cell(msgspec.Struct, frozen=True, gc=False):
    value: Any = None  # What the mention means. It does not count if the cell is empty.
    mention: Mention | None = None
    empty: Empty | None = None
    is_repeated: bool = False  # The report also gives a different value.


UNDECIDED = Cell(empty=Empty.UNDECIDED, is_repeated=True)
NO_TEXT, MISSING = Cell(empty=Empty.NO_TEXT), Cell(empty=Empty.MISSING)


@dataclass(frozen=True)
class Cells:
    """A built-in column, a field, a baseline's column or a model's answers."""

    kind: Kind
    values: Sequence[Any]  # None where the cell is empty.
    cells: Sequence[Cell] | None = None  # Unless the host stores the values themselves.

    @classmethod
    def of(cls, kind: Kind, cells: Sequence[Cell]) -> "Cells":
        return cls(kind, [None if cell.empty else cell.value for cell in cells], cells)

    @property
    def has_long_texts(self) -> bool:
        """Whether some values hold only the start of their text, which cannot name them."""
        values = with_checkpoints(self.values)
        return any(isinstance(value, Mention) and value.digest for value in values)

    def magnitudes(self, rows: Sequence[int]) -> Sequence[Any]:
        return self._of_the_filled(self.kind.magnitudes, rows)

    def sort_keys(self, rows: Sequence[int]) -> Sequence[Any]:
        return self._of_the_filled(self.kind.sort_keys, rows)

    def _of_the_filled(
        self, work: Callable[[Sequence[Any]], Sequence[Any]], rows: Sequence[int]
    ) -> Sequence[Any]:
        values = list(map(self.values.__getitem__, rows))
        results = iter(work([value for value in values if value is not None]))
        return [None if value is None else next(results) for value in values]

    def at(self, rows: Sequence[int | None]) -> "Cells":
        if self.cells is None:
            return Cells(self.kind, [None if row is None else self.values[row] for row in rows])
        return Cells.of(self.kind, [NO_TEXT if row is None else self.cells[row] for row in rows])
