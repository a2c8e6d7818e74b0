import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from batch_reader import environment
from batch_reader.presentation.exports import FORMATS, Records
from batch_reader.presentation.terminal import printable
from batch_reader.service import BatchReader
from batch_reader.service.filters import ItemFilter
from batch_reader.service.scopes import Operator


def run(batch_id: str, extension: str | None, output: str | None, **filters: str | None) -> None:
    only = ItemFilter.parse(filters)
    environment.set_up_django(environment.host_database_entry(), environment.reader_settings())
    reader = BatchReader()
    pages = reader.record_pages(Operator(), batch_id, only)
    if sys.stderr.isatty() and (output or not sys.stdout.isatty()):
        pages = _with_progress(pages, reader.get_batch(Operator(), batch_id).total_items)
    extension = extension or ("csv" if str(output).lower().endswith(".csv") else "jsonl")
    chunks = FORMATS[extension].chunks(pages)
    if output:
        _write_whole_or_not_at_all(Path(output), chunks)
    elif sys.stdout.isatty():
        sys.stdout.writelines(printable(chunk.decode()) for chunk in chunks)
    else:
        sys.stdout.buffer.writelines(chunks)
    sys.stdout.flush()


def _write_whole_or_not_at_all(path: Path, chunks: Iterable[bytes]) -> None:
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise OSError(f"--output must name a file in an existing folder, and {path} does not.")
    with TemporaryDirectory(dir=path.parent, prefix=".batch-reader-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(path)


def _with_progress(pages: Iterable[Records], total: int) -> Iterator[Records]:
    written = 0
    try:
        for records in pages:
            written += len(records)
            print(f"\rExported {written:,} of {total:,} items", end="", file=sys.stderr, flush=True)
            yield records
    finally:
        print(file=sys.stderr)
