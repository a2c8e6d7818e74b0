"""The values that some rows of a result show. Long texts are fetched for these rows only."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from batch_reader.service.db.scan import SIZE
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in, functions
from batch_reader.service.query.columns import Column
from batch_reader.service.query.query import MATCH
from batch_reader.service.query.stored import BuiltIn, sources_of
from batch_reader.service.reading.store import HAS, VERSION, Store
from batch_reader.service.reports.scanner import Report
from batch_reader.service.table.batch_cells import BatchCells, shown
from batch_reader.service.table.cells import Cell
from batch_reader.service.table.run import Result
from batch_reader.service.text.passages import passage
from batch_reader.service.values.fields import found_in
from batch_reader.service.values.kind import as_text
from batch_reader.service.values.mentions import Mention

# A budget is often full long before `limit`, and a report's size is known only once it is fetched.
_FIRST_REPORTS = 8
_MOST_REPORTS = 100
_MOST_ROWS = 500
_FETCHED_CHARS = 2_000_000


class Line(NamedTuple):
    values: list[Any]
    is_stale: bool  # The item has changed since the result was worked out.


def lines_of(
    snapshot: Snapshot, result: Result, columns: Sequence[Column], rows: Sequence[int]
) -> Iterator[Line]:
    """In the order given. A report is parsed only when its line is asked for."""
    batch, searches = result.batch, result.query.searches
    searched = [subject for search in searches for subject in search.subjects if MATCH in columns]
    phrases = [phrase for search in searches for phrase in search.phrases]
    wanted = [column for column in dict.fromkeys([*columns, *searched]) if column != MATCH]
    theirs = [column for column in wanted if column.in_baseline]
    ours = [column for column in wanted if not column.in_baseline]
    sides = {False: _Side(snapshot, batch, batch.store, ours)}
    if batch.baseline and theirs:
        baseline = snapshot.of(batch.baseline.store.snapshot.batch.id)
        sides[True] = _Side(baseline, batch, batch.baseline.store, theirs, batch.their_rows)
    step, done = _FIRST_REPORTS, 0
    while done < len(rows):
        part = rows[done : done + _MOST_ROWS]
        if any(side.needs_texts(part) for side in sides.values()):
            part = part[:step]
        chars = sum(side.fetch(part) for side in sides.values())
        for row in part:
            values = {column: sides[column.in_baseline].value(column, row) for column in wanted}
            if searched:
                values[MATCH] = passage(phrases, (as_text(values[column]) for column in searched))
            is_stale = any(side.is_stale(row) for side in sides.values())
            yield Line([values[column] for column in columns], is_stale)
        done += len(part)
        step = max(1, min(_MOST_REPORTS, _FETCHED_CHARS * len(part) // (chars or 1)))


class _Side:
    """The batch itself, or its baseline."""

    def __init__(
        self,
        snapshot: Snapshot,
        batch: BatchCells,
        own: Store,
        columns: Sequence[Column],
        own_rows: Sequence[int | None] | None = None,
    ) -> None:
        self._snapshot, self._own = snapshot, own
        self._own_rows = range(len(own)) if own_rows is None else own_rows
        self._stored = {column: source for column in columns if (source := _stored(column))}
        self._cells = {
            column: batch.cells(column) for column in columns if column not in self._stored
        }
        self._shown_whole = {
            column: cells.cells
            for column, cells in self._cells.items()
            if cells.cells and column.function in (None, functions.TEXT)
        }
        self._items: dict[int, dict[BuiltIn, Any]] = {}
        self._report = Report("")

    def needs_texts(self, rows: Sequence[int]) -> bool:
        return any(source.texts for source in sources_of(self._wanted(rows)))

    def fetch(self, rows: Sequence[int]) -> int:
        """Returns the size of the texts."""
        wanted, chars = self._wanted(rows), 0
        own = (self._own_rows[row] for row in rows)
        positions = [self._own.positions[row] for row in own if row is not None]
        self._items = {}
        for chunk in self._snapshot.scan.chunks(
            self._snapshot.items_at(positions), sources_of(wanted)
        ):
            chars += sum(chunk.columns.get(SIZE, ()))
            values = zip(*(column.values(chunk) for column in wanted), strict=True)
            for position, item in zip(chunk.positions, values, strict=True):
                self._items[position] = dict(zip(wanted, item, strict=True))
        return chars

    def is_stale(self, row: int) -> bool:
        own = self._own_rows[row]
        return own is not None and self._item(row).get(VERSION) != self._own.versions[own]

    def value(self, column: Column, row: int) -> Any:
        if source := self._stored.get(column):
            return self._item(row).get(source)
        cells = self._shown_whole.get(column)
        mention = _long_mention(cells[row]) if cells else None
        if mention is None:
            return shown(self._cells[column], column, row)
        item = self._item(row)
        texts = {hash(item.get(text)): item.get(text) for text in HAS if text in column.sources}
        if column.names:
            if self._report.text is not item.get(built_in.REPORT):
                self._report = Report(item.get(built_in.REPORT) or "")
            found = found_in(self._report, column.names)
            texts |= {long.digest: entry.value for entry, long in found}
        return texts.get(mention.digest, f"{mention.text}…")

    def _item(self, row: int) -> dict[BuiltIn, Any]:
        own = self._own_rows[row]
        return {} if own is None else self._items.get(self._own.positions[own], {})

    def _wanted(self, rows: Sequence[int]) -> list[BuiltIn]:
        wanted = [VERSION, *self._stored.values()]
        for column, cells in self._shown_whole.items():
            if any(_long_mention(cells[row]) for row in rows):
                wanted += [built_in.ERROR] if built_in.ERROR in column.sources else []
                wanted += [built_in.REPORT] if column.reads_reports else []
        return list(dict.fromkeys(wanted))


def _long_mention(cell: Cell) -> Mention | None:
    """That of a text of which the cell holds only the start."""
    return cell.mention if cell.mention and cell.mention.digest else None


def _stored(column: Column) -> BuiltIn | None:
    source = column.built_in
    return source if source and source.needs else None
