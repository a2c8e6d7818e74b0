"""What one user has spent in the last hour, in this process: model requests, or saved bytes."""

import threading
import time
from collections import defaultdict, deque

_HOUR_SECONDS = 3_600


class Allowance:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._spent: dict[str, deque[tuple[float, int]]] = defaultdict(deque)

    def left(self, user: str, per_hour: int) -> int:
        with self._lock:
            return self._left(user, per_hour)

    def take(self, user: str, amount: int, per_hour: int) -> bool:
        """False, with nothing taken, if less is left."""
        with self._lock:
            if amount > self._left(user, per_hour):
                return False
            self._spent[user].append((time.monotonic(), amount))
            return True

    def give_back(self, user: str, amount: int) -> None:
        with self._lock:
            spent = self._spent[user]
            while spent and amount > 0:
                moment, taken = spent.pop()
                if (amount := amount - taken) < 0:
                    spent.append((moment, -amount))

    def _left(self, user: str, per_hour: int) -> int:
        spent = self._spent[user]
        while spent and spent[0][0] < time.monotonic() - _HOUR_SECONDS:
            spent.popleft()
        return max(per_hour - sum(amount for _, amount in spent), 0)
