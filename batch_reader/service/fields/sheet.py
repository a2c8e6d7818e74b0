"""A batch's items side by side. It is the only way in which a query gets its cells."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.fields import reading
from batch_reader.service.fields.cells import Cell, Cells, Empty
from batch_reader.service.fields.deciding import Mentions, decide
from batch_reader.service.fields.reading import Reading
from batch_reader.service.fields.rows import HAS, Rows, columns_in_memory
from batch_reader.service.query import built_in, functions
from batch_reader.service.query.columns import Column, Extraction
from batch_reader.service.query.functions import Function
from batch_reader.service.query.stored import BuiltIn
from batch_reader.service.reports.fields import Report
from batch_reader.service.reports.names import Name
from batch_reader.service.values.choices.kind import WORDS, Words
from batch_reader.service.values.kind import Kind, as_text
from batch_reader.service.values.lists import ENTRIES, domains_of, entries_of, part_of
from batch_reader.service.values.mentions import mention_of
from batch_reader.service.values.stored import NAME
from batch_reader.service.values.texts import TEXT, UNREAD_LIST, Texts

_BYTES_A_ROW = 16
_BYTES_A_CELL = 150
_OF_WHOLE_TEXTS: dict[str, Callable[..., tuple[str, ...]]] = {
    "each": entries_of,
    "domains": domains_of,
    "part": lambda text, separator, number: part_of(text, separator, int(number)),
}


class Sheet:
    def __init__(self, rows: Rows, baseline: Rows | None = None) -> None:
        self.rows = rows
        self.baseline = None if baseline is None else Sheet(baseline)
        self.supplied: dict[BuiltIn, Cells] = {}  # The columns that no row holds.
        self._cells: dict[tuple[Column, Kind | None], Cells] = {}

    @cached_property
    def their_rows(self) -> list[int | None]:
        """For each row, that of the same key in the baseline."""
        keys = self.baseline.rows[built_in.ITEM_KEY] if self.baseline else ()
        by_key = dict(zip(keys, range(len(keys)), strict=True))
        return list(map(by_key.get, self.rows[built_in.ITEM_KEY]))

    def load(self, columns: Sequence[Column]) -> None:
        """Reads each report once for all of these, where each would read it for itself."""
        readings = [
            _mentions_of(column.names)
            for column in columns
            if column.names and not self._is_decided(column)
        ]
        for column in columns:
            is_of_the_report = column.sources == (built_in.REPORT,) and not column.in_baseline
            if is_of_the_report and column.function and column.function.name in _OF_WHOLE_TEXTS:
                readings.append(
                    _of_a_whole(built_in.REPORT, column.function, _reader(column.function))
                )
        reading.read(self.rows, readings)
        if self.baseline:
            self.baseline.load([_own(column) for column in columns if column.in_baseline])

    def counted(self, column: Column) -> Cells:
        """What it means in a condition, a group, an order or a total."""
        cells = self.cells(column)
        return self.cells(column.read_as(functions.EACH)) if cells.kind is UNREAD_LIST else cells

    def cells(self, column: Column, kind: Kind | None = None) -> Cells:
        if (column, kind) not in self._cells:
            self._cells[column, kind] = self._worked_out(column, kind)
        return self._cells[column, kind]

    def has_text(self, column: Column) -> Sequence[object]:
        """Whether each row has anything written there."""
        if column.in_baseline and self.baseline:
            theirs = self.baseline.has_text(_own(column))
            return [row is not None and theirs[row] for row in self.their_rows]
        if column.built_in in HAS:
            return self.rows[HAS[column.built_in]]
        cells = self.cells(column)
        if cells.cells is None or column.function:
            return [value not in (None, "") for value in cells.values]
        return [cell.mention for cell in cells.cells]

    def lacks(self, column: Column) -> bool:
        """Whether no report has its name."""
        reasons = {cell.empty for cell in self.cells(column).cells or ()}
        return reasons <= {Empty.MISSING, Empty.NO_TEXT}

    def of_texts(
        self, column: Column, key: Hashable, read: Callable[[str], Any], rows: Sequence[int]
    ) -> list[Any]:
        """`read` of each row's whole text, or None without one. `key` stands for `read`."""
        if column.in_baseline and self.baseline:
            theirs = [self.their_rows[row] for row in rows]
            shared = [row for row in theirs if row is not None]
            values = iter(self.baseline.of_texts(_own(column), key, read, shared))
            return [None if row is None else next(values) for row in theirs]
        if column.built_in in HAS:
            return reading.read(self.rows, [_of_a_whole(column.built_in, key, read)], rows)[0]
        if column.function == functions.TEXT:
            return self.of_texts(column.read_as(None), key, read, rows)
        cells, once = self.cells(column), cache(read)
        if cells.cells is None or column.function:
            texts = (as_text(shown(cells, column, row)) for row in with_checkpoints(rows))
            return [once(text) if text else None for text in texts]
        mentions = [cells.cells[row].mention for row in rows]
        long = [
            row for row, mention in zip(rows, mentions, strict=True) if mention and mention.digest
        ]
        of_long = self._of_long_texts(column, key, read, long)
        return [
            mention and (of_long.get(mention.digest) if mention.digest else once(mention.text))
            for mention in with_checkpoints(mentions)
        ]

    def _of_long_texts(
        self, column: Column, key: Hashable, read: Callable[[str], Any], rows: Sequence[int]
    ) -> dict[int, Any]:
        """By their digests. A cell holds only their start."""

        def of_a_field(report: Report) -> tuple[tuple[int, Any], ...]:
            return tuple(
                (digest, read(text)) for digest, text in report.texts(column.names).items()
            )

        def of_all(report: Report) -> tuple[tuple[int, Any], ...]:
            return ((hash(report.text), read(report.text)),)

        readings = [
            Reading((key, "digest"), of_all, text) for text in HAS if text in column.sources
        ]
        if column.names:
            readings.append(Reading((key, column.names), of_a_field))
        found = reading.read(self.rows, readings, rows) if rows else []
        return {
            digest: value for values in found for pairs in values for digest, value in pairs or ()
        }

    def _worked_out(self, column: Column, kind: Kind | None) -> Cells:
        if column.in_baseline and self.baseline:
            ours = self.cells(_own(column)) if not column.built_in else None
            has_values = ours and any(value is not None for value in ours.values)
            kind = ours.kind if ours and has_values else None
            return self.baseline.cells(_own(column), kind).at(self.their_rows)
        source, function = column.built_in, column.function
        if source in self.supplied:
            return self.supplied[source]
        if source and source not in HAS:
            return Cells(source.kind, self._stored(source))
        is_read = function is None or function.name in ("number", "date")
        if function is None or is_read or (function.name == "choice" and function.arguments):
            return self._decided(column, source.kind if source else kind)
        return self._derived(column, function, kind)

    def _stored(self, source: BuiltIn) -> Sequence[Any]:
        if source in self.supplied:  # A model's lists.
            return [entries and list(entries) for entries in self.supplied[source].values]
        text = next((need for need in source.needs if need in HAS), None)
        if isinstance(text, BuiltIn) and (derive := source.derive):
            return reading.read(self.rows, [_of_a_whole(text, source, derive)])[0]
        return self.rows[source]

    @cached_property
    def _identity(self) -> Hashable:
        return self.rows.identity

    def _is_decided(self, column: Column) -> bool:
        return columns_in_memory.get((self._identity, _own(column), None)) is not None

    def _decided(self, column: Column, kind: Kind | None) -> Cells:
        key, held = (self._identity, column, kind), self.rows.snapshot.scan.call.held
        if (cells := held.get(key) or columns_in_memory.get(key)) is not None:
            return cells  # type: ignore[no-any-return]

        def more(rows: list[int]) -> Sequence[Mentions]:
            return reading.read(self.rows, [_mentions_of(column.names, thorough=True)], rows)[0]

        is_a_field = len(column.names) == len(column.sources)
        cells = decide(self._mentions(column), column.function, kind, more if is_a_field else None)
        if not column.needs_an_answer:
            different = len(set(map(id, cells.cells or ())))
            columns_in_memory.put(
                key, cells, _BYTES_A_ROW * len(self.rows) + _BYTES_A_CELL * different
            )
            held[key] = cells
        return cells

    def _mentions(self, column: Column) -> Sequence[Mentions | None]:
        """The fields among its sources count as one, which stands where the first of them does."""
        found: list[Sequence[Mentions | None]] = []
        for source in column.sources:
            if isinstance(source, Name):
                if source == column.names[0]:
                    found += reading.read(self.rows, [_mentions_of(column.names)])
            elif isinstance(source, Extraction):
                every = range(len(self.rows))
                found.append(self.of_texts(source.column, source, source.read, every))
            elif source in HAS:
                whole = _of_a_whole(source, "mention", lambda text: (mention_of(text),))
                found += reading.read(self.rows, [whole])
            elif source in self.supplied and (cells := self.supplied[source].cells):
                found.append([(cell.mention,) if cell.mention else None for cell in cells])
            else:
                texts = map(as_text, with_checkpoints(self._stored(source)))
                found.append(
                    [(mention_of(text, is_kept=True),) if text else None for text in texts]
                )
        if len(found) == 1:
            return found[0]
        return [next(filter(None, either), either[0]) for either in zip(*found, strict=True)]

    def _derived(self, column: Column, function: Function, kind: Kind | None) -> Cells:
        """From the mention that the plain name shows."""
        plain = column.read_as(functions.NUMBER if function.name == "unit" else None)
        if function.name in _OF_WHOLE_TEXTS:
            return self._of_whole_texts(plain, function)
        cells = self.cells(plain)
        if cells.cells is None:
            cells = decide(self._mentions(plain), kind=TEXT)
        if function.name == "unit":
            return _mapped(cells, NAME, lambda cell: (cell.value and cell.value[1]) or None)
        if kind is None and function == functions.CHOICE:
            kind = cells.kind if isinstance(cells.kind, Words) else WORDS
        if kind is None:
            kind = (
                cells.kind
                if isinstance(cells.kind, Texts) and cells.kind is not UNREAD_LIST
                else TEXT
            )
        is_text = isinstance(kind, Texts)
        return _mapped(
            cells, kind, lambda cell: cell.mention if is_text else kind.read(cell.mention)
        )

    def _of_whole_texts(self, plain: Column, function: Function) -> Cells:
        if function.name == "each" and plain.needs_an_answer and self.cells(plain).kind is ENTRIES:
            return self.cells(plain)
        found = self.of_texts(plain, function, _reader(function), range(len(self.rows)))
        values = [
            (parts[0] if function.name == "part" else parts) if parts else None for parts in found
        ]
        kind = NAME if function.name == "part" else ENTRIES
        if not plain.is_a_field:
            return Cells(kind, values)
        written = self.cells(plain).cells or ()
        cells = [
            Cell(value, cell.mention, None, cell.is_repeated) if cell.mention else cell
            for value, cell in zip(values, written, strict=True)
        ]
        return Cells(kind, values, cells)


