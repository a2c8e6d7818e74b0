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
    SHORTHANDS,
    SORT,
    WHERE,
)
from batch_reader.service.columns.built_in import BUILT_IN
from batch_reader.service.language.query import Query
from batch_reader.service.table.page import PageRequest, tabulate
from batch_reader.specs import wording
from batch_reader.specs.responses import BudgetTooSmall, largest_fitting
from batch_reader.specs.spec import THE_BATCH, Spec, ToolCall

_EXAMPLE = (
    'columns=["item_key","Revenue"], where=["Risk = high","report has word sued"], sort="-Revenue"'
)


def answer(
    call: ToolCall, batch_id: str, offset: int, limit: int, cell_chars: int, **asked: Any
) -> str:
    request = PageRequest(offset=offset, limit=limit, cell_chars=cell_chars, page_chars=call.budget)
    table = call.session.read_batch(batch_id, tabulate, Query.parse(asked), request)

    def present(page: Table) -> str:
        fields = {"total": page.total, "columns": page.columns, "rows": page.rows}
        return call.ok(fields | {"next_offset": page.next_offset} | page.notes)

    one = min(1, len(table.rows))
    try:
        return largest_fitting(
            lambda count: present(table.shortened(count)), one, len(table.rows), call.budget
        )
    except BudgetTooSmall:  # Rather shorten the one row than show none.
        table = replace(table, nearest={})
        return largest_fitting(
            lambda chars: present(table.shortened(one, chars)), 1, cell_chars, call.budget
        )


SPEC = Spec(
    name="tabulate_batch",
    purpose=(
        "Count, filter, sort, group or compare what a batch's items found, one row an item. "
        f"Columns: {', '.join(column.name for column in BUILT_IN)}, match (the passage found). "
        "Any other name is a JSON key, label or heading in each report (see the summary's "
        "report_fields); Conclusion|结论 takes the first found. "
        f"Example: {_EXAMPLE}. total counts all matches, unless scanned_to is given: then go on "
        'with "position > N". cut_short rows hold partial work. '
        f"{wording.NOT_ACCEPTANCE}"
    ),
    guidance=(
        "For what the batch found, and for counts, rankings and lists of keys, call "
        f'tabulate_batch with names from report_fields: {_EXAMPLE}. group_by=["Risk"] counts each '
        'value, and where=["group = ID"] lists a cause. With baseline_batch_id, where=["status = '
        'failed","baseline.status != failed"] compares two runs. Tell the user of missing, '
        "unfinished, cut_short and scanned_to, which make an answer partial."
    ),
    arguments=THE_BATCH
    | {
        COLUMNS: "Column names. With group_by: sum(X), mean(X), min(X), max(X).",
        WHERE: 'All must hold. "column op value", op: = != < <= > >= contains, has word, starts '
        'with. Loose; a | b is either; "" is no value. Also "group = ID", "text contains x".',
        GROUP_BY: "One row per value, with its count of items.",
        SORT: "A column; -column descends.",
        OFFSET: "The last next_offset.",
        ROW_LIMIT: "Rows.",
        CELL_CHARS: "Longer cells are cut.",
        BASELINE: "Another batch, joined by key: gives baseline.X columns.",
    },
    unlisted=SHORTHANDS,
    answer=answer,
)
