"""What the reading commands share: their session, their batches, and a sign of progress."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from batch_reader import environment
from batch_reader.cli.loading import exports_for, load_exports, warn_of_gaps
from batch_reader.loader.load import LoadedExports
from batch_reader.loader.paths import ENDING, as_path, is_export_name
from batch_reader.service import BatchReader, InvalidRequest, Operator
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.calls import patient
from batch_reader.service.scopes import Viewer
from batch_reader.service.session import Session
from batches.database import host_database


def open_batches(
    batch: str, baseline: str | None = None
) -> tuple[Session, BatchInfo, BatchInfo | None]:
    """A session, and the batches that were typed: each an export's path, an id or a title."""
    names = [batch, baseline] if baseline else [batch]
    if paths := _exports_behind(names):
        session, found = _open_exports(paths, names)
    else:
        session = connect()
        found = [session.read(find_batch, name) for name in names]
    return session, found[0], found[1] if baseline else None


def files_read_for(batch: str, baseline: str | None = None) -> list[Path]:
    """Besides a database."""
    checkout = environment.deerflow_checkout()
    exports = _exports_behind([batch, baseline] if baseline else [batch])
    return [*exports, checkout.config_path, *checkout.env_files] if checkout else exports


def connect(viewer: Viewer | None = None, files: Sequence[str] = ()) -> Session:
    return _session(database_entry(files), viewer or Operator())


def database_entry(files: Sequence[str]) -> dict[str, Any]:
    """For the files that were typed, or else for what the environment names."""
    if not (paths := exports_for(files)):
        return environment.host_database_entry()
    loaded = load_exports(paths)
    warn_of_gaps(loaded.batches)
    return host_database(loaded.database)


def _session(database: dict[str, Any], viewer: Viewer) -> Session:
    environment.set_up_django(database, environment.reader_settings())
    return BatchReader().session(viewer)


def _exports_behind(names: Sequence[str]) -> list[Path]:
    """What to load in order to find these batches. Nothing, if they are DeerFlow's."""
    files = [as_path(name) for name in names if is_export_name(name)]
    existing = [path for path in files if path.exists()]
    if len(existing) == len(names):
        return existing
    configured = environment.configured_exports()
    titles = {path.name for path in configured}
    for path in files:
        if path not in existing and str(path) not in titles:
            raise FileNotFoundError(f"{path} does not exist.")
    if files and not configured:
        raise InvalidRequest(
            "the batch and --baseline",
            f"both {ENDING} files, or neither",
            "`batch-reader export ID --output FILE` makes a file of a batch",
        )
    return configured + existing


def _open_exports(paths: Sequence[Path], names: Sequence[str]) -> tuple[Session, list[BatchInfo]]:
    loaded = load_exports(paths)
    session = _session(host_database(loaded.database), Operator())
    found = [session.read(find_batch, _id_of_the_file(loaded, name) or name) for name in names]
    ids = {batch.id for batch in found}
    warn_of_gaps(batch for batch in loaded.batches if batch.id in ids)
    return session, found


def _id_of_the_file(loaded: LoadedExports, name: str) -> str | None:
    """None if the name is no file's, and so an id or a title."""
    batches = loaded.batches_of(as_path(name))
    if len(batches) > 1:
        raise InvalidRequest(
            "the batch",
            f"one batch, and {name} holds {len(batches):,}",
            f"Set {environment.PREFIX}DATABASE_URL to that file. Then `batch-reader batches` "
            "lists them, and an id names one",
        )
    return batches[0].id if batches else None


@contextmanager
def progress(text: str, *, wanted: bool = True) -> Iterator[Callable[[str], None]]:
    """A line on standard error while work goes on, if that is a terminal. It has no limit."""
    if not (wanted and sys.stderr.isatty()):
        with patient():
            yield lambda text: None
        return
    from rich.console import Console

    with (
        Console(stderr=True).status(text) as status,
        patient(on_progress=lambda done, total: status.update(f"{text}: {done:,} of {total:,}")),
    ):
        yield status.update
