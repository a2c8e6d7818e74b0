"""What one process remembers, bounded in bytes. It is never the only place where something is."""

import os
import threading
from collections.abc import Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

MAX_BYTES = 32 * 2**20  # Eight of the longest reports, at four bytes a character.
_ENTRY_OVERHEAD_BYTES = 1_024  # Key and bookkeeping, so that small entries count too.

_T = TypeVar("_T")


class Memory(Generic[_T]):
    """It knows nothing of scopes: an entry may be served only after a scoped query."""

    def __init__(self, max_bytes: int | None = None) -> None:
        self._max_bytes = max_bytes
        self.forget()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.forget)  # Another thread may hold the lock.

    def forget(self) -> None:
        self._lock = threading.Lock()
        max_bytes = self._max_bytes or MAX_BYTES
        self._entries = LRUCache[Hashable, tuple[_T, int]](max_bytes, lambda entry: entry[1])

    @property
    def used_bytes(self) -> float:
        return self._entries.currsize

    def get(self, key: Hashable) -> _T | None:
        with self._lock:
            entry = self._entries.get(key)
        return entry[0] if entry else None

    def put(self, key: Hashable, value: _T, size: int) -> None:
        size += _ENTRY_OVERHEAD_BYTES
        with self._lock:
            if size <= self._entries.maxsize:
                self._entries[key] = (value, size)
            else:
                self._entries.pop(key, None)  # It may have grown since it was put.
