"""The names of files and folders."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from batch_reader.loader.errors import UnreadableExport

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_GRID_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", *WORKBOOK_ENDINGS)
_ENDINGS = (".jsonl", ".json", ".ndjson", ".jsonl.out", ".gz", *_GRID_ENDINGS)

# What stands for a batch: a file, a folder, or several that are read as one folder is.
Source = Path | tuple[Path, ...]


def is_a_grid(path: Path) -> bool:
    """Whether its name is that of a CSV or TSV file or a workbook."""
    return path.name.lower().endswith(_GRID_ENDINGS)


def is_export_name(name: str | Path) -> bool:
    """No title of a batch is taken to end so."""
    return str(name).lower().endswith(".jsonl")


def holds_results(path: Path) -> bool:
    """And no database. By its name, since closing a database's file drops the process's locks."""
    return path.name.lower().endswith(_ENDINGS) or os.path.isdir(path)  # noqa: PTH112


def real(path: Path) -> Path:
    """With links followed. `Path.resolve` would raise on a loop."""
    return Path(os.path.realpath(path))


def as_path(name: str) -> Path:
    """No shell expands the `~` in an MCP client's config. `Path.expanduser` could raise."""
    if not name:  # As a path it would be the current folder.
        raise UnreadableExport("The name of a batch or a file is empty.")
    return Path(os.path.expanduser(name))  # noqa: PTH111


def titles_of(paths: Iterable[Path]) -> dict[Path, str]:
    """By each real path: its name, or the path as it was given where two have the same name."""
    given = {real(path): path for path in paths}
    names = {it: Path(os.path.abspath(path)).name for it, path in given.items()}  # noqa: PTH100
    uses = Counter(names.values())
    return {it: name_as_text(name if uses[name] == 1 else given[it]) for it, name in names.items()}


def name_as_text(name: str | Path) -> str:
    """A file's name need not be UTF-8. Two names never give the same text, and so the same id."""
    return os.fsencode(name).decode(errors="backslashreplace")
