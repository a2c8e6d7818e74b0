"""Testing cells against what a condition spells out, which is read as their column's kind."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.errors import Unfit
from batch_reader.service.query import built_in, functions, operators
from batch_reader.service.query.columns import Column
from batch_reader.service.query.comparisons import Comparison
from batch_reader.service.query.functions import Function
from batch_reader.service.reading.store import HAS
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Cells
from batch_reader.service.text.folding import loosely
from batch_reader.service.text.wrapping import first_line
from batch_reader.service.values import bounds
from batch_reader.service.values.choices.kind import WORDS, Word, Words
from batch_reader.service.values.kind import Test
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.stored import Numbers, Statuses, Times
from batch_reader.service.values.texts import Texts

Rows = Sequence[int]


class Outcome(NamedTuple):
    """For each row."""

    met: Sequence[bool]
    has_value: Sequence[object]


class LiteralTests:
    def __init__(self, batch: BatchCells) -> None:
        self.batch = batch
        self.counted: dict[Column, None] = {}  # The columns, as they were read.
        self.unmet: dict[Column, str] = {}  # A value that no cell of the column has.
        # Choices that a condition left out, though a reader may have expected them.
        self.left_out: dict[Column, set[Word]] = defaultdict(set)

    def outcome(self, comparison: Comparison, rows: Rows) -> Outcome:
        """Whether any subject meets it for any of its values, negation aside."""
        test, subjects = comparison.operator.test, comparison.subjects
        if comparison.operator.is_a_search:
            for value, advice in comparison.doubts:
                found = (self._search(column, test, (value,), rows).met for column in subjects)
                if rows and not any(map(any, found)):
                    raise _one_value_or_two(value, advice)
            outcomes = [self._search(column, test, comparison.values, rows) for column in subjects]
        else:
            outcomes = [
                self._is_beyond(column, test, value, rows)
                if test in bounds.ORDERINGS
                else self._is_equal(column, value, dict(comparison.doubts).get(value), rows)
                for column in subjects
                for value in comparison.values
            ]
        return Outcome(*(row_by_row(any, parts) for parts in zip(*outcomes, strict=True)))

    def _search(self, column: Column, test: str, values: tuple[str, ...], rows: Rows) -> Outcome:
        as_read = column.read_as(column.function or functions.TEXT) if column.is_a_field else column
        self.counted[as_read] = None
        found = self.batch.of_texts(column, operators.Search(test, values), rows)
        return Outcome(list(map(bool, found)), [verdict is not None for verdict in found])

    def _is_beyond(self, column: Column, symbol: str, literal: str, rows: Rows) -> Outcome:
        cells = self._counted(self._in_the_unit_of(literal, self._read_like(literal, column)))
        is_in_order = bounds.ordering_against(symbol, cells.kind.bound(literal))
        magnitudes = cells.magnitudes(rows)
        if isinstance(cells.kind, Words):
            words = set(map(cells.values.__getitem__, rows)) - {None}
            self.left_out[column].update(word for word in words if word.rank is None)
        return Outcome(
            [magnitude is not None and is_in_order(magnitude) for magnitude in magnitudes],
            [magnitude is not None for magnitude in magnitudes],
        )

    def _is_equal(self, column: Column, literal: str, advice: str | None, rows: Rows) -> Outcome:
        """`advice` is for a literal that may have been meant as several."""
        if not literal:
            has_value = self._has_value(column, rows)
            return Outcome([not has_one for has_one in has_value], has_value)
        if bounds.is_a_number(literal):
            column = self._in_the_unit_of(literal, column)
        cells = self._counted(column)
        kind, test = cells.kind, cells.kind.equal_to(literal)
        if test and isinstance(kind, Amounts):
            cells.magnitudes(rows)  # It refuses a bare number among several units.
        if test is None and column.function not in (None, functions.CHOICE):
            kind.bound(literal)  # It refuses, and says what it takes.
        if test is None or (isinstance(kind, Texts) and not column.function):
            passing = self._as_written(column, literal)
        else:
            passing = [_passing(cells, test)]
        if test and type(kind) is Words:
            _, equal = passing[0]
            words = set(map(cells.values.__getitem__, rows)) - {None} - equal
            self.left_out[column].update(word for word in words if kind.extends(word, literal))
            if not equal:  # It may spell out a word that the cells drop, as `BUY ACME` does.
                passing = self._as_written(column, literal)
        if not any(wanted for _, wanted in passing):
            if advice:
                raise _one_value_or_two(literal, advice)
            is_a_figure = test and isinstance(kind, Numbers | Amounts | Times)
            if not (is_a_figure or isinstance(kind, Statuses) or column.built_in is built_in.GROUP):
                self.unmet.setdefault(column, literal)
        met = [[values[row] in wanted for row in rows] for values, wanted in passing]
        values, _ = passing[0]
        return Outcome(row_by_row(any, met), [values[row] is not None for row in rows])

    def _as_written(self, column: Column, literal: str) -> list[tuple[Sequence[Any], set[Any]]]:
        """For a literal that spells out a remark, for words among numbers, and for a text."""
        texts, key = self.batch.cells(column.read_as(functions.TEXT)), loosely(literal)
        passing = [
            _passing(texts, texts.kind.equal_to(literal)),
            _passing(texts, lambda text: key in map(loosely, (text.line, first_line(text.text)))),
        ]
        if column.built_in not in HAS:
            words = self.batch.cells(column.read_as(functions.CHOICE), WORDS)
            passing.append(_passing(words, WORDS.equal_to(literal)))
        return passing

    def _has_value(self, column: Column, rows: Rows) -> Sequence[bool]:
        if column.built_in in HAS:
            has_text = self.batch.has_text(column)
            return [bool(has_text[row]) for row in rows]
        values = self._counted(column).values
        return [values[row] not in (None, "") for row in rows]

    def _read_like(self, bound: str, column: Column) -> Column:
        """The operation beats the decision: `X > 5` reads numbers, whatever X is."""
        if column.function or not any(map(str.isdigit, bound)):
            return column
        kind = self.batch.cells(column).kind
        if isinstance(kind, Numbers):
            return column
        if bounds.is_like_a_time(bound):
            return column if isinstance(kind, Times) else column.read_as(functions.DATE)
        if isinstance(kind, Times) and (column.built_in or bounds.year_in(bound)):
            return column
        if isinstance(kind, Amounts | Statuses) or (column.needs_an_answer and kind.is_checked):
            return column
        return column.read_as(functions.NUMBER)

    def _in_the_unit_of(self, literal: str, column: Column) -> Column:
        """`> $5M` looks only at dollars."""
        cells = self.batch.cells(column)
        if not isinstance(cells.kind, Amounts):
            return column
        amount = bounds.number_bound(literal)
        unit = amount.unit or ("" if cells.kind.are_counts else amount.word)
        if not unit:
            return column
        in_the_unit = column.read_as(Function("number", (unit,)))
        has_any = any(cell.value for cell in cells.cells or ())
        if has_any and not any(self.batch.cells(in_the_unit).values):
            raise Unfit(
                f"no value is in {unit}: it is a {cells.kind.description}. "
                "Leave the unit out, or use theirs"
            )
        return in_the_unit

    def _counted(self, column: Column) -> Cells:
        self.counted[column] = None
        return self.batch.counted(column)


def row_by_row(
    join: Callable[[Sequence[Any]], Any], columns: Iterable[Sequence[Any]]
) -> Sequence[Any]:
    first, *others = columns
    return list(map(join, zip(first, *others, strict=True))) if others else first


def _passing(cells: Cells, test: Test | None) -> tuple[Sequence[Any], set[Any]]:
    """The column's values, and those of them that pass. Each different one is tested once."""
    different = set(cells.values) - {None}
    return cells.values, set(filter(test, with_checkpoints(different))) if test else set()


def _one_value_or_two(value: str, advice: str) -> Unfit:
    return Unfit(
        f'no item has the text "{value[:80]}". {advice[:200]}. '
        "For that very text, put it in double quotes"
    )
