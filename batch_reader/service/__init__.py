"""Scope, then read. These are the public names; `docs/architecture.md` has the layout."""

from batch_reader.service.catalog.batches import BatchPage
from batch_reader.service.errors import (
    InvalidRequest,
    NotFound,
    ReaderError,
    RestartRequired,
    TableNote,
    Unavailable,
)
from batch_reader.service.items.windows import Window
from batch_reader.service.reader import BatchReader
from batch_reader.service.scopes import Operator, Owner, Scope
from batch_reader.service.summary.summary import Summary
from batch_reader.service.table.page import Table

__all__ = [
    "BatchPage",
    "BatchReader",
    "InvalidRequest",
    "NotFound",
    "Operator",
    "Owner",
    "ReaderError",
    "RestartRequired",
    "Scope",
    "Summary",
    "Table",
    "TableNote",
    "Unavailable",
    "Window",
]
