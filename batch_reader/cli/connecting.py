"""What the reading commands share: their session, their batches, and a sign of progress."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from batch_reader import environment
from batch_reader.cli.loading import exports_for, load_exports, warn_of_gaps
from batch_reader.loader.load import LoadedExports, files_behind
from batch_reader.loader.paths import as_path, exports_at, holds_results, is_export_name
from batch_reader.service import BatchReader, InvalidRequest, Operator
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.calls import patient
from batch_reader.service.scopes import Viewer
from batch_reader.service.session import Session


def open_batches(
    batch: str, baseline: str | None = None
) -> tuple[Session, BatchInfo, BatchInfo | None]:
    """A session, and the batches that were typed: each a path, an id or a title."""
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
    paths = _exports_behind([batch, baseline] if baseline else [batch])
    exports = [file for path in paths for file in files_behind(path)]
    return [*exports, checkout.config_path, *checkout.env_files] if checkout else exports


def connect(viewer: Viewer | None = None, files: Sequence[str] = ()) -> Session:
    return _session(database_entry(files), viewer or Operator())


def database_entry(files: Sequence[str]) -> dict[str, Any]:
    """For the files that were typed, or else for what the environment names."""
    if not (paths := exports_for(files)):
        return environment.host_database_entry()
    loaded = load_exports(paths)
    warn_of_gaps(loaded)
    return loaded.entry


def _session(database: dict[str, Any], viewer: Viewer) -> Session:
    environment.set_up_django(database, environment.reader_settings())
    return BatchReader().session(viewer)


def _exports_behind(names: Sequence[str]) -> list[Path]:
    """What to load in order to find these batches. Nothing, if they are DeerFlow's."""
    existing = [path for path in map(as_path, names) if os.path.lexists(path)]
    files = [file for path in existing for file in exports_at(path)]
    if len(existing) == len(names):
        return files
    configured = environment.configured_exports()
    titles = {path.name for path in configured}
    for name in set(names) - titles:
        path, has_titles = as_path(name), environment.variable("DATABASE_URL")
        is_no_title = is_export_name(name) or (not has_titles and _looks_like_a_path(name))
        if is_no_title and path not in existing:
            raise FileNotFoundError(f"{path} does not exist.")
    if files and not configured:
        raise InvalidRequest(
            "the batch and --baseline",
            "both files, or neither",
            "`batch-reader export ID --output FILE` makes a file of a batch",
        )
    return configured + files


def _looks_like_a_path(name: str) -> bool:
    return os.sep in name or holds_results(as_path(name))


def _open_exports(paths: Sequence[Path], names: Sequence[str]) -> tuple[Session, list[BatchInfo]]:
    loaded = load_exports(paths)
    session = _session(loaded.entry, Operator())
    found = [session.read(find_batch, _id_of_the_file(loaded, name) or name) for name in names]
    return session, found


def _id_of_the_file(loaded: LoadedExports, name: str) -> str | None:
    """None if the name is no file's, and so an id or a title."""
    batches = loaded.batches_of(as_path(name))
    if len(batches) > 1:
        raise InvalidRequest(
            "the batch",
            f"one batch, and {name} holds {len(batches):,}",
            f"Set {environment.PREFIX}DATABASE_URL to that path. Then `batch-reader batches` "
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
