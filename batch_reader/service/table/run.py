"""The one path of every table, list, page and export: load the cells, then run the query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from random import Random
from typing import Any

from django.db.models import QuerySet

from batch_reader.service.causes.membership import membership_of
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.fields.cells import Cells
from batch_reader.service.fields.rows import HAS, Rows
from batch_reader.service.fields.sheet import Sheet
from batch_reader.service.query import built_in
from batch_reader.service.query.aggregates import Aggregate
from batch_reader.service.query.columns import Column
from batch_reader.service.query.conditions import Condition
from batch_reader.service.query.query import Query
from batch_reader.service.query.stored import BuiltIn
from batch_reader.service.table import checks
from batch_reader.service.table.groups import (
    Group,
    groups_of,
    in_order,
    sort_keys,
    total_of,
    totalled,
)
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.replies import Replies
from batch_reader.service.text.folding import loosely
from batch_reader.service.values.choices.kind import Word
from batch_reader.service.values.kind import alphabetical
from batch_reader.service.values.lists import ENTRIES

_ANSWER, _QUOTE = Column.of(built_in.ANSWER), Column.of(built_in.QUOTE)


@dataclass(frozen=True, kw_only=True)
class Result:
    """A query's answer before it is cut into pages. Its rows are those of its sheet."""

    query: Query
    sheet: Sheet
    candidates: Sequence[int]  # What the conditions that read no report leave.
    matching: Sequence[int]  # What all leave that need no model's answer.
    drawn: Sequence[int]  # The sample of those, or all of them.
    rows: Sequence[int]  # The matches, in the table's order.
    groups: Sequence[Group]  # In theirs. The labels go on with the count and the totals.
    not_compared: int
    in_conditions: Sequence[Column]  # As they were read.
    in_totals: Sequence[Column]
    unmet: dict[Column, str]
    left_out: dict[Column, set[Word]]

    @property
    def grouped_by(self) -> list[Cells]:
        return list(map(self.sheet.counted, self.query.shown)) if self.query.is_grouped else []

    @property
    def row_count(self) -> int:
        return len(self.groups if self.query.is_grouped else self.rows)

    @property
    def positions(self) -> list[int]:
        return list(map(self.sheet.rows.positions.__getitem__, self.rows))


def load(snapshot: Snapshot, query: Query, only: QuerySet[Any] | None = None) -> Sheet:
    """Of the whole batch. A query that names no field may do with `only` some of its items."""
    baseline = snapshot.of(query.baseline_batch_id) if query.baseline_batch_id else None
    checks.require_clear_names(query, snapshot)
    checks.require_known_words(query, snapshot, baseline)
    keys = [built_in.ITEM_KEY] if baseline else []
    ours = Rows(snapshot, [*keys, *_stored(query, in_baseline=False)], only)
    theirs = Rows(baseline, [*keys, *_stored(query, in_baseline=True)]) if baseline else None
    sheet = Sheet(ours, theirs)
    if ids := _group_ids(query):
        members = membership_of(snapshot).members(ids)
        checks.require_known_groups(query, ids, members)
        sheet.supplied[built_in.GROUP] = Cells(
            built_in.GROUP.kind, list(map(members.get, ours.positions))
        )
    sheet.load(query.columns)
    return sheet


def run(query: Query, sheet: Sheet, replies: Replies | None = None) -> Result:
    """Mask, sample, group and sort. It keeps no state, and reads nothing but the sheet."""
    matcher, rows = Matcher(sheet), range(len(sheet.rows))
    late = [condition for condition in query.conditions if _needs_an_answer(condition)]
    free = [condition for condition in query.conditions if condition not in late]
    early = [condition for condition in free if not _reads_reports(condition)]
    candidates = matcher.narrowed(rows, early)
    if replies:
        with_quotes = any(built_in.QUOTE in column.sources for column in query.columns)
        sheet.supplied |= replies.cells(sheet, with_quotes=with_quotes)
        has_a_report = sheet.rows[HAS[built_in.REPORT]]
        candidates = list(compress(candidates, map(has_a_report.__getitem__, candidates)))
    of_reports = [condition for condition in free if condition not in early]
    undecided = matcher.narrowed(candidates, of_reports)
    matching = matcher.compared(undecided)
    drawn = evenly(matching, query.sample) if query.sample else matching
    if replies and replies.selected is not None:
        drawn = list(sheet.rows.at(replies.selected))
    matches = matcher.compared(matcher.narrowed(drawn, late))
    totals = {aggregate: totalled(sheet, aggregate) for aggregate in query.aggregates or ()}
    return Result(
        query=query,
        sheet=sheet,
        candidates=candidates,
        matching=matching,
        drawn=drawn,
        rows=matches if query.is_grouped else _sorted(query, sheet, matches),
        groups=_grouped(query, sheet, matches, totals) if query.is_grouped else [],
        not_compared=len(undecided) - len(matching),
        in_conditions=list(matcher.tests.counted),
        in_totals=list(totals.values()),
        unmet=matcher.tests.unmet,
        left_out=matcher.tests.left_out,
    )


