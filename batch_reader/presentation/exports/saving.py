"""A file saved by a tool. It is the one place where a tool writes."""

import errno
import hashlib
import re
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from os import PathLike
from pathlib import Path, PurePath
from tempfile import TemporaryFile
from typing import IO, Any

from batch_reader.presentation.exports.files import FILES, Writing
from batch_reader.service.db.allowance import Allowance
from batch_reader.service.db.calls import client_is_gone
from batch_reader.service.errors import Explained, InvalidRequest, Unavailable, logger
from batch_reader.service.scopes import Viewer, user_of
from batch_reader.service.table.exports import Export

MAX_FILE_BYTES = 200 * 10**6
MAX_SECONDS = 120
MAX_BYTES_AN_HOUR = 10**9  # Of one user, in one process.

_USE_THE_COMMAND = "Narrow it, or have an operator run: batch-reader table BATCH_ID --output FILE"
# An agent hands a file over as a Markdown link, which these would break.
_BREAKS_A_LINK = re.compile(r"[\s()\[\]`]+")

hourly_bytes = Allowance()


@dataclass(frozen=True)
class Folder:
    path: Path
    known_as: PurePath  # To the agent and the user.


OutputDir = str | PathLike[str] | Callable[[Any], str | PathLike[str]]


def folder_in(output_dir: OutputDir, viewer: Viewer, *, is_shared: bool = False) -> Folder:
    """From a function that gives each scope its own, or from a folder that users may share."""
    if callable(output_dir):
        path = Path(output_dir(viewer))
    else:
        path = Path(output_dir, _folder_name(user_of(viewer)) if is_shared else "")
    path = path.expanduser().absolute()
    return Folder(path, path)


def _folder_name(user: str) -> str:
    """No two users get the same, even on a file system that ignores case."""
    if re.fullmatch("[a-z0-9_-]{1,64}", user):
        return user
    return f"user.{hashlib.sha256(user.encode(errors='surrogatepass')).hexdigest()[:32]}"


@dataclass
class Saving:
    folder: Folder
    name: str
    user: str

    def __post_init__(self) -> None:
        self._deadline = time.monotonic() + MAX_SECONDS

    def check(self, _progress: int = 0) -> None:
        if client_is_gone():
            raise Unavailable
        if time.monotonic() > self._deadline:
            raise InvalidRequest(
                "save_as", f"for a table that takes at most {MAX_SECONDS} s", _USE_THE_COMMAND
            )

    def save(self, export: Export) -> dict[str, object]:
        """The fields that the answer gains."""
        writing = Writing(export, on_page=self.check)
        file = self.write(FILES[f"table{self.ending}"].write(writing))
        cut = {"saved_cells_cut": writing.cut_cells} if writing.cut_cells else {}
        return {"file": file, "saved_rows": writing.rows_done, **cut}

    @property
    def ending(self) -> str:
        return Path(self.name).suffix.lower()

    def write(self, chunks: Iterable[bytes]) -> str:
        """Returns the path as the user knows it. Only a whole file ever gets the name."""
        try:
            with TemporaryFile() as draft:
                for chunk in chunks:
                    if draft.tell() + len(chunk) > MAX_FILE_BYTES:
                        most = f"for a table of at most {MAX_FILE_BYTES // 10**6} MB"
                        raise InvalidRequest("save_as", most, _USE_THE_COMMAND)
                    draft.write(chunk)
                self.check()
                return str(self.folder.known_as / self._publish(draft))
        except OSError as error:
            logger.error("A table could not be saved: %r", error)
            raise Explained(
                f"The file could not be written: {errno.errorcode.get(error.errno or 0)}."
            ) from None

    def _publish(self, draft: IO[bytes]) -> str:
        size = draft.tell()
        if not hourly_bytes.take(self.user, size, MAX_BYTES_AN_HOUR):
            raise InvalidRequest(
                "save_as", "left out: this hour's limit on saving is reached", _USE_THE_COMMAND
            )
        draft.seek(0)
        path = None
        try:
            path, file = self._new_file()
            with file:
                shutil.copyfileobj(draft, file)
            self.check()
        except BaseException:
            hourly_bytes.give_back(self.user, size)
            if path:
                path.unlink(missing_ok=True)
            raise
        return path.name

    def _new_file(self) -> tuple[Path, IO[bytes]]:
        """Opened exclusively, which replaces nothing and follows no link."""
        self.folder.path.mkdir(parents=True, exist_ok=True)
        wanted = path = self.folder.path / _fit_for_a_link(self.name)
        numbers = count(2)
        while True:
            with suppress(FileExistsError):
                return path, path.open("xb")
            path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")


def _fit_for_a_link(name: str) -> str:
    stem, _, ending = name.rpartition(".")
    return f"{_BREAKS_A_LINK.sub('-', stem).strip('-.') or 'table'}.{ending}"
