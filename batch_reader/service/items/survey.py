"""A page of the table whose columns and order depend on what its query matches."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from batch_reader.service.causes.membership import membership_of
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.errors import Unfit
from batch_reader.service.query import built_in
from batch_reader.service.query.plan import needs_of_a_query
from batch_reader.service.query.query import Query
from batch_reader.service.reading.store import CUT_SHORT, HAS
from batch_reader.service.table.counting_notes import notes_on
from batch_reader.service.table.page import PageRequest, Table, page_of
from batch_reader.service.table.run import Result, load, run

# Columns that say something only of an item with this flag.
TELLING = {
    "stop_reason": CUT_SHORT,
    "truncated": CUT_SHORT,
    "error": HAS[built_in.ERROR],
    "report": HAS[built_in.REPORT],
}


@dataclass(frozen=True)
class Survey:
    telling: list[str]  # Those of `TELLING` that say something of a match.
    groups_have_an_order: bool
    is_of_unmet_criteria: bool
    cause: str  # An example of the one that the query is limited to.


def surveyed_page(
    snapshot: Snapshot, query: Query, request: PageRequest, shown: Callable[[Survey], Query]
) -> tuple[Survey, Table]:
    """`shown` may add columns, which get no notes, or order the groups."""
    result = run(query, load(snapshot, query))
    survey = _survey(snapshot, result)
    wider = shown(survey)
    if not set(needs_of_a_query(wider)) <= set(needs_of_a_query(query)):
        ordered = run(wider, load(snapshot, wider))
    else:
        ordered = run(wider, result.batch) if wider.is_grouped else replace(result, query=wider)
    return survey, page_of(snapshot, ordered, notes_on(result), request)


def _survey(snapshot: Snapshot, result: Result) -> Survey:
    own, group = result.batch.store, result.query.given.get("group")
    telling = [
        name for name, flag in TELLING.items() if any(map(own[flag].__getitem__, result.rows))
    ]
    is_unmet, cause = result.query.given.get("acceptance") in ("does_not_hold", "unverified"), ""
    if group:
        members = membership_of(snapshot)
        is_unmet |= any(unmet.group == group for unmet in members.causes.unmet_criteria)
        cause = members.example_of(group)
    return Survey(telling, _have_an_order(result), is_unmet, cause)


def _have_an_order(result: Result) -> bool:
    try:
        return len(result.grouped_by) == 1 and bool(result.grouped_by[0].magnitudes(result.rows))
    except Unfit:
        return False
