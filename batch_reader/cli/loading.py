"""Loading exports for a command: with a progress bar, and leaving nothing when it is killed."""

import signal
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from batch_reader import environment
from batch_reader.loader.load import LoadedExports, load
from batch_reader.loader.paths import Source, as_path
from batch_reader.loader.temporary import remove_folders
from batch_reader.service.text.shortening import printable

LONG_LOAD_BYTES = 50 * 2**20  # Less loads in about half a second, and a bar would only flicker.


def exports_for(files: Sequence[str]) -> list[Path]:
    """The files that were typed, or else those that BATCH_READER_DATABASE_URL names, if any."""
    return list(map(as_path, files)) or environment.configured_exports()


def load_exports(sources: Sequence[Source]) -> LoadedExports:
    _clean_up_when_killed()
    return load(sources, _opened, key=environment.variable("KEY"))


def warn_of_gaps(loaded: LoadedExports) -> None:
    """For a command whose own answer does not say them."""
    for batch in loaded.batches:
        if batch.gaps:
            print(printable(f"batch-reader: warning: {batch.title}: {batch.gaps}"), file=sys.stderr)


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


def _opened(path: Path) -> AbstractContextManager[BinaryIO]:
    if path.stat().st_size < LONG_LOAD_BYTES or not sys.stderr.isatty():
        return path.open("rb")
    from rich import progress
    from rich.console import Console

    terminal = Console(stderr=True)
    return progress.open(path, "rb", description="Loading", console=terminal, transient=True)
