"""A scan lets other threads in.

A thread that wants Python's interpreter lock waits 5 ms for it, each time. A small read wants it
again after every statement, so beside a scan it would spend most of its time waiting.
"""

import time

from batch_reader.service.db.turns import turns

_WORK_SECONDS = 0.002  # Of work, after which a scan lets go of the lock.
_NAP_SECONDS = 0.001
_FIRST_NAPS_SECONDS = 0.05


class GivingWay:
    """It costs a scan at most half of its time, and next to nothing where it is alone."""

    def __init__(self) -> None:
        self._started = self._resumed = time.monotonic()
        self._napped = 0.0

    def note_a_fetch(self) -> None:
        """The database's driver lets go of the lock by itself."""
        self._resumed = time.monotonic()

    def step_aside(self) -> None:
        stopped = time.monotonic()
        if stopped - self._resumed > _WORK_SECONDS:
            time.sleep(0)
        elif not turns.has_a_fresh_light_read():
            return
        worked = stopped - self._started - self._napped
        latest = stopped + _FIRST_NAPS_SECONDS + worked - self._napped
        while turns.has_a_fresh_light_read() and time.monotonic() < latest:
            time.sleep(_NAP_SECONDS)
        self._resumed = time.monotonic()
        self._napped += self._resumed - stopped
