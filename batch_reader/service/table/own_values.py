"""A field's own values as answers, with the lines that they stand in as their quotes."""

from collections.abc import Sequence

from batch_reader.service.query.columns import Column
from batch_reader.service.query.plan import LinesReading
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.text.folding import fold
from batch_reader.service.values.choices.kind import GivenChoices
from batch_reader.service.values.lists import ENTRIES
from batch_reader.service.values.mentions import Mention, mention_of
from batch_reader.service.values.texts import Texts


def mentions_of(batch: BatchCells, column: Column) -> list[Mention | None]:
    """For each row that has a value. A choice that was given is spelled as it was given."""
    own = batch.counted(column)
    if isinstance(own.kind, GivenChoices):
        return [word and mention_of(word.label) for word in own.values]
    if isinstance(own.kind, Texts):  # A cell has only the start of a long one.
        texts = batch.of_texts(column, str, range(len(batch.store)))
        pairs = zip(own.values, texts, strict=True)
        return [value and mention_of(text or value.text, keep_whole=True) for value, text in pairs]
    return [None if cell.empty else cell.mention for cell in own.cells or ()]


def lines_of(batch: BatchCells, column: Column, rows: Sequence[int]) -> dict[int, tuple[str, ...]]:
    """One line for each of these rows, or one for each entry of a list."""
    own = batch.counted(column)
    if own.kind is ENTRIES:
        texts = batch.of_texts(column.read_as(None), str, rows)
        return {
            row: tuple(_line_with(entry, text or "") for entry in own.values[row])
            for row, text in zip(rows, texts, strict=True)
        }
    found, cells = batch.store.result_of(LinesReading(column.names), rows), own.cells or ()
    return {
        row: (dict(lines).get(mention, ""),)
        for row, lines in zip(rows, found, strict=True)
        if (mention := cells[row].mention)
    }


def _line_with(entry: str, text: str) -> str:
    wanted = fold(entry.rstrip("…"))
    return next((line.strip() for line in text.splitlines() if wanted in fold(line)), "")
