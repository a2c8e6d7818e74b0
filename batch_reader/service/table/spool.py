"""Cells that took parsing, kept from an export's scan until their page is written."""

import pickle
from collections.abc import Sequence
from tempfile import SpooledTemporaryFile
from typing import Any
from weakref import finalize

from batch_reader.service.columns.column import Column
from batch_reader.service.db.scan import Chunk

_IN_MEMORY_BYTES = 8 * 2**20  # More goes to a file that has no name.


class Spool:
    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._places: dict[int, tuple[int, int]] = {}
        finalize(self, self._file.close)

    def add(self, chunk: Chunk) -> None:
        if not self.columns:
            return
        offset = self._file.seek(0, 2)
        rows = zip(*(column.values(chunk) for column in self.columns), strict=True)
        for position, row in zip(chunk.positions, rows, strict=True):
            size = self._file.write(pickle.dumps(row))
            self._places[position] = offset, size
            offset += size

    def size_of(self, position: int) -> int:
        return self._places.get(position, (0, 0))[1]

    def restore(self, chunk: Chunk) -> None:
        """Puts the cells of its rows into the chunk."""
        if self.columns:
            rows = map(self._row, chunk.positions)
            chunk.columns.update(zip(self.columns, zip(*rows, strict=True), strict=True))

    def _row(self, position: int) -> Any:
        offset, size = self._places[position]
        self._file.seek(offset)
        return pickle.loads(self._file.read(size))  # noqa: S301 - our own
