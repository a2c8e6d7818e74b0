"""From files to a database, in memory that does not grow with them."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from batch_reader.loader.contents import Contents
from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.folder import private_folder, remove_folder
from batch_reader.loader.formats import format_of
from batch_reader.loader.formats.reports import ReportFolder
from batch_reader.loader.paths import exports_at, titles_of
from batch_reader.loader.records import records_in
from batch_reader.loader.tables import ExportTables
from batch_reader.service.db.batch_info import GAPS
from batches.database import host_database

Opener = Callable[[Path], AbstractContextManager[BinaryIO]]


@dataclass(frozen=True, kw_only=True)
class LoadedBatch:
    id: str
    title: str
    path: Path
    gaps: str  # What the file should have had, on one line. Empty if nothing.


@dataclass(frozen=True)
class LoadedExports:
    database: Path
    batches: tuple[LoadedBatch, ...]

    @property
    def entry(self) -> dict[str, Any]:
        """For Django's `DATABASES`."""
        gaps = {batch.id: batch.gaps for batch in self.batches if batch.gaps}
        return host_database(self.database) | {GAPS: gaps}

    def batches_of(self, path: Path) -> list[LoadedBatch]:
        real = set(map(os.path.realpath, exports_at(path)))
        return [batch for batch in self.batches if os.path.realpath(batch.path) in real]


def files_behind(path: Path) -> list[Path]:
    """Those that loading it reads."""
    return [path / name for name in ReportFolder("", path).reports] if path.is_dir() else [path]


def load(paths: Iterable[Path], opener: Opener = lambda path: path.open("rb")) -> LoadedExports:
    """All of the files and folders of reports, or `UnreadableExport`."""
    try:
        folder = private_folder("files")
    except OSError as error:
        raise _no_room(error) from error
    database = folder / "exports.db"
    try:
        return LoadedExports(database, _fill(database, paths, opener))
    except BaseException:
        remove_folder(folder)  # Now, since a process that only logs the error may run for months.
        raise


def _no_room(error: Exception) -> UnreadableExport:
    return UnreadableExport(
        f"The temporary database cannot be written: {error}. "
        "Set TMPDIR to a folder with room for a copy of the files."
    )


def _fill(database: Path, paths: Iterable[Path], opener: Opener) -> tuple[LoadedBatch, ...]:
    batches: list[LoadedBatch] = []
    try:
        with closing(ExportTables(database)) as tables:
            tables.create()
            for path, title in titles_of(paths).items():
                batches += _add_batches(tables, path, title, opener)
            tables.commit()
    except sqlite3.Error as error:
        raise _no_room(error) from error
    return tuple(batches)


def _add_batches(
    tables: ExportTables, path: Path, title: str, opener: Opener
) -> Iterator[LoadedBatch]:
    try:
        saved_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        if path.is_dir():
            found = _add_reports(tables, path, title)
        else:
            with opener(path) as file:
                found = _add_records(tables, path, title, file)
    except OSError as error:
        problem = f"{error.filename or path} cannot be read: {error.strerror or error}."
        raise UnreadableExport(problem) from error
    for id_in_the_file, batch in found.items():
        name = title if len(found) == 1 else f"{title} ({id_in_the_file or 'no batch_id'})"
        tables.add_batch(batch.id, name, batch.status, batch.size, saved_at, not batch.unfinished)
        yield LoadedBatch(id=batch.id, title=name, path=path, gaps=" ".join(batch.gaps()))


def _add_reports(tables: ExportTables, path: Path, title: str) -> dict[str | None, Contents]:
    folder = ReportFolder(title, path)
    if not folder.reports:
        problem = f"{path} has no .jsonl file, and no .md or .txt file at any depth."
        raise UnreadableExport(" ".join([problem, *folder.gaps()]))
    for name in folder.reports:
        try:
            tables.add_item(name, folder.id, folder.take(name))
        except ValueError as problem:
            raise UnreadableExport(f"{path / name}: {problem}") from None
    return {None: folder}


def _add_records(
    tables: ExportTables, path: Path, title: str, file: BinaryIO
) -> dict[str | None, Contents]:
    """Returns the file's batches, by the id that it gives them."""
    found: dict[str | None, Contents] = {}
    form = None
    for place, record in records_in(path, file):
        try:
            if not isinstance(record, dict):
                raise ValueError("expected one JSON object for each item.")
            form = form or format_of(record)
            id_in_the_file = form.batch_of(record)
            if id_in_the_file not in found:
                found[id_in_the_file] = form(title, id_in_the_file)
            batch = found[id_in_the_file]
            tables.add_item(place, batch.id, batch.take(record))
        except (ValueError, RecursionError) as problem:
            raise UnreadableExport(f"{place}: {problem}") from None
    if not found:
        raise UnreadableExport(f"{path}, line 1: expected results, but the file is empty.")
    return found
