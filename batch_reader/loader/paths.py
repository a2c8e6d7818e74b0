"""Which files and folders a name stands for."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from batch_reader.loader.errors import UnreadableExport

_LINES = ".jsonl"
_ENDINGS = (_LINES, ".json", ".ndjson", ".gz")


def is_export_name(name: str | Path) -> bool:
    """No title of a batch is taken to end so."""
    return str(name).lower().endswith(_LINES)


def holds_results(path: Path) -> bool:
    """And no database. By its name, since closing a database's file drops the process's locks."""
    return path.name.lower().endswith(_ENDINGS) or os.path.isdir(path)  # noqa: PTH112


def exports_at(path: Path) -> list[Path]:
    """A folder's `.jsonl` files. Without any it stands for itself, as a file does."""
    try:
        inside = sorted(filter(is_export_name, path.iterdir()))
    except (OSError, ValueError):  # No folder that we can list.
        return [path]
    # macOS puts a hidden "._NAME" beside each file that it copies to a shared disk.
    files = [file for file in inside if not file.name.startswith(".")]
    for file in files:
        if leads_out(file, path):
            raise UnreadableExport(f"{file} is a link out of its folder. Name the file itself.")
    return files or [path]


def leads_out(link: Path, folder: Path) -> bool:
    return not Path(os.path.realpath(link)).is_relative_to(os.path.realpath(folder))


def as_path(name: str) -> Path:
    """No shell expands the `~` in an MCP client's config. `Path.expanduser` could raise."""
    if not name:  # As a path it would be the current folder.
        raise UnreadableExport("The name of a batch or a file is empty.")
    return Path(os.path.expanduser(name))  # noqa: PTH111


def titles_of(paths: Iterable[Path]) -> dict[Path, str]:
    """Each path once, with its name, or whole where two have the same name."""
    distinct = {os.path.realpath(path): path for path in paths}.values()
    names = {path: Path(os.path.abspath(path)).name for path in distinct}  # noqa: PTH100
    uses = Counter(names.values())
    return {path: name_as_text(name if uses[name] == 1 else path) for path, name in names.items()}


def name_as_text(name: str | Path) -> str:
    return os.fsencode(name).decode(errors="replace")  # A file's name need not be UTF-8.
