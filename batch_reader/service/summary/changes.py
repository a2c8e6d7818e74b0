"""What changed since another batch: the shared keys, counted in one scan."""

from dataclasses import dataclass

from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.query import Query
from batch_reader.service.language.spelling import equal_to
from batch_reader.service.summary.leading_fields import leading_fields
from batch_reader.service.summary.profile import Portion
from batch_reader.service.summary.report_fields import ReportField
from batch_reader.service.table.groups import Groups
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.scanned import Scanned
from batch_reader.service.table.tally import Tally
from batches.statuses import ItemStatus

_IS_SHARED = 'baseline.status != ""'
_IS_NOT_SHARED = 'baseline.status = ""'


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
    scanned_to: int | None


def has_changed(then: str | None, now: str | None) -> bool:
    """A value that is missing on one side may well be the same."""
    return None not in (then, now) and then != now


def changes_since(snapshot: Snapshot, baseline_batch_id: str) -> Changes:
    baseline = snapshot.of(baseline_batch_id)

    def may_shift(changes: Changes) -> bool:
        is_running = snapshot.unfinished or baseline.unfinished or not baseline.batch.is_finished
        return bool(is_running or snapshot.scan.ran_late)

    key = ("changes", baseline.stamp)
    return snapshot.remembered(key, lambda: _changes(snapshot, baseline), may_shift)


def _changes(snapshot: Snapshot, baseline: Snapshot) -> Changes:
    given = {"baseline_batch_id": baseline.batch.id}

    def then_and_now(column: str) -> Groups:
        return Groups(Query.parse(given | {"group_by": [f"baseline.{column}", column]}))

    statuses = then_and_now("status")
    choices = [(it, then_and_now(it.column)) for it in leading_fields(snapshot) if it.values]
    counters = [statuses, *(groups for _, groups in choices)]
    query = Query.parse(given | {"where": [_IS_SHARED]})
    matcher = Matcher(snapshot, query)
    for chunk in matcher.matching([column for it in counters for column in it.query.shown]):
        for groups in counters:
            groups.add(chunk)
    scanned = Scanned(query, Tally(query, counted=()), snapshot, baseline, replies=None)
    return Changes(
        baseline=baseline.batch,
        shared=Portion(sum(items for *_, items in statuses.rows()), (_IS_SHARED,)),
        only_here=Portion(matcher.not_compared, (_IS_NOT_SHARED,)),
        only_there=Portion(scanned.only_in_baseline, (_IS_NOT_SHARED,)),
        newly_failed=_newly(ItemStatus.FAILED, statuses),
        newly_succeeded=_newly(ItemStatus.SUCCEEDED, statuses),
        crossings=tuple(_crossing(field, groups) for field, groups in choices),
        scanned_to=snapshot.scan.stopped_at,
    )


def _newly(status: ItemStatus, statuses: Groups) -> Portion:
    items = sum(count for then, now, count in statuses.rows() if now == status and then != status)
    return Portion(items, (f"status = {status}", f"baseline.status != {status}"))


def _crossing(field: ReportField, groups: Groups) -> Crossing:
    ours, theirs = field.column, f"baseline.{field.column}"
    cells, changed = {}, 0
    for then, now, items in groups.rows():
        where = [equal_to(theirs, then), equal_to(ours, now)]
        if then is None:  # A key that the baseline lacks has no value there either.
            where.append(_IS_SHARED)
        cells[then, now] = Portion(items, tuple(where))
        if has_changed(then, now):
            changed += items
    seen = {value for pair in cells for value in pair}
    values = tuple(value for value in (*field.values, None) if value in seen)
    return Crossing(field, values, cells, Portion(changed, (f"{ours} != {theirs}",)))
