"""Fetching the reports or the errors that are to be read."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from django.db.models import QuerySet

from batch_reader.service.db.scan import Source
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.query.stored import BuiltIn, sources_of
from batch_reader.service.reading.store import VERSION
from batch_reader.service.reports.scanner import Report
from batches.expressions import Undecoded

# Names are searched in UTF-8, and workers are sent it.
_UNDECODED_REPORT = BuiltIn(
    "undecoded_report",
    built_in.REPORT.kind,
    (Source(Undecoded("result"), texts=("result",), is_a_whole_text=True),),
)


class StoredText(msgspec.Struct, gc=False):
    position: int
    version: int
    content: str | bytes
    key: str
    is_cut: bool

    def as_a_report(self) -> Report:
        if isinstance(self.content, str):
            return Report(self.content, key=self.key, is_cut=self.is_cut)
        try:
            return Report(
                self.content.decode(), key=self.key, is_cut=self.is_cut, utf8=self.content
            )
        except UnicodeDecodeError:
            return Report(self.content.decode(errors="replace"), key=self.key, is_cut=self.is_cut)


def texts_at(snapshot: Snapshot, text: BuiltIn, positions: Sequence[int]) -> Iterator[StoredText]:
    is_the_report = text is built_in.REPORT
    content = _UNDECODED_REPORT if is_the_report else text
    columns = (built_in.POSITION, VERSION, content, built_in.ITEM_KEY, built_in.TRUNCATED)
    are_wanted = set(positions)
    for chunk in snapshot.scan.chunks(_around(snapshot, positions), sources_of(columns)):
        for stored in map(StoredText, *(column.values(chunk) for column in columns)):
            if stored.content and stored.position in are_wanted:
                stored.is_cut &= is_the_report
                yield stored


def _around(snapshot: Snapshot, positions: Sequence[int]) -> QuerySet[Any]:
    """A range is quicker than a list, where it holds few other items."""
    if positions[-1] - positions[0] < 1.5 * len(positions):
        return snapshot.items_at(range(positions[0], positions[-1] + 1))
    return snapshot.items_at(positions)
