"""One reader for each kind of file. No other code knows a format."""

from enum import Enum, auto
from typing import Any

from batch_reader.loader.formats.deerflow import is_an_exports_line
from batch_reader.loader.formats.keys import has_a_key
from batch_reader.loader.formats.providers import is_a_result
from batch_reader.loader.formats.requests import is_a_request


class Kind(Enum):
    EXPORT = auto()
    RESULTS = auto()
    REQUESTS = auto()
    REQUESTS_WITHOUT_KEYS = auto()
    OTHER_OBJECTS = auto()


def kind_of(first: dict[str, Any]) -> Kind:
    """What a file of JSON objects is, by its first record."""
    if is_an_exports_line(first):
        return Kind.EXPORT
    if is_a_result(first):
        return Kind.RESULTS
    if is_a_request(first):
        return Kind.REQUESTS if has_a_key(first) else Kind.REQUESTS_WITHOUT_KEYS
    return Kind.OTHER_OBJECTS
