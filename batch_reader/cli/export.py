import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from batch_reader.cli.finding import connect, find_batch, progress
from batch_reader.presentation.exports.files import FILES, Writing
from batch_reader.presentation.terminal import printable
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.language.query import Query
from batch_reader.service.session import Session


def run(batch: str, extension: str | None, output: str | None, **filters: Any) -> None:
    query = Query.parse(filters)
    extension = extension or ("csv" if str(output).lower().endswith(".csv") else "jsonl")
    session = connect()
    write(session, find_batch(session, batch), query, f"results.{extension}", output)


def write(
    session: Session, batch: BatchInfo, query: Query, name: str, output: str | None, rows: int = 0
) -> None:
    if output:
        _require_a_file(Path(output))
    with progress("Finding the items") as update:
        export = session.export(batch.id, query, lambda at: update(f"Finding the items: at {at:,}"))
    if rows:
        export.keep_first(rows)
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
    if writing.cut_cells:
        print(
            f"batch-reader: warning: cells cut to Excel's limit: {writing.cut_cells:,}. "
            "JSONL is whole.",
            file=sys.stderr,
        )


def _require_a_file(path: Path) -> None:
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise OSError(f"--output must name a file in an existing folder, and {path} does not.")


def _write_whole_or_not_at_all(path: Path, chunks: Iterable[bytes]) -> None:
    with TemporaryDirectory(dir=path.parent, prefix=".batch-reader-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(path)


def _with_progress(chunks: Iterable[bytes], writing: Writing) -> Iterator[bytes]:
    selection = writing.export.selection
    total = len(selection.groups) or len(selection.positions)
    writing.on_page = lambda done: print(
        f"\rExported {done:,} of {total:,} items", end="", file=sys.stderr, flush=True
    )
    try:
        yield from chunks
    finally:
        print(file=sys.stderr)
