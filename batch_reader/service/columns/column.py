"""What a column is, and how its values are worked out from a chunk of rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from batch_reader.service.columns.kinds import Kind
from batch_reader.service.db.scan import Chunk, Source

RESULT = Source("result", texts=("result",))


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    needs: tuple["Source | Column", ...]
    # From one item's `needs` to its value. Without it, the value is the one need.
    derive: Callable[..., Any] | None = None
    # For a report column, what was found: a `Field`, False for none, or None without a report.
    found: "Column | None" = None
    read_from: "Column | None" = None  # For a typed column: the text that it reads.
    in_baseline: "Column | None" = None  # For `baseline.X`: X. A join supplies the values.

    def values(self, chunk: Chunk) -> Sequence[Any]:
        if self not in chunk:
            inputs = [
                need.values(chunk) if isinstance(need, Column) else chunk.columns[need]
                for need in self.needs
            ]
            chunk.columns[self] = list(map(self.derive, *inputs)) if self.derive else inputs[0]
        return chunk.columns[self]

    def parts(self) -> Iterator["Source | Column"]:
        """Itself, and all that it is worked out from."""
        yield self
        for need in self.needs:
            yield from need.parts() if isinstance(need, Column) else [need]

    @cached_property
    def joined(self) -> tuple["Column", ...]:
        """Those of its parts that the baseline supplies."""
        return tuple(it for it in self.parts() if isinstance(it, Column) and it.in_baseline)

    def depends_on(self, part: "Source | Column") -> bool:
        """In this batch or in the baseline."""
        theirs = (each.in_baseline for each in self.joined if each.in_baseline)
        return part in self.parts() or any(each.depends_on(part) for each in theirs)

    @cached_property
    def reads_reports(self) -> bool:
        return self.depends_on(RESULT)


def sources_of(columns: Iterable[Column]) -> list[Source]:
    return [part for column in columns for part in column.parts() if isinstance(part, Source)]
