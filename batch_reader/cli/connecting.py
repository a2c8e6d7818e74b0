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
from batch_reader.loader.paths import as_path, holds_results, is_export_name
from batch_reader.service import BatchReader, InvalidRequest, Operator
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.calls import patient
from batch_reader.service.scopes import Viewer
from batch_reader.service.session import Session

_FILES_NAMED = 20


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
    paths = [path for path in map(as_path, names) if os.path.lexists(path)]
    others = [name for name in names if as_path(name) not in paths]
    if not others:
        return paths
    if configured := environment.configured_exports():
        return configured + paths
    has_titles = environment.variable("DATABASE_URL")
    for name in others:
        if is_export_name(name) or (not has_titles and _looks_like_a_path(name)):
            raise FileNotFoundError(f"{as_path(name)} does not exist.")
    if paths:
        raise InvalidRequest(
            "the batch and --baseline",
            "both files, or neither",
            "`batch-reader export ID --output FILE` makes a file of a batch",
        )
    return []


def _looks_like_a_path(name: str) -> bool:
    return os.sep in name or holds_results(as_path(name))


def _open_exports(paths: Sequence[Path], names: Sequence[str]) -> tuple[Session, list[BatchInfo]]:
    loaded = load_exports(paths)
    session = _session(loaded.entry, Operator())
    return session, [session.read(find_batch, _id_or_title(loaded, name)) for name in names]


def _id_or_title(loaded: LoadedExports, name: str) -> str:
    """The id of the one batch that a path holds. Any other name stays as it is."""
    batches = loaded.batches_at.get(as_path(name))
    if batches is None:
        if is_export_name(name) and not any(name in batch.title for batch in loaded.batches):
            raise FileNotFoundError(f"{as_path(name)} does not exist.")
        return name
    if len(batches) == 1:
        return batches[0].id
    files = list(dict.fromkeys(str(batch.path) for batch in batches))
    if len(files) > 1:
        way_on = (
            "Each export is a batch, and so is each of a provider's files if two of them answer "
            "the same key. Name the one that you mean:\n  " + "\n  ".join(files[:_FILES_NAMED])
        )
        way_on += "\n  …" if len(files) > _FILES_NAMED else ""
    else:
        way_on = (
            f"Set {environment.PREFIX}DATABASE_URL to that path. Then `batch-reader batches` "
            "lists them, and an id names one"
        )
    raise InvalidRequest("the batch", f"one batch, and {name} holds {len(batches):,}", way_on)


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
