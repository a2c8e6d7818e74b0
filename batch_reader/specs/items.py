from typing import Any

from batch_reader.service.arguments import (
    ACCEPTANCE,
    AFTER_POSITION,
    GROUP,
    PREVIEW_CHARS,
    STATUS,
    TRUNCATED,
    WHERE,
)
from batch_reader.service.items.listing import ItemRow, list_items
from batch_reader.service.query.query import Query
from batch_reader.specs import wording
from batch_reader.specs.responses import CursorPage
from batch_reader.specs.spec import LIMIT, THE_BATCH, Spec, ToolCall


def answer(
    call: ToolCall,
    batch_id: str,
    after_position: int,
    limit: int,
    preview_chars: int,
    **filters: Any,
) -> str:
    query = Query.parse(filters)
    found = call.session.read(
        list_items, batch_id, query, after=after_position, limit=limit, preview_chars=preview_chars
    )

    def entry(item: ItemRow, chars: int) -> dict[str, Any]:
        listed = {"position": item.position, "item_key": item.item_key, "status": item.status}
        if preview_chars:
            listed |= {"acceptance": item.acceptance, "preview": item.preview[:chars]}
        return listed

    page = CursorPage(found.items, found.next_after_position, "items", hint=found.hint)
    return page.fitted(entry, preview_chars, call.ok, call.budget)


SPEC = Spec(
    name="list_batch_items",
    purpose=(
        "List a batch's items in position order, optionally with the start of each report. For "
        f"counts and causes, summarize the batch instead. {wording.NOT_ACCEPTANCE}"
    ),
    guidance="list_batch_items pages through items, and its previews show how reports begin.",
    arguments=THE_BATCH
    | {
        STATUS: "Execution: succeeded, failed, cancelled, running, pending...",
        AFTER_POSITION: "The last next_after_position.",
        LIMIT: "Items.",
        ACCEPTANCE: "Whatever the status.",
        PREVIEW_CHARS: "Of each report or error.",
        TRUNCATED: "Report cut by the host.",
        GROUP: "A group's id from the summary.",
        WHERE: 'Conditions such as "attempt > 1".',
    },
    answer=answer,
)
