"""Reads take turns, so that neither one user nor the scans can take the whole process."""

import os
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field

from batches.database import MAX_CONNECTIONS

MAX_READS = MAX_CONNECTIONS  # At once in one process, scans included.
MAX_READS_OF_ONE_USER = 6
MAX_SCANS = 4  # The other connections stay free for light reads.
MAX_SCANS_OF_ONE_USER = 2

_FRESH_SECONDS = 0.05  # A light read that takes longer is not about to end.
_ANSWERING_SECONDS = 0.001  # After its turn, while its answer goes back to whoever waits.


@dataclass(eq=False)
class Turn:
    user: str
    is_a_scan: bool
    granted: Future[None] = field(default_factory=Future)
    requested_at: float = field(default_factory=time.monotonic)


class Turns:
    def __init__(self) -> None:
        self.start_afresh()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.start_afresh)

    def start_afresh(self) -> None:
        self._lock = threading.Lock()
        self.running: list[Turn] = []
        self.waiting: list[Turn] = []
        self._answering_until = 0.0

    def request(self, user: str, *, is_a_scan: bool = False) -> Turn:
        turn = Turn(user, is_a_scan)
        with self._lock:
            self.waiting.append(turn)
            self._grant()
        return turn

    def make_a_scan(self, turn: Turn) -> bool:
        """A running light read counts as a scan from now on. Returns whether there was room."""
        with self._lock:
            had_room = self._has_room_to_scan(turn.user)
            turn.is_a_scan = True
            return had_room

    def leave(self, turn: Turn) -> None:
        """Whether it is running or waiting."""
        with self._lock:
            for turns in (self.running, self.waiting):
                if turn in turns:
                    turns.remove(turn)
            if self.running and not turn.is_a_scan:
                self._answering_until = time.monotonic() + _ANSWERING_SECONDS
            self._grant()

    def has_a_fresh_light_read(self) -> bool:
        now = time.monotonic()
        if now < self._answering_until:
            return True
        if len(self.running) < 2:  # The scan that asks is alone, and it asks for every report.
            return False
        since = now - _FRESH_SECONDS
        with self._lock:
            return any(not it.is_a_scan and it.requested_at > since for it in self.running)

    def keeps_waiting(self, turn: Turn, seconds: float) -> bool:
        """Whether a scan that has waited so long could run in place of this one."""
        since = time.monotonic() - seconds
        with self._lock:
            others = [it.user for it in self.running if it.is_a_scan and it is not turn]
            return turn.is_a_scan and any(
                it.requested_at < since and others.count(it.user) < MAX_SCANS_OF_ONE_USER
                for it in self.waiting
                if it.is_a_scan
            )

    def _grant(self) -> None:
        """The user with the fewest turns running goes first, and of equals who came first.

        The caller holds the lock.
        """
        while self.waiting:
            holders = [turn.user for turn in self.running]
            ready = [turn for turn in self.waiting if self._may_run(turn, holders.count(turn.user))]
            if not ready:
                return
            turn = min(ready, key=lambda each: holders.count(each.user))
            self.waiting.remove(turn)
            self.running.append(turn)
            turn.granted.set_result(None)

    def _may_run(self, turn: Turn, held_by_its_user: int) -> bool:
        has_room = len(self.running) < MAX_READS and held_by_its_user < MAX_READS_OF_ONE_USER
        return has_room and (not turn.is_a_scan or self._has_room_to_scan(turn.user))

    def _has_room_to_scan(self, user: str) -> bool:
        scanning = [turn.user for turn in self.running if turn.is_a_scan]
        return len(scanning) < MAX_SCANS and scanning.count(user) < MAX_SCANS_OF_ONE_USER


turns = Turns()
