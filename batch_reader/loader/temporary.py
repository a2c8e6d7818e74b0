"""The temporary folders that hold a database for as long as the process runs."""

import atexit
import os
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp

_made_by: dict[Path, int] = {}  # The process of each folder.


def private_folder(purpose: str) -> Path:
    """Only this user can enter it, and it is removed when this process exits."""
    folder = Path(mkdtemp(prefix=f"batch-reader-{purpose}-"))
    _made_by[folder] = os.getpid()
    return folder


def remove_folder(folder: Path) -> None:
    rmtree(folder, ignore_errors=True)
    _made_by.pop(folder, None)


@atexit.register
def remove_folders() -> None:
    for folder, process in list(_made_by.items()):
        if process == os.getpid():  # A forked worker that exits leaves them to its parent.
            remove_folder(folder)
