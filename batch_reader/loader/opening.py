"""Opening a file, packed or not."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from batch_reader.loader.errors import UnreadableExport

MB = 2**20
MAX_UNPACKED_MB = 500  # A small file could otherwise fill the disk.
# The host's longest report is 1,000,000 characters, or 12 MB if all are escaped surrogate pairs.
MAX_RECORD_MB = 16
MAX_LINES = 1_000_000  # Ten for each item of the largest batch. Even blank lines take time.

_BUFFER_BYTES = 2**18  # Python's default is less than one usual line.
_GZIP = b"\x1f\x8b"

Opener = Callable[[Path], AbstractContextManager[BinaryIO]]


def plainly(path: Path) -> BinaryIO:
    return path.open("rb")


@contextmanager
def unpacked(path: Path, opener: Opener = plainly) -> Iterator[io.BufferedReader]:
    """The file's bytes. A failure to read them is an `UnreadableExport`."""
    try:
        with opener(path) as file, _buffered(file) as stream:
            yield _gunzipped(path, stream) if stream.peek().startswith(_GZIP) else stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UnreadableExport(f"{path} cannot be unpacked: {error}.") from None
    except OSError as error:
        raise cannot_be_read(path, error) from error


def cannot_be_read(path: Path, error: OSError) -> UnreadableExport:
    return UnreadableExport(f"{path} cannot be read: {error.strerror or error}.")


def _buffered(file: Any) -> io.BufferedReader:
    return io.BufferedReader(file, _BUFFER_BYTES)


def _gunzipped(path: Path, stream: io.BufferedReader) -> io.BufferedReader:
    packed = gzip.GzipFile(fileobj=stream)
    if packed.seek(MAX_UNPACKED_MB * MB + 1) > MAX_UNPACKED_MB * MB:
        raise UnreadableExport(f"{path} holds over {MAX_UNPACKED_MB} MB. Unpack it first.")
    packed.seek(0)
    return _buffered(packed)
