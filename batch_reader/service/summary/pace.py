"""How long a batch really worked, within a stretch of time. All times are in seconds."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from batch_reader.service.db.calls import with_checkpoints

# A wait for the next item to end is a pause if it is longer than both of these.
_SHORTEST_PAUSE = 5 * 60
_USUAL_WAITS_IN_A_PAUSE = 5


def time_at_work(
    endings: Sequence[float], durations: Sequence[float], since: float, now: float
) -> float:
    """From when items ended, and how long they ran. A pause counts as a usual wait."""
    moments = sorted(min(max(end, since), now) for end in with_checkpoints(endings))
    waits = [later - earlier for earlier, later in with_checkpoints(pairwise([since, *moments]))]
    # Items that start together end together, and between two such waves nothing is wrong.
    usual = max(median_low(waits), median_low(durations or [0]))
    longest = max(_SHORTEST_PAUSE, _USUAL_WAITS_IN_A_PAUSE * usual)
    worked = sum(usual if wait > longest else wait for wait in with_checkpoints(waits))
    return worked + now - moments[-1]
