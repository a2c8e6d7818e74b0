"""The requests that were sent to a provider."""

from collections.abc import Iterator
from typing import Any

import msgspec

from batch_reader.loader.formats.keys import Keyed
from batch_reader.loader.item import without_nan
from batch_reader.loader.records import JsonFile, Record

_BODIES = ("body", "params", "request", "modelInput")


class _RequestLine(Keyed, gc=False):
    # Only a result has these. They show that a file of results was appended to the requests.
    response: Any = None
    result: Any = None
    modelOutput: Any = None


def is_a_request(record: Record) -> bool:
    body = _body_of(record)
    if body is not record and record.keys() & {"custom_id", "recordId"}:
        return True
    match body:
        case {"messages": [{"role": _}, *_]} | {"contents": [{"parts": _}, *_]}:
            return True
    return False


def _body_of(record: Record) -> Record:
    return next((record[name] for name in _BODIES if isinstance(record.get(name), dict)), record)


def request_keys(file: JsonFile) -> Iterator[str]:
    """The key of each request. Nothing else of it is decoded."""
    for line in file.records(_RequestLine, _converted):
        if line.response or line.result or line.modelOutput:
            raise ValueError("expected a request, but this is a result. Keep them in two files.")
        key = line.item_key
        if key is None:
            raise ValueError("expected a request with a key, as on the first line.")
        yield key


def _converted(record: Record) -> _RequestLine:
    return msgspec.convert(without_nan(record), _RequestLine)
