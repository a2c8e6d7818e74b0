import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from batch_reader.cli import printing
from batch_reader.cli.connecting import open_batches, progress
from batch_reader.presentation.exports.files import FILES, Writing
from batch_reader.service import InvalidRequest
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.language.query import Query
from batch_reader.service.reports.shortening import printable
from batch_reader.service.session import Session
from batch_reader.service.table.exports import Export

_SPREADSHEETS = ("xlsx", "xls", "xlsm", "ods")


def run(batch: str, extension: str | None, output: str | None, **filters: Any) -> None:
    query = Query.parse(filters)
    ending = Path(output or "").suffix.lower().removeprefix(".")
    if ending in _SPREADSHEETS:
        raise InvalidRequest(
            "--output", "a .jsonl or .csv file", "For a workbook, use `table --output`"
        )
    extension = extension or ("csv" if ending == "csv" else "jsonl")
    if output:
        require_a_file(Path(output))
    session, named, _ = open_batches(batch)
    write(found(session, named, query), f"results.{extension}", output)


def found(session: Session, batch: BatchInfo, query: Query) -> Export:
    with progress("Finding the items"):
        return session.export(batch.id, query)


def write(export: Export, name: str, output: str | None) -> None:
    writing = Writing(export)
    chunks: Iterable[bytes] = FILES[name].chunks(writing)
    if sys.stderr.isatty() and (output or not sys.stdout.isatty()):
        chunks = _with_progress(chunks, writing)
    if output:
        _write_whole_or_not_at_all(Path(output), chunks)
    elif sys.stdout.isatty():
        sys.stdout.writelines(printable(chunk.decode()) for chunk in chunks)
    else:
        sys.stdout.buffer.writelines(chunks)
    printing.notes(export.notes)
    if writing.cut_cells:
        print(
            f"batch-reader: warning: cells cut to Excel's limit: {writing.cut_cells:,}. "
            "JSONL is whole.",
            file=sys.stderr,
        )


def require_a_file(path: Path) -> None:
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise OSError(f"--output must name a file in an existing folder, and {path} does not.")


def _write_whole_or_not_at_all(path: Path, chunks: Iterable[bytes]) -> None:
    with TemporaryDirectory(dir=path.parent, prefix=".batch-reader-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(path)


def _with_progress(chunks: Iterable[bytes], writing: Writing) -> Iterator[bytes]:
    total = writing.export.row_count
    writing.on_page = lambda done: print(
        f"\rExported {done:,} of {total:,} items", end="", file=sys.stderr, flush=True
    )
    try:
        yield from chunks
    finally:
        print(file=sys.stderr)
