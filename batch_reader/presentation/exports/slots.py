"""A download holds one of the web server's threads for as long as its client likes."""

import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from batch_reader.service import Unavailable

MAX_DOWNLOADS = 12  # In one process.
MAX_DOWNLOADS_OF_ONE_USER = 4

_lock = threading.Lock()
_running = Counter[Hashable]()


class TooManyDownloads(Unavailable):
    def __str__(self) -> str:
        return "Too many downloads are running on this site. Retry in a few seconds."


class TooManyOwnDownloads(TooManyDownloads):
    def __str__(self) -> str:
        return "You have too many downloads running. Retry when one of them has finished."


@contextmanager
def slot(user: Hashable, *, admitted: bool = False) -> Iterator[None]:
    with _lock:
        if not admitted and _running[user] >= MAX_DOWNLOADS_OF_ONE_USER:
            raise TooManyOwnDownloads
        if not admitted and _running.total() >= MAX_DOWNLOADS:
            raise TooManyDownloads
        _running[user] += 1
    try:
        yield
    finally:
        with _lock:
            _running[user] -= 1
            if not _running[user]:
                del _running[user]
