"""What may have been meant by a key that does not exist."""

import heapq
from difflib import SequenceMatcher

from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.reports.names import name_key

_NEAREST = 4
_CANDIDATE_KEYS = 50  # Found quickly among all, and then compared slowly.


def nearest_keys(snapshot: Snapshot, wanted: str) -> list[str]:
    folded = name_key(wanted)
    trigrams = {folded[start : start + 3] for start in range(max(len(folded) - 2, 1))}
    chunks = snapshot.scan.chunks(snapshot.items, built_in.ITEM_KEY.sources)
    keys = (key for chunk in chunks for key in built_in.ITEM_KEY.values(chunk))

    def shared(key: str) -> tuple[int, int]:
        lowered = key.lower().replace("-", " ").replace("_", " ")
        return sum(each in lowered for each in trigrams), -len(key)

    candidates = heapq.nlargest(_CANDIDATE_KEYS, keys, key=shared)
    return heapq.nlargest(
        _NEAREST, candidates, key=lambda key: SequenceMatcher(None, name_key(key), folded).ratio()
    )