def shown(cells: Cells, column: Column, row: int) -> Any:
    """A plain name shows the report's own text, of which this may be only the start."""
    if cells.cells is None:
        value = cells.values[row]
        return list(value) if isinstance(value, tuple) else value
    cell = cells.cells[row]
    if cell.mention is None:
        return None
    if column.function is None:
        return cell.mention.text
    return None if cell.value is None else cells.kind.shown(cell.value, cell.mention)


def _own(column: Column) -> Column:
    return replace(column, in_baseline=False)


def _mentions_of(names: tuple[Name, ...], *, thorough: bool = False) -> Reading:
    return Reading((names, thorough), lambda report: report.mentions(names, thorough=thorough))


def _of_a_whole(text: BuiltIn, key: Hashable, read: Callable[[str], Any]) -> Reading:
    return Reading(key, lambda report: read(report.text), text)


def _reader(function: Function) -> Callable[[str], tuple[str, ...]]:
    return lambda text: _OF_WHOLE_TEXTS[function.name](text, *function.arguments)


def _mapped(cells: Cells, kind: Kind, read: Callable[[Any], Any]) -> Cells:
    @cache
    def mapped(cell: Cell) -> Cell:
        return Cell(read(cell), cell.mention, None, cell.is_repeated) if cell.mention else cell

    return Cells.of(kind, list(map(mapped, with_checkpoints(cells.cells or ()))))
