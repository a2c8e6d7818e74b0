"""What changed since another batch, among the keys that both have."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Namer
from batch_reader.service.query.spelling import equal_to
from batch_reader.service.summary.report_fields import MAX_VALUES, ReportField
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.groups import in_order
from batch_reader.service.values.choices.kind import Words
from batches.statuses import ItemStatus

_IS_SHARED = 'baseline.status != ""'
_IS_NOT_SHARED = 'baseline.status = ""'


@dataclass(frozen=True)
class Portion:
    """A count, and the conditions under which the table lists exactly those items."""

    items: int
    where: tuple[str, ...]


@dataclass(frozen=True)
class Crossing:
    """A choice, then against now. None stands for no value."""

    field: ReportField
    values: tuple[str | None, ...]
    cells: dict[tuple[str | None, str | None], Portion]  # By then and now, unless empty.
    changed: Portion


@dataclass(frozen=True, kw_only=True)
class Changes:
    baseline: BatchInfo
    shared: Portion
    only_here: Portion
    only_there: Portion  # Its conditions are for the baseline's table, compared with this batch.
    newly_failed: Portion
    newly_succeeded: Portion
    crossings: tuple[Crossing, ...]


def has_changed(then: str | None, now: str | None) -> bool:
    """A value that is missing on one side may well be the same."""
    return None not in (then, now) and then != now


def changes_in(batch: BatchCells, baseline: BatchCells, choices: Sequence[ReportField]) -> Changes:
    """Both stores hold the keys, the statuses and these fields."""
    ours, theirs = batch.store, baseline.store
    shared = {row: their for row, their in enumerate(batch.their_rows) if their is not None}
    statuses = [
        (theirs[built_in.STATUS][their], ours[built_in.STATUS][row])
        for row, their in shared.items()
    ]

    def newly(status: ItemStatus) -> Portion:
        items = sum(now == status and then != status for then, now in statuses)
        return Portion(items, (f"status = {status}", f"baseline.status != {status}"))

    crossings = (_crossing(field, batch, list(shared)) for field in choices)
    return Changes(
        baseline=theirs.snapshot.batch,
        shared=Portion(len(shared), (_IS_SHARED,)),
        only_here=Portion(len(ours) - len(shared), (_IS_NOT_SHARED,)),
        only_there=Portion(len(theirs) - len(shared), (_IS_NOT_SHARED,)),
        newly_failed=newly(ItemStatus.FAILED),
        newly_succeeded=newly(ItemStatus.SUCCEEDED),
        crossings=tuple(filter(None, crossings)),
    )


def _crossing(field: ReportField, batch: BatchCells, rows: list[int]) -> Crossing | None:
    """None unless all the reports make it a choice among a few values."""
    ours, theirs = field.column, f"baseline.{field.column}"
    before, after = (
        batch.cells(Namer(has_baseline=True).column(name, "columns")) for name in (theirs, ours)
    )
    if not (isinstance(after.kind, Words) and before.kind.is_like(after.kind)):
        return None
    if not any(before.values):  # The baseline lacks the field.
        return None
    words = {word.key: word for word in reversed([*after.values, *before.values]) if word}
    if len(words) > MAX_VALUES:
        return None
    labelled = (
        [word and words[word.key].label for word in (before.values[row], after.values[row])]
        for row in rows
    )
    cells, changed = {}, 0
    for (then, now), items in Counter(map(tuple, labelled)).items():
        where = [equal_to(theirs, then), equal_to(ours, now)]
        if then is None:  # A key that the baseline lacks has no value there either.
            where.append(_IS_SHARED)
        cells[then, now] = Portion(items, tuple(where))
        changed += items * has_changed(then, now)
    every, seen = list(words.values()), {value for pair in cells for value in pair}
    labels = [
        every[index].label for index in in_order(after.kind.sort_keys(every), descending=False)
    ]
    values = tuple(label for label in (*labels, None) if label in seen)
    return Crossing(field, values, cells, Portion(changed, (f"{ours} != {theirs}",)))
