"""Counting findings by group, in bounded memory."""

from collections.abc import Collection
from dataclasses import dataclass

from batch_reader.service.findings import Finding
from batch_reader.service.folding import group_id

MAX_GROUPS = 5_000  # Held at once. Far more than any answer shows.
SAMPLE_POSITIONS = 5
MAX_EXAMPLE_CHARS = 500  # As long as a criterion can be.


def abridge(text: str, length: int) -> str:
    """Cut from the middle, since a traceback names its cause at the end."""
    if len(text) <= length:
        return text
    if length < 1:
        return ""
    tail = (length - 1) // 3
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"


@dataclass(slots=True)
class Count:
    """One group so far, with its first item's text as the example."""

    kind: str
    text: str
    detail: str
    id_with_key_kept: str
    positions: list[int]
    last_position: int
    items: int = 1


class Tally:
    """Exact while the groups fit. Past that it takes two passes, as Misra and Gries showed.

    The first pass keeps making room, and is sure to end with every group that holds more than
    1 in `MAX_GROUPS` findings. The second is given those as `reserved` and counts them exactly.
    """

    def __init__(self, reserved: Collection[str] | None = None) -> None:
        self.counts: dict[str, Count] = {}
        self.exact = True
        self.uncounted = 0
        self._reserved = reserved
        self._room = MAX_GROUPS - len(reserved or ())

    def add(self, position: int, item_key: str, finding: Finding) -> None:
        kind, text, detail = finding
        key = group_id(kind, text, item_key)
        count = self.counts.get(key)
        if count is None:
            if self._admits(key):
                self.counts[key] = Count(
                    kind,
                    abridge(text, MAX_EXAMPLE_CHARS),
                    abridge(detail, MAX_EXAMPLE_CHARS),
                    group_id(kind, text, ""),
                    [position],
                    position,
                )
        elif count.last_position != position:  # Two like criteria of one item count once.
            count.last_position = position
            count.items += 1
            if len(count.positions) < SAMPLE_POSITIONS:
                count.positions.append(position)

    def _admits(self, key: str) -> bool:
        if self._reserved and key in self._reserved:
            return True
        if self._room:
            self._room -= 1
            return True
        if self._reserved is None:
            self._make_room()
        else:
            self.uncounted += 1
        return False

    def _make_room(self) -> None:
        self.exact = False
        for count in self.counts.values():
            count.items -= 1
        self.counts = {key: count for key, count in self.counts.items() if count.items}
        self._room = MAX_GROUPS - len(self.counts)

    def groups(self) -> list[tuple[str, Count]]:
        """Largest first. Call it once, at the end."""
        for key, stray in list(self.counts.items()):
            # An item keyed "limit" is alone with "rate limit reached" only by coincidence.
            home = self.counts.get(stray.id_with_key_kept, stray)
            if stray.items == 1 and home is not stray:
                home.items += 1
                home.positions = sorted(home.positions + stray.positions)[:SAMPLE_POSITIONS]
                del self.counts[key]
        return sorted(self.counts.items(), key=lambda pair: (-pair[1].items, pair[1].positions))
