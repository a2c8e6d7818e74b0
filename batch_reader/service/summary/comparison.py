"""A batch beside its baseline: what changed, and how far its first field agrees."""

from collections.abc import Sequence
from dataclasses import dataclass

from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.errors import InvalidRequest, Unfit
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column, Namer, without
from batch_reader.service.query.plan import Plan, needs_to_count
from batch_reader.service.query.spelling import as_column_name
from batch_reader.service.reading.loop import Wanted, read
from batch_reader.service.reading.sample import is_in_use
from batch_reader.service.summary.agreement import Agreement, agreement_of
from batch_reader.service.summary.changes import Changes, changes_in
from batch_reader.service.summary.findings import outline_of
from batch_reader.service.summary.report_fields import ReportField, named_by_the_caller
from batch_reader.service.summary.request import SummaryRequest
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.checks import require_in_a_report
from batch_reader.service.table.nearest import commonest_names

NO_SHARED_KEY = "The two batches share no key."


@dataclass(frozen=True)
class Baseline:
    """What an answer says of the changes."""

    batch_id: str
    title: str
    shared: int  # Keys.
    only_here: int
    only_there: int
    newly_failed: int
    newly_succeeded: int
    changed: dict[str, int]  # For each leading choice.


@dataclass(frozen=True)
class Comparison:
    changes: Changes
    agreement: Agreement | None
    hint: str | None  # Why there is no agreement.

    @property
    def baseline(self) -> Baseline:
        changes = self.changes
        return Baseline(
            batch_id=changes.baseline.id,
            title=changes.baseline.title,
            shared=changes.shared.items,
            only_here=changes.only_here.items,
            only_there=changes.only_there.items,
            newly_failed=changes.newly_failed.items,
            newly_succeeded=changes.newly_succeeded.items,
            changed={each.field.column: each.changed.items for each in changes.crossings},
        )


def compare(snapshot: Snapshot, request: SummaryRequest) -> Comparison:
    """Without the summary. Of a large batch, it reads a field only where that is the point."""
    outline, baseline_id = outline_of(snapshot), request.baseline_batch_id or ""
    fields = list(map(named_by_the_caller, request.fields))
    is_wanted = not outline.is_large or request.against or snapshot.of(baseline_id).batch.is_a_table
    if is_wanted and not fields:
        fields = list(outline.leading)
    compared = comparison_of(snapshot, baseline_id, fields, request.against)
    if request.fields:
        (store,) = read(Wanted(snapshot, _plan(request.fields[:1])))
        require_in_a_report(BatchCells(store), request.fields[0], "fields")
    return compared


def comparison_of(
    snapshot: Snapshot, baseline_batch_id: str, fields: Sequence[ReportField], against: str | None
) -> Comparison:
    """The first of `fields` is compared with the baseline's `against`, or else its own name."""
    baseline = snapshot.of(baseline_batch_id)

    def may_shift(comparison: Comparison) -> bool:
        return bool(snapshot.unfinished or baseline.unfinished or not baseline.batch.is_finished)

    key = ("comparison", baseline.stamp, against, *((it.column, it.kind) for it in fields))
    return snapshot.remembered(
        key, lambda: _comparison(snapshot, baseline, fields, against), may_shift
    )


def _comparison(
    snapshot: Snapshot, baseline: Snapshot, fields: Sequence[ReportField], against: str | None
) -> Comparison:
    namer, is_a_table = Namer(has_baseline=True), baseline.batch.is_a_table
    if against and not fields:
        why = "No field of this batch leads, so nothing says what to compare"
        raise InvalidRequest("fields", "given with against", why)
    against = against and without(against, "baseline")
    if against and is_a_table and is_in_use(baseline, against):
        against = as_column_name(against)  # Its own column `status` is meant, and not ours.
    # A table has labels, and no earlier state of this batch.
    choices = [field for field in fields if field.kind in ("choice", "") and not is_a_table]
    crossed = [namer.column(field.column, "fields") for field in choices]
    sides = _sides(namer, fields[0], against, is_a_table=is_a_table) if fields else ()

    ours, theirs = read(
        Wanted(snapshot, _plan([*crossed, *sides])), Wanted(baseline, _plan([*crossed, *sides[1:]]))
    )
    batch, of_the_baseline = BatchCells(ours, theirs), BatchCells(theirs)
    changes = changes_in(batch, of_the_baseline, choices)
    if not changes.shared.items:
        return Comparison(changes, None, NO_SHARED_KEY)
    if against:
        own = namer.column(against, "against")
        require_in_a_report(of_the_baseline, own, "against")
    try:
        agreement = agreement_of(batch, *sides) if sides else None
    except Unfit as why:
        if against:
            raise InvalidRequest(
                "against", f"like {fields[0].column[:80]}", f"Here {why}"
            ) from None
        agreement = None
    return Comparison(changes, agreement, None if agreement else _way_on(fields, baseline))


def _sides(
    namer: Namer, field: ReportField, against: str | None, *, is_a_table: bool
) -> tuple[Column, ...]:
    """Both columns. None where this one reads a whole report, and the baseline has only rows."""
    ours = namer.column(field.column, "fields")
    if not against and is_a_table and not ours.names:
        return ()
    return ours, namer.column(f"baseline.{against or field.column}", "against")


def _plan(columns: Sequence[Column]) -> Plan:
    needs = (need for column in columns for need in needs_to_count(column))
    return Plan.of([built_in.ITEM_KEY, built_in.STATUS, *needs])


def _way_on(fields: Sequence[ReportField], baseline: Snapshot) -> str:
    names = ", ".join(commonest_names(baseline))
    listed = f" It has: {names}." if names else ""
    if not fields:
        return (
            "No field leads, so there is no agreement. Name this batch's in fields (--field), "
            f"and the baseline's in against (--against).{listed}"
        )
    return (
        f"The baseline has no such values under {fields[0].column[:80]}, so there is no agreement. "
        f"Name its column in against (--against).{listed}"
    )
