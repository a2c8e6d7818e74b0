"""Scans take turns, so that they never use all connections, nor one user all the scans."""

import os
import threading
from collections import Counter
from concurrent.futures import Future
from dataclasses import dataclass, field

MAX_SCANS = 4  # In one process. The other connections stay free for light reads.
MAX_SCANS_OF_ONE_USER = 2


@dataclass(eq=False)
class Turn:
    user: str
    granted: Future[None] = field(default_factory=Future)


class Turns:
    def __init__(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self._lock = threading.Lock()
        self.running: list[Turn] = []
        self.waiting: list[Turn] = []

    def request(self, user: str) -> Turn:
        turn = Turn(user)
        with self._lock:
            self.waiting.append(turn)
            self._grant()
        return turn

    def leave(self, turn: Turn) -> None:
        """Whether it is running, is waiting or has left already."""
        with self._lock:
            for turns in (self.running, self.waiting):
                if turn in turns:
                    turns.remove(turn)
            self._grant()

    def _grant(self) -> None:
        while self.waiting and len(self.running) < MAX_SCANS:
            scans = Counter(turn.user for turn in self.running)
            turn = min(self.waiting, key=lambda each: scans[each.user])
            if scans[turn.user] >= MAX_SCANS_OF_ONE_USER:
                return
            self.waiting.remove(turn)
            self.running.append(turn)
            turn.granted.set_result(None)


turns = Turns()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=turns.start_afresh)
