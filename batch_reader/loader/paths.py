"""Which names and folders stand for exports."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from batch_reader.loader.errors import UnreadableExport

ENDING = ".jsonl"


def is_export_name(name: str | Path) -> bool:
    return str(name).lower().endswith(ENDING)


def exports_at(path: Path) -> list[Path]:
    """The export that the path names, or those in its folder. Empty for anything else."""
    try:
        inside = sorted(path.iterdir())
    except (OSError, ValueError):  # No folder that we can list.
        return [path] if is_export_name(path) else []
    # macOS puts a hidden "._NAME" beside each file that it copies to a shared disk.
    return [each for each in inside if is_export_name(each) and not each.name.startswith(".")]


def exports_named(names: Iterable[str]) -> list[Path]:
    """Each name must be an export, or a folder that has some."""
    paths = []
    for name in names:
        found = exports_at(as_path(name)) if name else []
        if not found:
            raise UnreadableExport(f"{name!r} is neither a {ENDING} file nor a folder with one.")
        paths += found
    return paths


def as_path(name: str) -> Path:
    """No shell expands the `~` in an MCP client's config. `Path.expanduser` could raise."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def titles_of(paths: Iterable[Path]) -> dict[Path, str]:
    """Each file once, with its name, or with its path where two have the same name."""
    distinct = {os.path.realpath(path): path for path in paths}.values()
    names = Counter(path.name for path in distinct)
    return {path: _as_text(path.name if names[path.name] == 1 else path) for path in distinct}


def _as_text(name: str | Path) -> str:
    return os.fsencode(name).decode(errors="replace")  # A file's name need not be UTF-8.
