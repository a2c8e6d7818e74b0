"""Scope, then read. The tools, the API, the admin and the commands all go through here."""

from batch_reader.service.errors import (
    InvalidRequest,
    NotFound,
    ReaderError,
    RestartRequired,
    Unavailable,
)
from batch_reader.service.reader import BatchReader
from batch_reader.service.scopes import Scope
from batch_reader.service.windows import Window

__all__ = [
    "BatchReader",
    "InvalidRequest",
    "NotFound",
    "ReaderError",
    "RestartRequired",
    "Scope",
    "Unavailable",
    "Window",
]
