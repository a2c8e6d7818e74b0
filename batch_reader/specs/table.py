from collections.abc import Mapping
from contextlib import suppress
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
from batch_reader.service.columns.built_in import BUILT_IN
from batch_reader.service.language import aggregates
from batch_reader.service.language.operators import OPERATORS
from batch_reader.service.language.query import Query
from batch_reader.service.table.notes import DROPPED_FIRST
from batch_reader.service.table.page import PageRequest, tabulate
from batch_reader.specs import wording
from batch_reader.specs.responses import BudgetTooSmall, largest_fitting
from batch_reader.specs.spec import THE_BATCH, Spec, ToolCall

_SHORTEST_USEFUL_CELL = 40
_EXAMPLE = (
    'columns=["item_key","number(Revenue)"], where=["choice(Risk, low, medium, high) = high"], '
    'sort="-number(Revenue)"'
)


def answer(call: ToolCall, **asked: Any) -> str:
    request = page_request(call, asked)
    table = call.session.read_batch(asked["batch_id"], tabulate, Query.parse(asked), request)
    return fitted(call, table, request.cell_chars, {})


def page_request(call: ToolCall, asked: Mapping[str, Any]) -> PageRequest:
    paging = {name: asked[name] for name in ("offset", "limit", "cell_chars")}
    return PageRequest(**paging, page_chars=call.budget)


def fitted(call: ToolCall, table: Table, cell_chars: int, more: dict[str, Any]) -> str:
    """Rows go first, down to one. Then its cells shrink, and last the notes that only advise."""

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
        "Count, filter, sort, group or compare what a batch's items found, one row an item. "
        f"Columns: {', '.join(column.name for column in BUILT_IN)}, match (the passage found). "
        "Any other name is a JSON key, tag, label or heading in each report; Conclusion|结论 takes "
        "the first found. Values are padded, so use the summary's report_fields[].column: "
        "number(X), date(X) or choice(X, low, medium|moderate, high), which also orders them. "
        f"Example: {_EXAMPLE}. total counts all matches, unless scanned_to is given: then go on "
        'with "position > N". Other fields say what is doubtful (cut_short: capped or '
        "truncated work; not_compared: no value in one batch): follow hint, and tell the user. "
        f"{wording.NOT_ACCEPTANCE}"
    ),
    guidance=(
        "For what the batch found, and for counts, rankings and lists of keys, call "
        f"tabulate_batch with each field spelled as its `column` in report_fields: {_EXAMPLE}. "
        'group_by counts each value, and where=["group = ID"] lists a cause. With '
        'baseline_batch_id, where=["status = failed","baseline.status = succeeded"] is what newly '
        'failed, and ["choice(Risk, low, medium, high) > baseline.Risk"] what got worse. Every '
        "field after next_offset is a note that makes the answer partial or doubtful: follow "
        "`hint`, and tell the user of what remains."
    ),
    arguments=THE_BATCH
    | {
        COLUMNS: f"Column names. Or totals, with or without group_by: {aggregates.listed()}.",
        WHERE: 'All must hold. "column op value", op: '
        f"{', '.join(operator.name for operator in OPERATORS)}. Loose; a | b is either value; "
        '"" is no value. Join whole conditions with or, and. Also "group = ID", "text contains x".',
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
