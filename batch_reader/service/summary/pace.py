"""How long a batch really worked, within a stretch of time."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low

# A wait for the next item to end is a pause if it is longer than both of these.
_SHORTEST_PAUSE = timedelta(minutes=5)
_USUAL_WAITS_IN_A_PAUSE = 5


def time_at_work(
    runs: Sequence[tuple[datetime | None, datetime]], since: datetime, now: datetime
) -> timedelta:
    """`runs` has the start and the end of each item that ended. A pause counts as a usual wait."""
    endings = sorted(min(max(end, since), now) for _, end in runs)
    waits = [later - earlier for earlier, later in pairwise([since, *endings])]
    # Items that start together end together, and between two such waves nothing is wrong.
    durations = [end - start for start, end in runs if start] or [timedelta()]
    usual = max(median_low(waits), median_low(durations))
    longest = max(_SHORTEST_PAUSE, _USUAL_WAITS_IN_A_PAUSE * usual)
    return sum((usual if wait > longest else wait for wait in waits), now - endings[-1])
