"""What the reading commands share: their session, their batches, and a sign of progress."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from batch_reader import environment
from batch_reader.cli.loading import exports_for, load_exports, warn_of_gaps
from batch_reader.loader.database import TemporaryDatabase
from batch_reader.loader.load import LoadedExports, files_behind
from batch_reader.loader.paths import Source, as_path, holds_results, is_export_name
from batch_reader.service import BatchReader, InvalidRequest, Operator
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.calls import for_a_command, patient
from batch_reader.service.scopes import Viewer
from batch_reader.service.session import Session
from batch_reader.service.text.shortening import clipped

_FILES_NAMED = 20
_KEY_CHARS = 60

# What was typed for a batch: a path, an id or a title, or several paths.
Typed = str | Sequence[str]


def open_batches(
    batch: Typed, baseline: str | None = None
) -> tuple[Session, BatchInfo, BatchInfo | None]:
    """A session, and the batches that were typed."""
    if _sources_behind(batch, baseline):
        return open_files(batch, baseline)[1:]
    session = connect()
    found = session.read(find_batch, _as_text(batch))
    return session, found, session.read(find_batch, baseline) if baseline else None


def open_files(
    batch: Typed, baseline: str | None
) -> tuple[LoadedExports, Session, BatchInfo, BatchInfo | None]:
    """Like `open_batches`, for batches that must be files."""
    sources = _sources_behind(batch, baseline)
    if not sources:
        raise FileNotFoundError(f"{_as_text(batch)} is no file and no folder.")
    loaded = load_exports(sources)
    session = _session(loaded.entry, Operator())
    found = session.read(find_batch, _id_or_title(loaded, batch))
    if not baseline:
        return loaded, session, found, None
    compared = session.read(find_batch, _id_or_title(loaded, baseline))
    _require_a_shared_key(loaded, found, compared)
    return loaded, session, found, compared


def files_read_for(batch: Typed, baseline: str | None = None) -> list[Path]:
    """Besides a database."""
    checkout = environment.deerflow_checkout()
    files = [file for source in _sources_behind(batch, baseline) for file in files_behind(source)]
    return [*files, checkout.config_path, *checkout.env_files] if checkout else files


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


def _as_text(typed: Typed) -> str:
    return typed if isinstance(typed, str) else " ".join(typed)


def _as_a_source(typed: Typed) -> Source | None:
    """None if it is no path, and so an id or a title."""
    paths = tuple(map(as_path, [typed] if isinstance(typed, str) else typed))
    missing = [path for path in paths if not os.path.lexists(path)]
    if len(paths) == 1:
        return None if missing else paths[0]
    if missing:
        raise FileNotFoundError(
            f"{missing[0]} does not exist. Put a title of several words in quotes."
        )
    return paths


def _sources_behind(batch: Typed, baseline: str | None) -> list[Source]:
    """What to load in order to find these batches. Nothing, if they are DeerFlow's."""
    typed = [batch, baseline] if baseline else [batch]
    sources = [source for source in map(_as_a_source, typed) if source]
    names = [_as_text(each) for each in typed if not _as_a_source(each)]
    if not names:
        return sources
    if configured := environment.configured_exports():
        return [*configured, *sources]
    has_titles = environment.variable("DATABASE_URL")
    for name in names:
        if is_export_name(name) or (not has_titles and _looks_like_a_path(name)):
            raise FileNotFoundError(f"{as_path(name)} does not exist.")
    if sources:
        raise InvalidRequest(
            "the batch and --baseline",
            "both files, or neither",
            f"There is no file {names[0]}. If it is a batch in DeerFlow's database, export it, "
            "and name that file in its place:\n"
            f"  batch-reader export {shlex.quote(names[0])} --output batch.jsonl",
        )
    return []


def _looks_like_a_path(name: str) -> bool:
    return os.sep in name or holds_results(as_path(name))


def _require_a_shared_key(loaded: LoadedExports, batch: BatchInfo, baseline: BatchInfo) -> None:
    with closing(TemporaryDatabase(loaded.database)) as database:
        if database.share_a_key(batch.id, baseline.id):
            return
        ours, theirs = (clipped(database.first_key(it.id), _KEY_CHARS) for it in (batch, baseline))
    raise InvalidRequest(
        "--baseline",
        "a batch that shares a key with this one",
        f"The keys of {batch.name} are like {ours!r}, and those of {baseline.name} like "
        f'{theirs!r}. Spell a table\'s keys with --key, as in --key "task_{{index}}"',
    )


def _id_or_title(loaded: LoadedExports, typed: Typed) -> str:
    """The id of the one batch that a path holds. Any other name stays as it is."""
    name, source = _as_text(typed), _as_a_source(typed)
    if source is None:
        if is_export_name(name) and not any(name in batch.title for batch in loaded.batches):
            raise FileNotFoundError(f"{as_path(name)} does not exist.")
        return name
    batches = loaded.batches_at[source]
    if len(batches) == 1:
        return batches[0].id
    files = list(dict.fromkeys(str(batch.path) for batch in batches))
    if len(files) > 1:
        listed = files if len(files) <= _FILES_NAMED else [*files[:_FILES_NAMED], "…"]
        way_on = (
            "Each export is a batch, and so is each of a provider's files if two of them answer "
            "the same key. Name the files that you mean, or move the others away:\n  "
        ) + "\n  ".join(listed)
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
        with for_a_command(), patient():
            yield lambda text: None
        return
    from rich.console import Console

    with (
        Console(stderr=True).status(text) as status,
        for_a_command(),
        patient(on_progress=lambda done, total: status.update(f"{text}: {done:,} of {total:,}")),
    ):
        yield status.update
