"""Documents that are being read, so that a long read builds its document twice and no more."""

import os
import sys
import threading
from collections.abc import Hashable
from dataclasses import dataclass

from cachetools import LRUCache

from batch_reader.service.documents import Document

MAX_CACHE_BYTES = 32 * 2**20  # Eight of the longest reports, at four bytes a character.
_ENTRY_OVERHEAD_BYTES = 1_024  # Key, stamp and bookkeeping, so that small documents count too.


@dataclass(frozen=True)
class CachedDocument:
    document: Document
    stamp: tuple[object, ...]

    def size(self) -> int:
        return sys.getsizeof(self.document.text) + _ENTRY_OVERHEAD_BYTES


class DocumentCache:
    """It knows nothing of scopes: an entry may be served only after a scoped query."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._entries = LRUCache[Hashable, CachedDocument](MAX_CACHE_BYTES, CachedDocument.size)

    def get(self, key: Hashable) -> CachedDocument | None:
        with self._lock:
            return self._entries.get(key)

    def put(self, key: Hashable, entry: CachedDocument) -> None:
        if entry.size() <= self._entries.maxsize:
            with self._lock:
                self._entries[key] = entry


documents = DocumentCache()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=documents.reset)  # Another thread may hold the lock.
