"""The files that an export can be: whole items (`results`), or the rows of a query (`table`)."""

import codecs
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import stringzilla

from batch_reader.presentation.exports import spreadsheets
from batch_reader.presentation.exports.meanings import TypedTable
from batch_reader.presentation.exports.spreadsheets import Worksheet, csv_rows, csv_text
from batch_reader.service.causes.membership import membership_of
from batch_reader.service.db.calls import patient
from batch_reader.service.db.stored_item import PUBLIC_FIELDS
from batch_reader.service.items.detail import has_artifacts
from batch_reader.service.query import built_in
from batch_reader.service.table.exports import Export
from batch_reader.service.table.page import cell
from batch_reader.service.values.kind import as_text
from batches.excerpts import ARTIFACT
from batches.verdicts import outcome_of, verdict_as_json

# Neither JSON nor a row of the table, for clients that cannot tell a broken stream from its end.
FAILURE_MARK = b"EXPORT FAILED: this file is incomplete.\n"

_TIMESTAMPS = ("started_at", "completed_at", "created_at", "updated_at")
_LINE_BREAKS = "\x85\u2028\u2029"  # JSON allows them raw, and some line splitters cut there.
_FIRST_COLUMNS = ("position", "item_key", "status", "acceptance")
_CSV_COLUMNS = tuple(dict.fromkeys((*_FIRST_COLUMNS, *PUBLIC_FIELDS)))
_json = msgspec.json.Encoder()

_T = TypeVar("_T")


@dataclass
class Writing:
    """One export on its way into a file."""

    export: Export
    cut_cells: int = 0
    rows_done: int = 0
    on_page: Callable[[int], None] = lambda rows_done: None

    def counting(self, pages: Iterable[list[_T]]) -> Iterator[list[_T]]:
        for page in pages:
            self.rows_done += len(page)
            self.on_page(self.rows_done)
            yield page

    def for_excel(self, text: str, value: Any, whole_file: str) -> str:
        if spreadsheets.fits_excel(text):
            return text
        self.cut_cells += 1
        length = len(value if isinstance(value, str) else text)
        return spreadsheets.cut_for_excel(text, whole_file, length)


@dataclass(frozen=True)
class File:
    content_type: str
    write: Callable[[Writing], Iterator[bytes]]

    def chunks(self, writing: Writing) -> Generator[bytes, None, None]:
        """What fails before the first chunk raises with nothing written."""
        started = False
        try:
            for chunk in self.write(writing):
                yield chunk
                started = True
        except Exception:
            if started:
                yield FAILURE_MARK
            raise


def _as_host_writes(record: dict[str, Any]) -> dict[str, Any]:
    for name in _TIMESTAMPS:
        record[name] = record[name] and record[name].isoformat()
    record["acceptance_verdict"] = verdict_as_json(record["acceptance_verdict"])
    return record


def _lines(objects: Iterable[dict[str, Any]]) -> bytes:
    lines = _json.encode_lines(objects)
    for character in _LINE_BREAKS:
        if stringzilla.contains(lines, character.encode()):  # Far quicker than `replace` is.
            lines = lines.replace(character.encode(), f"\\u{ord(character):04x}".encode())
    return lines


def _csv(headings: Iterable[str], pages: Iterable[Iterable[Iterable[str]]]) -> Iterator[bytes]:
    header = codecs.BOM_UTF8 + csv_rows([map(csv_text, headings)])
    for rows in pages:
        yield header + csv_rows(rows)
        header = b""


def _results_jsonl(writing: Writing) -> Iterator[bytes]:
    for records in writing.counting(writing.export.record_pages()):
        yield _lines(map(_as_host_writes, records))


def _results_csv(writing: Writing) -> Iterator[bytes]:
    columns = _CSV_COLUMNS
    if writing.export.read_batch(has_artifacts):
        columns += (ARTIFACT,)

    def row(record: dict[str, Any]) -> list[str]:
        outcome = outcome_of(record["acceptance_criteria"], record["acceptance_verdict"])
        values = map((_as_host_writes(record) | {"acceptance": outcome}).get, columns)
        return [writing.for_excel(csv_text(value), value, "results.jsonl") for value in values]

    pages = writing.counting(writing.export.record_pages())
    return _csv(columns, (map(row, records) for records in pages))


def _table_jsonl(writing: Writing) -> Iterator[bytes]:
    headings = writing.export.query.headings
    for rows in writing.counting(writing.export.row_pages()):
        yield _lines(dict(zip(headings, map(cell, row), strict=True)) for row in rows)


def _table_csv(writing: Writing) -> Iterator[bytes]:
    pages = writing.counting(writing.export.row_pages())
    texts = ([map(csv_text, row) for row in rows] for rows in pages)
    return _csv(writing.export.query.headings, texts)


def _table_xlsx(writing: Writing) -> Iterator[bytes]:
    table = TypedTable.of(writing.export, writing.export.query.headings)
    return spreadsheets.workbook(
        Worksheet("Batch", table.headings, excel_rows(writing, table)),
        Worksheet("Notes", (), _about(writing, table)),
    )


def excel_rows(writing: Writing, table: TypedTable) -> Iterator[list[Any]]:
    # In a field of texts, such as `text(Staff)`, a bare 350 is still of more use as a number.
    may_be_a_number = {
        index
        for index, column in enumerate(writing.export.query.shown)
        if column.is_a_field or column.needs_an_answer
    }

    def in_excel(index: int, value: Any) -> Any:
        if not isinstance(value, str | list):
            return value
        text = as_text(value)
        if index in table.group_labels:
            text = table.group_labels[index](text)
        text = writing.for_excel(text, value, "table.jsonl")
        return spreadsheets.as_excel_number(text) if index in may_be_a_number else text

    for page in writing.counting(table.export.row_pages()):
        for row in page:
            yield [in_excel(index, value) for index, value in enumerate(row)]


def _about(writing: Writing, table: TypedTable) -> Iterator[tuple[str, Any]]:
    """A workbook travels without its address, so it says what was asked and what is left out."""
    export = writing.export
    yield from (("batch", export.batch.title), ("batch_id", export.batch.id))
    if baseline_id := export.query.baseline_batch_id:
        yield "baseline", export.read_batch(lambda snapshot: snapshot.of(baseline_id).batch.name)
    for example in causes_of(export):
        yield "cause", example
    for name, given in export.query.given.items():
        yield from ((name, entry) for entry in (given if isinstance(given, tuple) else [given]))
    if export.rows_left_out:
        total = export.row_count + export.rows_left_out
        yield "limit", f"Partial: only the first {export.row_count:,} of {total:,} rows are here."
    if writing.cut_cells:
        yield "cut_cells", f"Cut to Excel's limit: {writing.cut_cells:,}. CSV and JSONL are whole."
    yield from table.notes


def causes_of(export: Export) -> list[str]:
    """Returns an example of each cause that the export's conditions name by its id."""
    ids = [
        value
        for comparison in export.query.comparisons
        if comparison.subjects[0].built_in is built_in.GROUP
        for value in comparison.values
    ]
    if not ids:
        return []
    with patient():
        membership = export.read_batch(membership_of)
    return [example for example in map(membership.example_of, ids) if example]


_JSONL, _CSV = "application/x-ndjson", "text/csv; charset=utf-8"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

FILES = {
    "results.jsonl": File(_JSONL, _results_jsonl),
    "results.csv": File(_CSV, _results_csv),
    "table.jsonl": File(_JSONL, _table_jsonl),
    "table.csv": File(_CSV, _table_csv),
    "table.xlsx": File(XLSX, _table_xlsx),
}
