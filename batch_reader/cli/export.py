import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from batch_reader.cli import printing
from batch_reader.cli.connecting import files_read_for, open_batches, progress
from batch_reader.cli.output import OutputFile, write_out
from batch_reader.presentation.exports.files import FILES, Writing
from batch_reader.service import InvalidRequest
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.query.query import Query
from batch_reader.service.session import Session
from batch_reader.service.table.exports import Export

_SPREADSHEETS = ("xlsx", "xls", "xlsm", "ods")


def run(
    batch: list[str], extension: str | None, output: str | None, force: bool, **filters: Any
) -> None:
    query = Query.parse(filters)
    ending = Path(output or "").suffix.lower().removeprefix(".")
    if ending in _SPREADSHEETS:
        raise InvalidRequest(
            "--output", "a .jsonl or .csv file", "For a workbook, use `table --output`"
        )
    extension = extension or ("csv" if ending == "csv" else "jsonl")
    file = OutputFile.checked(output, force, files_read_for(batch)) if output else None
    session, named, _ = open_batches(batch)
    write(found(session, named, query), f"results.{extension}", file)


def found(session: Session, batch: BatchInfo, query: Query) -> Export:
    with progress("Finding the items"):
        return session.export(batch.id, query)


def write(export: Export, name: str, output: OutputFile | None) -> None:
    writing = Writing(export)
    chunks: Iterable[bytes] = FILES[name].chunks(writing)
    if sys.stderr.isatty() and (output or not sys.stdout.isatty()):
        chunks = _with_progress(chunks, writing)
    write_out(chunks, output)
    printing.notes(export.notes)
    if writing.cut_cells:
        print(
            f"batch-reader: warning: cells cut to Excel's limit: {writing.cut_cells:,}. "
            "JSONL is whole.",
            file=sys.stderr,
        )


def _with_progress(chunks: Iterable[bytes], writing: Writing) -> Iterator[bytes]:
    total = writing.export.row_count
    writing.on_page = lambda done: print(
        f"\rExported {done:,} of {total:,} items", end="", file=sys.stderr, flush=True
    )
    try:
        yield from chunks
    finally:
        print(file=sys.stderr)