def evenly(rows: Sequence[int], count: int) -> Sequence[int]:
    """One from each of `count` equal stretches. Always the nth could follow a pattern."""
    if count >= len(rows):
        return rows
    random = Random(0)  # noqa: S311 - seeded, so that the same items are drawn each time
    ends = [len(rows) * index // count for index in range(count + 1)]
    return [rows[random.randrange(start, end)] for start, end in pairwise(ends)]


def _sorted(query: Query, sheet: Sheet, rows: Sequence[int]) -> Sequence[int]:
    if not isinstance(query.sort, Column):
        return rows
    keys = sort_keys(sheet.counted(query.sort), rows, query)
    return list(map(rows.__getitem__, in_order(keys, descending=query.descending)))


def _grouped(
    query: Query, sheet: Sheet, rows: Sequence[int], totals: dict[Aggregate, Column]
) -> list[Group]:
    groups = groups_of(list(map(sheet.counted, query.shown)), rows)
    if _ANSWER in query.shown and _QUOTE in query.shown and sheet.cells(_QUOTE).kind is ENTRIES:
        groups = list(_with_their_own_quotes(query, sheet, groups))
    keys: Sequence[Any] = [len(group.rows) for group in groups]
    if isinstance(query.sort, Column):
        cells, index = sheet.counted(query.sort), query.shown.index(query.sort)
        if cells.kind is ENTRIES:
            keys = [group.labels[index] and alphabetical(group.labels[index]) for group in groups]
        else:
            keys = sort_keys(cells, [group.rows[0] for group in groups], query)
    for group in groups:
        group.labels.append(len(group.rows))
    for aggregate, column in totals.items():
        figures = [total_of(aggregate, sheet.cells(column), group.rows) for group in groups]
        for group, figure in zip(groups, figures, strict=True):
            group.labels.append(figure.shown)
        if aggregate == query.sort:
            keys = [figure.magnitude for figure in figures]
    return list(map(groups.__getitem__, in_order(keys, descending=query.descending)))


def _with_their_own_quotes(query: Query, sheet: Sheet, groups: list[Group]) -> Iterator[Group]:
    """Two lists are grouped by all their pairs, but a quote backs only its own answer."""
    answers, quotes = sheet.cells(_ANSWER).values, sheet.cells(_QUOTE).values

    def pairs(row: int) -> Iterator[tuple[str, ...]]:
        for pair in zip(answers[row] or [""], quotes[row] or [""], strict=True):
            yield tuple(map(loosely, pair))

    for labels, rows in groups:
        pair = tuple(loosely(labels[query.shown.index(side)] or "") for side in (_ANSWER, _QUOTE))
        if backed := [row for row in rows if pair in pairs(row)]:
            yield Group(labels, backed)


def _stored(query: Query, *, in_baseline: bool) -> list[BuiltIn]:
    """The short columns that it counts, which one statement can fetch together."""
    return [
        source
        for column in query.counted
        for source in column.sources
        if column.in_baseline == in_baseline and isinstance(source, BuiltIn)
        if source.sources and not any(stored.texts for stored in source.sources)
    ]


def _group_ids(query: Query) -> set[str]:
    return {
        value
        for comparison in query.comparisons
        if comparison.subjects[0].built_in is built_in.GROUP
        for value in comparison.values
    }


def _reads_reports(condition: Condition) -> bool:
    return any(column.reads_reports for column in condition.columns)


def _needs_an_answer(condition: Condition) -> bool:
    return any(column.needs_an_answer for column in condition.columns)
