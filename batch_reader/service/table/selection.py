"""One scan's answer to a query: the matching positions in order, or the groups, with its notes."""

from array import array
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from batch_reader.service.columns import built_in, comparing
from batch_reader.service.columns.built_in import Column, Kind
from batch_reader.service.db.scan import Chunk
from batch_reader.service.language.operators import has_value
from batch_reader.service.language.query import Query
from batch_reader.service.table.groups import Groups
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.sampling import nearest_names


@dataclass(frozen=True, kw_only=True)
class Notes:
    """What a reader must know to trust the rows. Each is empty or None unless it applies."""

    missing: dict[str, int] = field(default_factory=dict)
    nearest: dict[str, list[str]] = field(default_factory=dict)
    repeated: dict[str, int] = field(default_factory=dict)
    not_numeric: dict[str, int] = field(default_factory=dict)
    unfinished: int | None = None
    cut_short_items: int | None = None
    scanned_to: int | None = None
    only_in_baseline: int | None = None


@dataclass(frozen=True)
class Selection:
    total: int
    positions: "array[int]"
    groups: list[list[Any]]
    notes: Notes


class Tally:
    """Grows chunk by chunk. Of a row it holds only the position and the sort key."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.positions = array("q")
        self.scanned_to: int | None = None
        self._keys: list[Any] = []
        self._groups = Groups(query)
        self._counts = Counter[tuple[str, str]]()  # By note and column.
        self._fields = {column.name: column.found for column in query.named_columns if column.found}
        compared = [each.columns[0] for each in query.conditions if each.numeric]
        self._compared = {column for column in compared if column.kind is not Kind.NUMBER}
        self._reads_reports = any(column.reads_reports for column in query.named_columns)

    def scan(self, matcher: Matcher, after: int = -1) -> "Tally":
        query = self.query
        wanted = [*self._fields.values(), *self._compared]
        if query.is_grouped:
            wanted += query.named_columns + [built_in.CUT_SHORT] * self._reads_reports
        elif isinstance(query.sort, Column):
            wanted.append(query.sort)
        for chunk in matcher.matching(wanted, after=after, observe=self._note):
            self._add(chunk)
        self.scanned_to = matcher.snapshot.scan.stopped_at
        return self

    def merge(self, later: "Tally") -> None:
        self.positions += later.positions
        self.scanned_to = later.scanned_to
        self._keys += later._keys
        self._groups.merge(later._groups)
        self._counts += later._counts

    def selection(self, matcher: Matcher) -> Selection:
        positions, query = self.positions, self.query
        if self._keys:
            order = comparing.in_order(self._keys, descending=query.descending)
            positions = array("q", map(positions.__getitem__, order))
        missing, read = self._counted("missing"), self._counted("read")
        absent = [name for name, count in missing.items() if count == read[name]]
        notes = Notes(
            missing=missing,
            nearest=nearest_names(matcher.snapshot, absent),
            repeated=self._counted("repeated"),
            not_numeric=self._counted("not_numeric"),
            unfinished=matcher.snapshot.unfinished or None,
            cut_short_items=self._counts["cut_short", ""] or None,
            scanned_to=self.scanned_to,
            only_in_baseline=matcher.only_in_baseline() or None,
        )
        groups = self._groups.rows() if query.is_grouped else []
        return Selection(len(positions), positions, groups, notes)

    def _counted(self, note: str) -> dict[str, int]:
        return {name: n for (kind, name), n in self._counts.items() if kind == note and n}

    def _note(self, chunk: Chunk) -> None:
        for name, column in self._fields.items():
            found = column.values(chunk)
            self._counts["read", name] += sum(each is not None for each in found)
            self._counts["missing", name] += sum(each is False for each in found)
            self._counts["repeated", name] += sum(each.repeated for each in found if each)
        for column in self._compared:
            self._skip(column, chunk, comparing.number)

    def _add(self, chunk: Chunk) -> None:
        query = self.query
        self.positions.extend(chunk.positions)
        if query.aggregates is not None:
            self._groups.add(chunk)
            totalled = {each.column: each.operand for each in query.aggregates}
            for column in totalled.keys() - self._compared:
                if column.kind not in (Kind.NUMBER, Kind.TIME):
                    self._skip(column, chunk, totalled[column])
            if self._reads_reports:
                self._counts["cut_short", ""] += sum(built_in.CUT_SHORT.values(chunk))
        elif isinstance(by := query.sort, Column):
            values = by.values(chunk)
            as_they_are = by.kind in (Kind.NUMBER, Kind.TIME)
            self._keys += values if as_they_are else map(partial(comparing.sort_key, by), values)

    def _skip(self, column: Column, chunk: Chunk, read: Any) -> None:
        values = filter(has_value, column.values(chunk))
        self._counts["not_numeric", column.name] += sum(read(each) is None for each in values)


def select(matcher: Matcher) -> Selection:
    """Within the scan's bound. A finished batch remembers it."""
    snapshot, baseline = matcher.snapshot, matcher.baseline

    def scan() -> Selection:
        return Tally(matcher.query).scan(matcher).selection(matcher)

    def may_shift(selection: Selection) -> bool:
        waits_for_baseline = baseline and (not baseline.batch.is_finished or baseline.unfinished)
        return bool(selection.notes.unfinished or snapshot.scan.ran_late or waits_for_baseline)

    return snapshot.remembered((matcher.query.key, baseline and baseline.stamp), scan, may_shift)
