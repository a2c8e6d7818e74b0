"""Which rows meet a query's conditions."""

from collections.abc import Iterable, Sequence
from itertools import compress

from batch_reader.service.errors import Unfit
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column
from batch_reader.service.query.comparisons import Comparison
from batch_reader.service.query.conditions import Condition, refusal
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.literals import LiteralTests, Outcome, Rows, row_by_row
from batch_reader.service.table.pairs import compared
from batch_reader.service.values.numbers.kind import MixedUnits
from batch_reader.service.values.stored import Statuses

Verdict = bool | None  # None: it could not be compared with the baseline.


class Matcher:
    def __init__(self, batch: BatchCells) -> None:
        self.batch = batch
        self.tests = LiteralTests(batch)
        self._not_compared: set[int] = set()

    def narrowed(self, rows: Rows, conditions: Iterable[Condition]) -> Rows:
        """A row that could not be compared stays, to be counted only if it meets the rest."""
        waiting = []
        for condition in sorted(conditions, key=_reads_whole_texts):
            try:
                rows = self._kept(rows, condition, may_wait=True)
            except MixedUnits:  # The other conditions may leave one unit.
                waiting.append(condition)
        for condition in waiting:
            rows = self._kept(rows, condition, may_wait=False)
        return rows

    def compared(self, rows: Rows) -> Rows:
        """Without those that could not be."""
        if not self._not_compared:
            return rows
        return [row for row in rows if row not in self._not_compared]

    def _kept(self, rows: Rows, condition: Condition, *, may_wait: bool) -> Rows:
        def verdicts_of(comparison: Comparison) -> Sequence[Verdict]:
            try:
                return self._verdicts(comparison, rows)
            except Unfit as why:
                if may_wait and isinstance(why, MixedUnits):
                    raise
                raise refusal(comparison.text, why) from None

        branches = [row_by_row(_all, map(verdicts_of, branch)) for branch in condition.branches]
        verdicts = row_by_row(_any, branches)
        if None not in verdicts:
            return list(compress(rows, verdicts))
        self._not_compared.update(compress(rows, (verdict is None for verdict in verdicts)))
        return list(compress(rows, (verdict is not False for verdict in verdicts)))

    def _verdicts(self, comparison: Comparison, rows: Rows) -> Sequence[Verdict]:
        column = comparison.subjects[0]
        if comparison.other:
            self.tests.counted |= dict.fromkeys(comparison.columns)
            return compared(self.batch, column, comparison.operator, comparison.other, rows)
        outcome = self.tests.outcome(comparison, rows)
        if comparison.operator.negates:
            outcome = _negated(outcome, comparison.subjects)
        if column.needs_an_answer:
            replied = self.batch.supplied[built_in.REPLIED].values
            return [met and replied[row] for met, row in zip(outcome.met, rows, strict=True)]
        if column.in_baseline:
            return self._in_the_baseline(comparison, outcome, rows)
        return outcome.met

    def _in_the_baseline(
        self, comparison: Comparison, outcome: Outcome, rows: Rows
    ) -> Sequence[Verdict]:
        """An item or a value that the baseline lacks neither meets a condition nor fails it."""
        asks_for_nothing = "" in comparison.values
        if asks_for_nothing and not comparison.operator.negates:
            return outcome.met
        source = comparison.subjects[0].built_in
        may_be_empty = asks_for_nothing or (source and isinstance(source.kind, Statuses))
        verdicts: list[Verdict] = []
        for row, met, has_value in zip(rows, *outcome, strict=True):
            is_there = self.batch.their_rows[row] is not None
            verdicts.append(met if is_there and (met or has_value or may_be_empty) else None)
        return verdicts


def _negated(outcome: Outcome, subjects: Sequence[Column]) -> Outcome:
    """An empty field, answer or report meets no negation. Other built-in columns do."""
    column, *others = subjects
    is_read = column.is_a_field or column.function or column.needs_an_answer
    if not others and (is_read or column.built_in is built_in.REPORT):
        met = [not met and bool(has_value) for met, has_value in zip(*outcome, strict=True)]
        return Outcome(met, outcome.has_value)
    return Outcome([not met for met in outcome.met], outcome.has_value)


def _reads_whole_texts(condition: Condition) -> bool:
    return any(comparison.operator.is_a_search for comparison in condition.comparisons)


def _all(verdicts: Sequence[Verdict]) -> Verdict:
    if False in verdicts:
        return False
    return None if None in verdicts else True


def _any(verdicts: Sequence[Verdict]) -> Verdict:
    if True in verdicts:
        return True
    return None if None in verdicts else False
