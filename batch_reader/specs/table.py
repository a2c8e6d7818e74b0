from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from batch_reader.service import Table
from batch_reader.service.arguments import (
    BASELINE,
    CELL_CHARS,
    COLUMNS,
    GROUP_BY,
    OFFSET,
    ROW_LIMIT,
    SAMPLE,
    SHORTHANDS,
    SORT,
    WHERE,
)
from batch_reader.service.query import aggregates
from batch_reader.service.query.built_in import BUILT_IN
from batch_reader.service.query.operators import OPERATORS
from batch_reader.service.query.query import Query
from batch_reader.service.table.notes import DROPPED_FIRST
from batch_reader.service.table.page import PageRequest, tabulate
from batch_reader.specs import wording
from batch_reader.specs.responses import BudgetTooSmall, encode, largest_fitting
from batch_reader.specs.spec import THE_BATCH, Spec, ToolCall

_SHORTEST_USEFUL_CELL = 40
_EXAMPLE = 'columns=["item_key","Revenue"], where=["Risk = high"], sort="-Revenue"'


def answer(call: ToolCall, **asked: Any) -> str:
    request = page_request(call, asked)
    table = call.session.read_batch(asked["batch_id"], tabulate, Query.parse(asked), request)
    return fitted(call, table, request.cell_chars, {})


def page_request(call: ToolCall, asked: Mapping[str, Any]) -> PageRequest:
    paging = {name: asked[name] for name in ("offset", "limit", "cell_chars")}
    return PageRequest(**paging, page_chars=call.budget)


def fitted(call: ToolCall, table: Table, cell_chars: int, more: dict[str, Any]) -> str:
    """Rows go first, down to one. Then its cells shrink, and last the notes that only advise."""
    if table.to_fill and call.caller.can_ask:
        offer = f"ask_batch with fill={encode(table.to_fill)} has a model read its empty cells."
        table = replace(table, hint=f"{table.hint or ''} {offer}".lstrip())

    def present(page: Table, without: int) -> str:
        fields = {"total": page.total, "columns": page.columns, "rows": page.rows}
        notes = {name: it for name, it in page.notes.items() if name not in DROPPED_FIRST[:without]}
        cut_short = {"cut_short": page.cut_short} if page.cut_short else {}
        return call.ok(fields | {"next_offset": page.next_offset} | notes | cut_short | more)

    one = min(1, len(table.rows))
    with suppress(BudgetTooSmall):
        return largest_fitting(
            lambda count: present(table.shortened(count), 0), one, len(table.rows), call.budget
        )
    shortest = table.shortened(one, _SHORTEST_USEFUL_CELL)
    fitting = (n for n in range(len(DROPPED_FIRST)) if len(present(shortest, n)) <= call.budget)
    without = next(fitting, len(DROPPED_FIRST))
    return largest_fitting(
        lambda chars: present(table.shortened(one, chars), without), 1, cell_chars, call.budget
    )


SPEC = Spec(
    name="tabulate_batch",
    purpose=(
        "Count, filter, rank, group or compare what a batch's items found, one row an item. "
        f"Columns: {', '.join(column.name for column in BUILT_IN)}, match (the passage that met "
        "contains). Any other name is a key, label, table row or heading in each report: see the "
        "summary's report_fields. A|B takes the first found; A.B is B inside A, such as a table "
        "row's column. A field is shown as written and counted as meant: 'High - sued' equals "
        "high, $1.2B is a number, low sorts before high, and a list is grouped by each entry. "
        "read_as says how. To overrule: text(X), number(X), number(X, $), date(X), unit(X); "
        "each(X) splits at commas; domains(report) lists linked hosts; part(item_key, /, 1) is the "
        'key up to its first /; extract(report, "RE2 pattern") is the last match\'s group. '
        f"Example: {_EXAMPLE}. total counts all matches. Later fields count "
        "what is empty or partial (cut_short: capped or truncated work): tell the user, and follow "
        f"hint. {wording.NOT_ACCEPTANCE}"
    ),
    guidance=(
        "For counts, rankings and lists of keys, call tabulate_batch with the fields' names: "
        f'{_EXAMPLE}. group_by counts each value, and where=["group = ID"] lists a cause. With '
        'baseline_batch_id, where=["status = failed","baseline.status = succeeded"] is what newly '
        'failed, and ["Risk > baseline.Risk"] what got worse. The fields after next_offset say how '
        "a column was read, and what is empty or partial: follow `hint`, and tell the user."
    ),
    arguments=THE_BATCH
    | {
        COLUMNS: "Names, or X as Heading. Or totals, with or without group_by: "
        f"{aggregates.listed()}.",
        WHERE: 'All must hold. "column op value", op: '
        f"{', '.join(operator.name for operator in OPERATORS)}. Letter case is ignored; "
        'a | b is either value; an empty field meets only = "". '
        "Join whole conditions with or, and. Also "
        '"group = ID", "text contains x".',
        GROUP_BY: "One row per value, with its count of items.",
        SORT: "A column; -column descends.",
        SAMPLE: "Keep so many matches, drawn evenly.",
        OFFSET: "The last next_offset.",
        ROW_LIMIT: "Rows.",
        CELL_CHARS: "Longer cells are cut.",
        BASELINE: "Another batch, joined by key: gives baseline.X, as a column or a value.",
    },
    unlisted=SHORTHANDS,
    answer=answer,
)
