"""The one path of every table, list, page and export: load the cells, then run the query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, pairwise
from random import Random
from typing import Any

from django.db.models import QuerySet

from batch_reader.service.causes.membership import membership_of
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.query.aggregates import Aggregate
from batch_reader.service.query.columns import Column
from batch_reader.service.query.conditions import Condition
from batch_reader.service.query.plan import Plan, needs_of_a_query
from batch_reader.service.query.query import Query
from batch_reader.service.reading.loop import Wanted, read
from batch_reader.service.reading.store import HAS, Store
from batch_reader.service.table import checks
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Cells
from batch_reader.service.table.groups import (
    Group,
    aggregate_of,
    groups_of,
    in_order,
    sort_keys,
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
    """A query's answer before it is cut into pages. Its rows are indexes into its store."""

    query: Query
    batch: BatchCells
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
        return list(map(self.batch.counted, self.query.shown)) if self.query.is_grouped else []

    @property
    def row_count(self) -> int:
        return len(self.groups if self.query.is_grouped else self.rows)

    @property
    def positions(self) -> list[int]:
        return list(map(self.batch.store.positions.__getitem__, self.rows))


def load(
    snapshot: Snapshot,
    query: Query,
    replies: Replies | None = None,
    only: QuerySet[Any] | None = None,
) -> BatchCells:
    """Reads what the query needs. One that names no field may do with `only` some items."""
    baseline = snapshot.of(query.baseline_batch_id) if query.baseline_batch_id else None
    checks.require_clear_names(query, snapshot)
    if baseline:
        checks.require_clear_labels(query, baseline)
    checks.require_known_words(query, snapshot, baseline)
    if group_ids := _group_ids(query):
        snapshot.scan_if_large()  # Now, so that the groups and the cells are of one snapshot.

    plan = Plan.of([*needs_of_a_query(query), *(replies.needs(query) if replies else ())])
    cheap = list(filter(_needs_only_short_columns, query.conditions))
    may_match = partial(_may_match, cheap) if cheap else None
    wanted = [Wanted(snapshot, plan, only, rows_to_search=may_match)]
    if baseline:
        wanted.append(Wanted(baseline, Plan.of(needs_of_a_query(query, in_baseline=True))))
    batch = BatchCells(*read(*wanted))

    if group_ids:
        members = membership_of(snapshot).members(group_ids)
        checks.require_known_groups(query, group_ids, members)
        groups = list(map(members.get, batch.store.positions))
        batch.supplied[built_in.GROUP] = Cells(built_in.GROUP.kind, groups)
    return batch


def _may_match(conditions: Sequence[Condition], store: Store) -> Sequence[int]:
    """The rows that the conditions on short columns leave. Only their texts are searched."""
    return Matcher(BatchCells(store)).narrowed(range(len(store)), conditions)


def _needs_only_short_columns(condition: Condition) -> bool:
    if any(comparison.operator.is_a_search for comparison in condition.comparisons):
        return False
    for column in condition.columns:
        stored = column.built_in.sources if column.built_in and not column.in_baseline else []
        if not stored or any(source.texts for source in stored):
            return False
    return True


def run(query: Query, batch: BatchCells, replies: Replies | None = None) -> Result:
    """Mask, sample, group and sort. It keeps no state, and reads no report."""
    matcher, rows = Matcher(batch), range(len(batch.store))
    late = [condition for condition in query.conditions if _needs_an_answer(condition)]
    free = [condition for condition in query.conditions if condition not in late]
    early = [condition for condition in free if not _reads_reports(condition)]
    candidates = matcher.narrowed(rows, early)
    if replies:
        batch.supplied |= replies.cells(batch, with_quotes=query.shows_quotes)
        has_a_report = batch.store[HAS[built_in.REPORT]]
        candidates = list(compress(candidates, map(has_a_report.__getitem__, candidates)))
    of_reports = [condition for condition in free if condition not in early]
    undecided = matcher.narrowed(candidates, of_reports)
    matching = matcher.compared(undecided)
    drawn = evenly(matching, query.sample) if query.sample else matching
    if replies and replies.selected is not None:
        drawn = list(batch.store.rows_at(replies.selected))
    matches = matcher.compared(matcher.narrowed(drawn, late))
    totals = {aggregate: totalled(batch, aggregate) for aggregate in query.aggregates or ()}
    return Result(
        query=query,
        batch=batch,
        candidates=candidates,
        matching=matching,
        drawn=drawn,
        rows=matches if query.is_grouped else _sorted(query, batch, matches),
        groups=_grouped(query, batch, matches, totals) if query.is_grouped else [],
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


def _sorted(query: Query, batch: BatchCells, rows: Sequence[int]) -> Sequence[int]:
    if not isinstance(query.sort, Column):
        return rows
    keys = sort_keys(batch.counted(query.sort), rows, query)
    return list(map(rows.__getitem__, in_order(keys, descending=query.descending)))


def _grouped(
    query: Query, batch: BatchCells, rows: Sequence[int], totals: dict[Aggregate, Column]
) -> list[Group]:
    groups = groups_of(list(map(batch.counted, query.shown)), rows)
    if _ANSWER in query.shown and _QUOTE in query.shown and batch.cells(_QUOTE).kind is ENTRIES:
        groups = list(_with_their_own_quotes(query, batch, groups))
    keys: Sequence[Any] = [len(group.rows) for group in groups]
    if isinstance(query.sort, Column):
        cells, index = batch.counted(query.sort), query.shown.index(query.sort)
        if cells.kind is ENTRIES:
            keys = [group.labels[index] and alphabetical(group.labels[index]) for group in groups]
        else:
            keys = sort_keys(cells, [group.rows[0] for group in groups], query)
    for group in groups:
        group.labels.append(len(group.rows))
    for aggregate, column in totals.items():
        figures = [aggregate_of(aggregate, batch.cells(column), group.rows) for group in groups]
        for group, figure in zip(groups, figures, strict=True):
            group.labels.append(figure.shown)
        if aggregate == query.sort:
            keys = [figure.magnitude for figure in figures]
    return list(map(groups.__getitem__, in_order(keys, descending=query.descending)))


def _with_their_own_quotes(query: Query, batch: BatchCells, groups: list[Group]) -> Iterator[Group]:
    """Two lists are grouped by all their pairs, but a quote backs only its own answer."""
    answers, quotes = batch.cells(_ANSWER).values, batch.cells(_QUOTE).values

    def pairs(row: int) -> Iterator[tuple[str, ...]]:
        for pair in zip(answers[row] or [""], quotes[row] or [""], strict=True):
            yield tuple(map(loosely, pair))

    for labels, rows in groups:
        pair = tuple(loosely(labels[query.shown.index(side)] or "") for side in (_ANSWER, _QUOTE))
        if backed := [row for row in rows if pair in pairs(row)]:
            yield Group(labels, backed)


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
