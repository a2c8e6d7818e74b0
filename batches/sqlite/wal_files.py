"""Whether opening the host's file would lock the host out of it.

While the host is stopped, its `-wal` and `-shm` files are gone. Even a read-only connection
creates them and leaves them behind, and if they are another OS user's, the host cannot write.
"""

import os
import stat
from functools import cache
from pathlib import Path

LOCKS_THE_HOST_OUT = (
    "DeerFlow is stopped, and opening its database as another OS user would leave -wal and -shm "
    "files that DeerFlow could not write"
)
_WAL_MODE = b"\2"
_MODE_OFFSET = 18  # In a SQLite file's header.


def would_lock_the_host_out(path: str, status: os.stat_result) -> bool:
    # SQLite gives new files the database's mode and, when it runs as root, its owner too.
    if not hasattr(os, "geteuid") or os.geteuid() in (0, status.st_uid):
        return False
    file = Path(path).resolve()
    if all(Path(f"{file}{suffix}").exists() for suffix in ("-wal", "-shm")):
        return False
    folder = file.parent.stat()
    new_group = folder.st_gid if folder.st_mode & stat.S_ISGID else os.getegid()
    group_may_write = status.st_mode & stat.S_IWGRP and new_group == status.st_gid
    if group_may_write or status.st_mode & stat.S_IWOTH:
        return False
    return os.pread(_descriptor(file, status.st_ino), 1, _MODE_OFFSET) == _WAL_MODE


@cache
def _descriptor(file: Path, inode: int) -> int:
    # Never closed: closing any descriptor of a file drops all of this process's locks on it.
    return os.open(file, os.O_RDONLY)
