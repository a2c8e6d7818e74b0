"""From files to a database, in memory that does not grow with them."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from batch_reader.loader.contents import BatchContents
from batch_reader.loader.errors import BadLine, UnreadableExport
from batch_reader.loader.folder import private_folder, remove_folder
from batch_reader.loader.lines import read_items
from batch_reader.loader.paths import titles_of
from batch_reader.loader.tables import ExportTables


@dataclass(frozen=True, kw_only=True)
class LoadedBatch:
    id: str
    title: str
    path: Path
    warnings: tuple[str, ...]  # About what the file does not hold.


@dataclass(frozen=True)
class LoadedExports:
    database: Path
    batches: tuple[LoadedBatch, ...]

    def batches_of(self, path: Path) -> list[LoadedBatch]:
        real = os.path.realpath(path)
        return [batch for batch in self.batches if os.path.realpath(batch.path) == real]


def load(
    paths: Iterable[Path], on_read: Callable[[int], None] = lambda size: None
) -> LoadedExports:
    """All of the files, or `UnreadableExport`. `on_read` is told the bytes of each line."""
    try:
        folder = private_folder("files")
    except OSError as error:
        raise _no_room(error) from error
    database = folder / "exports.db"
    try:
        return LoadedExports(database, _fill(database, paths, on_read))
    except BaseException:
        remove_folder(folder)  # Now, since a process that only logs the error may run for months.
        raise


def _no_room(error: Exception) -> UnreadableExport:
    return UnreadableExport(
        f"The temporary database cannot be written: {error}. "
        "Set TMPDIR to a folder with room for a copy of the files."
    )


def _fill(
    database: Path, paths: Iterable[Path], on_read: Callable[[int], None]
) -> tuple[LoadedBatch, ...]:
    batches: list[LoadedBatch] = []
    try:
        with closing(ExportTables(database)) as tables:
            tables.create()
            for path, title in titles_of(paths).items():
                batches += _load_file(tables, path, title, on_read)
            tables.commit()
    except sqlite3.Error as error:
        raise _no_room(error) from error
    return tuple(batches)


def _load_file(
    tables: ExportTables, path: Path, title: str, on_read: Callable[[int], None]
) -> list[LoadedBatch]:
    try:
        saved_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        found = _add_items(tables, path, title, on_read)
    except OSError as error:
        raise UnreadableExport(f"{path} cannot be read: {error.strerror}.") from error
    if not found:
        raise BadLine(path, 1, "expected DeerFlow's results.jsonl, but the file is empty.")
    batches = []
    for id_in_the_file, batch in found.items():
        name = title if len(found) == 1 else f"{title} ({id_in_the_file or 'no batch_id'})"
        tables.add_batch(batch.id, name, batch.status, batch.size, saved_at, not batch.unfinished)
        warnings = tuple(f"{name}: {gap}" for gap in batch.gaps())
        batches.append(LoadedBatch(id=batch.id, title=name, path=path, warnings=warnings))
    return batches


def _add_items(
    tables: ExportTables, path: Path, title: str, on_read: Callable[[int], None]
) -> dict[str | None, BatchContents]:
    """Returns the file's batches, by the id that it gives them."""
    found: dict[str | None, BatchContents] = {}
    for number, item, given in read_items(path, on_read):
        if item.batch_id not in found:
            found[item.batch_id] = BatchContents(title, item.batch_id)
        batch = found[item.batch_id]
        if "result" not in given and item.result_preview:
            item.result, item.result_truncated = item.result_preview, True
            batch.previews += 1
        batch.count(item, given)
        try:
            tables.add_item(batch.id, item)
        except ValueError as problem:
            raise BadLine(path, number, str(problem)) from None
    return found
