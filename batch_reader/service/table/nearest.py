"""What may have been meant by a name or a key that does not exist."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches

from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import sources_of
from batch_reader.service.columns.of_reports import AS_A_NUMBER
from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.naming import report_names
from batch_reader.service.language.spelling import as_column_name
from batch_reader.service.reports.fields import Report
from batch_reader.service.reports.names import name_key
from batch_reader.service.table.sampling import Sample

_NEAREST = 4
_KNOWN_NAMES = 200
_STRAY_SHARE = 0.1
_CANDIDATE_KEYS = 50  # Found quickly among all, and then compared slowly.


def nearest_names(reports: Iterable[Report], absent: Mapping[str, str]) -> dict[str, list[str]]:
    """From a heading and the names that it looks for, to the closest, or else the commonest.

    One that some sampled report has is left out: only the items that were read lack it.
    """
    sample = Sample.of(reports)
    common = {name_key(it): as_column_name(it) for it, _ in sample.commonest(_KNOWN_NAMES)}
    known = {key: column.name for key, column in built_in.BY_KEY.items()} | common
    nearest = {}
    for heading, text in absent.items():
        names = report_names(text, "columns")
        if any(report.find(names) for report in sample.reports):
            continue
        key = names[0].key
        close = get_close_matches(key, known, cutoff=0.75)
        containing = [each for each in known if key in each or (len(each) > 3 and each in key)]
        sharing_a_word = [each for each in known if set(each.split()) & set(key.split())]
        found = (
            dict.fromkeys([*close, *containing, *sharing_a_word])
            or get_close_matches(key, known)
            or common
        )
        nearest[heading] = [known[each] for each in list(found)[:_NEAREST]]
    return nearest


def state_a_number(reports: Sequence[Report], text: str) -> bool:
    """Whether `number()` would read these names in more than a stray few of the reports."""
    names, starts = report_names(text, "columns"), AS_A_NUMBER.starts
    fields = (report.find_typed(names, starts) for report in with_checkpoints(reports, every=5))
    return sum(starts(field.value) for field in fields if field) > _STRAY_SHARE * len(reports)


def longer_names(reports: Sequence[Report], text: str) -> list[str]:
    """The common ones that hold all the words of one of these names."""
    keys = [name.key for name in report_names(text, "columns")]
    longer = [
        as_column_name(spelling)
        for spelling, count in Sample.of(reports).commonest(_KNOWN_NAMES)
        if count > 1 and name_key(spelling) not in keys
        if any(set(key.split()) <= set(name_key(spelling).split()) for key in keys)
    ]
    return longer[:2]


def nearest_keys(snapshot: Snapshot, wanted: str) -> list[str]:
    folded = name_key(wanted)
    trigrams = {folded[start : start + 3] for start in range(max(len(folded) - 2, 1))}
    chunks = snapshot.scan.whole(snapshot.items, sources_of([built_in.ITEM_KEY]))
    keys = (key for chunk in chunks for key in built_in.ITEM_KEY.values(chunk))

    def shared(key: str) -> tuple[int, int]:
        lowered = key.lower().replace("-", " ").replace("_", " ")
        return sum(each in lowered for each in trigrams), -len(key)

    candidates = heapq.nlargest(_CANDIDATE_KEYS, keys, key=shared)
    return heapq.nlargest(
        _NEAREST, candidates, key=lambda key: SequenceMatcher(None, name_key(key), folded).ratio()
    )
