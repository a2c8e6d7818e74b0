"""The JSON objects in a file, however it was saved."""

import gzip
import io
import json
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from batch_reader.loader.errors import UnreadableExport
from batches.stored import decode_json

MB = 2**20
# The host's longest report is 1,000,000 characters, or 12 MB if all are escaped surrogate pairs.
MAX_RECORD_MB = 16
MAX_ARRAY_MB = 100  # It is held in memory whole.
MAX_UNPACKED_MB = 500  # A small file could otherwise fill the disk.
NOT_TEXT = "expected text in UTF-8 or UTF-16. Save it as UTF-8."

_BUFFER_BYTES = MB  # Python's default is less than one usual line.
_GZIP = b"\x1f\x8b"
_STARTS_A_DOCUMENT = re.compile(rb"\s*(\[|\{\s*$)")
_OTHER_FILES = {
    b"SQLi": "a SQLite database. To read DeerFlow's, name it in BATCH_READER_DATABASE_URL",
    b"PK\x03\x04": "a workbook or a zip archive, and not a batch's results in JSON",
}
# It takes any run of values, so also the `}{` that `cat` makes of a file with no last line end.
_decode = msgspec.json.Decoder().decode_lines


def records_in(path: Path, file: Any) -> Iterator[tuple[str, Any]]:
    """Each record, after its place in the file."""
    name, place, is_first = str(path), f"{path}, line 1", True
    buffered = io.BufferedReader(file, _BUFFER_BYTES)
    try:
        read_line, read = _readers_of(path, buffered)
        for number, line in enumerate(iter(partial(read_line, MAX_RECORD_MB * MB + 1), b""), 1):
            # Any line can have the mark, since files get joined.
            place, content = f"{name}, line {number}", line.removeprefix(BOM_UTF8)
            if not content or content.isspace():
                continue
            if is_first and _STARTS_A_DOCUMENT.match(content):
                yield from _whole(name, content + read(MAX_ARRAY_MB * MB + 1))
                return
            is_first = False
            if len(line) > MAX_RECORD_MB * MB:
                raise ValueError(f"expected one item on a line of at most {MAX_RECORD_MB} MB.")
            for record in _values(content):
                yield place, record
    except UnicodeError:
        raise UnreadableExport(f"{place}: {NOT_TEXT}") from None
    except ValueError as problem:
        raise UnreadableExport(f"{place}: {problem}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UnreadableExport(f"{path} cannot be unpacked: {error}.") from None
    finally:
        buffered.close()


def _readers_of(path: Path, file: Any) -> tuple[Callable[[int], bytes], Callable[[int], bytes]]:
    """`readline` and `read`, in UTF-8. Decoding that too would take twice as long."""
    if file.peek().startswith(_GZIP):
        packed = gzip.GzipFile(fileobj=file)
        if packed.seek(MAX_UNPACKED_MB * MB + 1) > MAX_UNPACKED_MB * MB:
            raise UnreadableExport(f"{path} holds over {MAX_UNPACKED_MB} MB. Unpack it first.")
        packed.seek(0)
        file = packed
    start = file.peek(4)[:4]
    if start in _OTHER_FILES:
        raise UnreadableExport(f"{path} is {_OTHER_FILES[start]}.")
    encoding = json.detect_encoding(start)
    if encoding.startswith("utf-8"):
        return file.readline, file.read
    text = io.TextIOWrapper(file, encoding)
    return lambda size: text.readline(size).encode(), lambda size: text.read(size).encode()


def _whole(name: str, text: bytes) -> Iterator[tuple[str, Any]]:
    """An array, or objects that are indented over many lines."""
    if len(text) > MAX_ARRAY_MB * MB:
        raise ValueError(
            f"expected an array or indented JSON of at most {MAX_ARRAY_MB} MB. "
            "Save it with one object on each line, which has no such limit."
        )
    values = _values(text)
    records = (one for value in values for one in (value if isinstance(value, list) else [value]))
    for number, record in enumerate(records, 1):
        yield f"{name}, record {number}", record


def _values(text: bytes) -> list[Any]:
    try:
        return _decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        value = decode_json(text.decode())  # Python's JSON is laxer: it can hold NaN.
        if isinstance(value, dict | list):
            return [value]
        advice = "" if text.startswith((b"{", b"[")) else " For reports, name their folder."
        raise ValueError(f"expected whole JSON objects. {error}.{advice}") from None
