"""From files and folders to a temporary database of their batches."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from batch_reader.loader.contents import Contents
from batch_reader.loader.database import TemporaryDatabase
from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.listing import Listing
from batch_reader.loader.opening import Opener, plainly
from batch_reader.loader.paths import Source
from batch_reader.loader.sources import Sources
from batch_reader.loader.temporary import private_folder, remove_folder
from batch_reader.service.db.batch_info import GAPS, TABLES, WITHOUT_TIMES
from batches.database import host_database


@dataclass(frozen=True, kw_only=True)
class LoadedBatch:
    id: str
    title: str
    path: Path
    gaps: str  # What the file should have had, on one line. Empty if nothing.
    has_times: bool
    is_a_table: bool
    request_files: tuple[Path, ...]


@dataclass(frozen=True)
class LoadedExports:
    database: Path
    batches: tuple[LoadedBatch, ...]
    batches_at: dict[Source, list[LoadedBatch]]  # By each source as it was given.

    @property
    def entry(self) -> dict[str, Any]:
        """For Django's `DATABASES`."""
        gaps = {batch.id: batch.gaps for batch in self.batches if batch.gaps}
        without_times = {batch.id for batch in self.batches if not batch.has_times}
        tables = {batch.id for batch in self.batches if batch.is_a_table}
        known = {GAPS: gaps, WITHOUT_TIMES: without_times, TABLES: tables}
        return host_database(self.database) | known


def files_behind(source: Source) -> list[Path]:
    """The files that loading it may read."""
    if isinstance(source, Path) and not source.is_dir():
        return [source]
    listing = Listing(source)
    return [listing.folder / name for name in listing.names]


def load(sources: Iterable[Source], opener: Opener = plainly, *, key: str = "") -> LoadedExports:
    """All of the files and folders, or `UnreadableExport`. `key` spells the keys of a table."""
    try:
        folder = private_folder("files")
    except OSError as error:
        raise _no_room(error) from error
    file = folder / "exports.db"
    try:
        with closing(TemporaryDatabase(file)) as database:
            database.create()
            found = Sources(database, opener).read(list(sources), key)
            distinct = {batch.id: batch for batches in found.values() for batch in batches}
            loaded = {batch.id: _finished(batch) for batch in distinct.values()}
            database.commit()
    except BaseException as error:
        remove_folder(folder)  # Now, since a process that only logs the error may run for months.
        if isinstance(error, sqlite3.Error):
            raise _no_room(error) from error
        raise
    by_source = {it: [loaded[batch.id] for batch in batches] for it, batches in found.items()}
    return LoadedExports(file, tuple(loaded.values()), by_source)


def _finished(batch: Contents) -> LoadedBatch:
    saved_at = datetime.fromtimestamp(batch.path.stat().st_mtime, UTC)
    is_over = not batch.unfinished
    has_times = batch.database.add_batch(
        batch.id, batch.title, batch.status, batch.size, saved_at, is_over
    )
    return LoadedBatch(
        id=batch.id,
        title=batch.title,
        path=batch.path,
        gaps=" ".join(batch.gaps()),
        has_times=has_times,
        is_a_table=batch.is_a_table,
        request_files=tuple(batch.request_files),
    )


def _no_room(error: Exception) -> UnreadableExport:
    return UnreadableExport(
        f"The temporary database cannot be written: {error}. "
        "Set TMPDIR to a folder with room for a copy of the files."
    )
