"""The JSON objects in a file, however it was saved."""

import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from batch_reader.loader.errors import Place, UnreadableExport
from batch_reader.loader.opening import MAX_LINES, MAX_RECORD_MB, MB, Opener, plainly, unpacked
from batches.stored import decode_json

MAX_ARRAY_MB = 100  # It is held in memory whole.

Record = dict[str, Any]

_STARTS_A_DOCUMENT = re.compile(rb"\s*(\[|\{\s*$)")
_OTHER_FILES = {
    b"SQLi": "a SQLite database. To read DeerFlow's, name it in BATCH_READER_DATABASE_URL",
    b"PK\x03\x04": "a workbook or a zip archive. End its name in .xlsx, or unpack it",
}
_IF_NO_JSON = " For reports, name their folder. End a table's name in .csv or .tsv."
# It takes any run of values, so also the `}{` that `cat` makes of a file with no last line end.
_decode = msgspec.json.Decoder().decode_lines

_T = TypeVar("_T")


class JsonFile:
    """It is read once, since it may be a pipe. `first` is its first record, or None if empty."""

    def __init__(self, path: Path, stream: io.BufferedReader) -> None:
        self.place = Place(path, "line")
        self._read_line, self._read = _readers_of(path, stream)
        self._lines = self._filled_lines()
        self._document: list[Any] = []
        with self.place.named_in_refusals():
            self.first = self._read_the_first()

    def records(self, form: type[_T], convert: Callable[[Record], _T]) -> Iterator[_T]:
        """A line is decoded straight into `form`, which skips all that the form does not name.

        A record that does not fit it as it stands goes through `convert`.
        """
        yield from map(convert, self._records_of_the_document())
        decode = msgspec.json.Decoder(form).decode
        for line in self._lines:
            try:
                record = decode(line)
            except (msgspec.DecodeError, RecursionError):
                yield from map(convert, map(_as_a_record, _values(line)))
            else:
                yield record

    def records_as_written(self) -> Iterator[tuple[Record, bytes]]:
        """Each record with its line. One that has no line to itself is encoded anew."""
        for record in self._records_of_the_document():
            yield record, msgspec.json.encode(record)
        for line in self._lines:
            records = list(map(_as_a_record, _values(line)))
            for record in records:
                yield record, line if len(records) == 1 else msgspec.json.encode(record)

    def _records_of_the_document(self) -> Iterator[Record]:
        for number, value in enumerate(self._document, 1):
            self.place.number = number
            yield _as_a_record(value)

    def _read_the_first(self) -> Record | None:
        line = next(self._lines, None)
        if line is None:
            return None
        if not _STARTS_A_DOCUMENT.match(line):
            self._lines = chain([line], self._lines)
            return _as_a_record(_values(line)[0])
        self._document = _whole(line + self._read(MAX_ARRAY_MB * MB + 1))
        self.place.unit, self.place.number = "record", 1
        return _as_a_record(self._document[0]) if self._document else None

    def _filled_lines(self) -> Iterator[bytes]:
        longest = MAX_RECORD_MB * MB
        for number, line in enumerate(iter(partial(self._read_line, longest + 1), b""), 1):
            self.place.number = number
            if number > MAX_LINES:
                raise ValueError(f"expected at most {MAX_LINES:,} lines.")
            content = line.removeprefix(BOM_UTF8)  # Any line can have it, since files get joined.
            if len(line) > longest and (number > 1 or not _STARTS_A_DOCUMENT.match(content)):
                raise ValueError(f"expected one item on a line of at most {MAX_RECORD_MB} MB.")
            if content and not content.isspace():
                yield content


def _readers_of(
    path: Path, stream: io.BufferedReader
) -> tuple[Callable[[int], bytes], Callable[[int], bytes]]:
    """`readline` and `read`, in UTF-8. Decoding that too would take twice as long."""
    start = stream.peek(4)[:4]
    if start in _OTHER_FILES:
        raise UnreadableExport(f"{path} is {_OTHER_FILES[start]}.")
    encoding = json.detect_encoding(start)
    if encoding.startswith("utf-8"):
        return stream.readline, stream.read
    text = io.TextIOWrapper(stream, encoding)
    return lambda size: text.readline(size).encode(), lambda size: text.read(size).encode()


def _as_a_record(value: Any) -> Record:
    if not isinstance(value, dict):
        raise ValueError("expected one JSON object for each item.")
    return value


def _whole(text: bytes) -> list[Any]:
    """The elements of an array, or objects that are indented over many lines."""
    if len(text) > MAX_ARRAY_MB * MB:
        raise ValueError(
            f"expected an array or indented JSON of at most {MAX_ARRAY_MB} MB. "
            "Save it with one object on each line, which has no such limit."
        )
    values = _values(text)
    return [one for value in values for one in (value if isinstance(value, list) else [value])]


def _values(text: bytes) -> list[Any]:
    try:
        return _decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        value = decode_json(text.decode())  # Python's JSON is laxer: it can hold NaN.
        if isinstance(value, dict | list):
            return [value]
        advice = "" if text.startswith((b"{", b"[")) else _IF_NO_JSON
        raise ValueError(f"expected whole JSON objects. {error}.{advice}") from None


@contextmanager
def json_file(path: Path, opener: Opener = plainly) -> Iterator[JsonFile]:
    """Inside, a `ValueError` becomes a refusal that names the file and the line."""
    with unpacked(path, opener) as stream:
        file = JsonFile(path, stream)
        with file.place.named_in_refusals():
            yield file
