"""The file that `--output` names. Writing it destroys nothing that was not meant to go."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from batch_reader.service.text.shortening import printable

_DATABASE_HEADER = re.compile(rb"SQLite format 3\0|.{8}DUCK..\0\0", re.DOTALL)  # Or DuckDB.
_SQLITE_COMPANION = re.compile(r"-(wal|shm|journal)$")


@dataclass(frozen=True)
class OutputFile:
    path: Path  # With links followed.
    replaces: bool

    @classmethod
    def checked(cls, name: str, force: bool, inputs: Iterable[Path]) -> Self:
        """Call it before a database is opened: closing a file drops this process's locks on it."""
        path = Path(os.path.realpath(name))
        exists = path.exists()
        if not path.parent.is_dir() or (exists and not path.is_file()):
            raise OSError(f"--output must name a file in an existing folder, and {name} does not.")
        if exists and any(source.exists() and path.samefile(source) for source in inputs):
            raise OSError(f"--output never replaces a file that the command reads: {name}.")
        if _is_part_of_a_database(path):
            raise OSError(f"--output never replaces a database or a part of one: {name}.")
        if os.path.lexists(name) and not force:
            raise FileExistsError(f"{name} exists already. Add --force to replace it.")
        return cls(path, replaces=exists)

    def write(self, chunks: Iterable[bytes]) -> None:
        """Whole or not at all."""
        with TemporaryDirectory(dir=self.path.parent, prefix=".batch-reader-") as folder:
            draft = Path(folder, self.path.name)
            with draft.open("wb") as file:
                file.writelines(chunks)
            if self.replaces:
                shutil.copymode(self.path, draft)
            else:
                self.path.touch(exist_ok=False)  # Somebody may have taken the name meanwhile.
            draft.replace(self.path)


def write_out(chunks: Iterable[bytes], file: OutputFile | None) -> None:
    """To the file, or else to standard output, where a terminal gets no control characters."""
    if file:
        file.write(chunks)
    elif sys.stdout.isatty():
        sys.stdout.writelines(printable(chunk.decode()) for chunk in chunks)
    else:
        sys.stdout.buffer.writelines(chunks)


def _is_part_of_a_database(path: Path) -> bool:
    for candidate in (path, Path(_SQLITE_COMPANION.sub("", str(path)))):
        if candidate.is_file():
            with candidate.open("rb") as file:
                if _DATABASE_HEADER.match(file.read(16)):
                    return True
    return False
