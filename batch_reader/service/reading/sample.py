"""A sample of a batch's reports. It suggests names, and decides no cell."""

from itertools import compress
from random import Random
from typing import NamedTuple

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.query.stored import sources_of
from batch_reader.service.reading.store import HAS, Store
from batch_reader.service.reports.common_names import names_of
from batch_reader.service.reports.names import name_key
from batch_reader.service.reports.scanner import Report

EMPTY_ANSWER = "No response generated"  # The host's report for a run that said nothing.
MAX_SAMPLED = 100
MAX_SAMPLED_CHARS = 400_000  # Long reports end the sample early, though not before a few.
MIN_SAMPLED = 20

_READ_CHARS = 100_000  # Of one report: the host's default ceiling.


class Sample(NamedTuple):
    reports: list[Report]
    mean_chars: int
    total: int  # Of the batch's reports.


def sample_of(store: Store, most_chars: int = MAX_SAMPLED_CHARS) -> Sample:
    snapshot = store.snapshot
    having = list(compress(store.positions, store[HAS[built_in.REPORT]]))
    # Seeded, so that the same batch gives the same answer. Every nth could follow a pattern.
    chosen = Random(0).sample(having, min(len(having), MAX_SAMPLED))  # noqa: S311
    columns = (built_in.ITEM_KEY, built_in.REPORT)
    reports, chars = list[Report](), 0
    while chosen and chars < most_chars:
        items, chosen = snapshot.items_at(chosen[:MIN_SAMPLED]), chosen[MIN_SAMPLED:]
        for chunk in snapshot.scan.chunks(items, sources_of(columns)):
            for key, text in zip(*(column.values(chunk) for column in columns), strict=True):
                if text and text != EMPTY_ANSWER:
                    is_cut = len(text) > _READ_CHARS
                    reports.append(Report(text[:_READ_CHARS], key=key, is_cut=is_cut))
                    chars += len(text)
    return Sample(reports, chars // max(len(reports), 1), len(having))


def names_in_use(snapshot: Snapshot, most_chars: int = MAX_SAMPLED_CHARS) -> list[str]:
    def names() -> list[str]:
        reports = sample_of(Store(snapshot), most_chars).reports
        return list(names_of(with_checkpoints(reports, every=1)))

    return snapshot.remembered(("names", most_chars), names, unless=lambda _: snapshot.unfinished)


def is_in_use(snapshot: Snapshot, name: str) -> bool:
    return name_key(name) in map(name_key, names_in_use(snapshot))
