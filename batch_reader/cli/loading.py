"""Loading exports for a command: with a progress bar, and leaving nothing when it is killed."""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from batch_reader import environment
from batch_reader.loader.folder import remove_folders
from batch_reader.loader.load import LoadedBatch, LoadedExports, load
from batch_reader.loader.paths import exports_named
from batch_reader.service.reports.shortening import printable

LONG_LOAD_BYTES = 50 * 2**20  # Less loads in about half a second, and a bar would only flicker.


def exports_for(files: Sequence[str]) -> list[Path]:
    """The files that were typed, or else those that BATCH_READER_DATABASE_URL names, if any."""
    return exports_named(files) if files else environment.configured_exports()


def load_exports(paths: Sequence[Path]) -> LoadedExports:
    _clean_up_when_killed()
    with _progress_bar(sum(path.stat().st_size for path in paths if path.is_file())) as advance:
        return load(paths, advance)


def warn_of_gaps(batches: Iterable[LoadedBatch]) -> None:
    for batch in batches:
        for warning in batch.warnings:
            print(f"batch-reader: warning: {printable(warning)}", file=sys.stderr)


def _clean_up_when_killed() -> None:
    """These signals skip `atexit`. An MCP client sends the first, a closed terminal the second."""

    def clean_up_and_die(number: int, frame: object) -> None:
        remove_folders()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)  # Windows has no SIGHUP, and nohup ignores it.
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, clean_up_and_die)


@contextmanager
def _progress_bar(total_bytes: int) -> Iterator[Callable[[int], None]]:
    if total_bytes < LONG_LOAD_BYTES or not sys.stderr.isatty():
        yield lambda size: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Loading", total=total_bytes)
        yield lambda size: bar.advance(task, size)
