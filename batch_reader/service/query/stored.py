"""What a built-in column is, and how its values are worked out from a chunk of rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from batch_reader.service.db.scan import Chunk, Source
from batch_reader.service.values.kind import Kind


@dataclass(frozen=True, eq=False)
class BuiltIn:
    name: str
    kind: Kind
    needs: tuple["Source | BuiltIn", ...] = ()  # None, for one that no row holds.
    # From one item's `needs` to its value. Without it, the value is the one need.
    derive: Callable[..., Any] | None = None

    def values(self, chunk: Chunk) -> Sequence[Any]:
        if self not in chunk:
            inputs = [
                need.values(chunk) if isinstance(need, BuiltIn) else chunk.columns[need]
                for need in self.needs
            ]
            chunk.columns[self] = list(map(self.derive, *inputs)) if self.derive else inputs[0]
        return chunk.columns[self]

    @cached_property
    def sources(self) -> list[Source]:
        return [
            source
            for need in self.needs
            for source in (need.sources if isinstance(need, BuiltIn) else [need])
        ]


def sources_of(columns: Iterable[BuiltIn]) -> list[Source]:
    return [source for column in columns for source in column.sources]
