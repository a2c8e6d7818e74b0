from typing import Any

from batch_reader.service import Scope
from batch_reader.service.arguments import ACCEPTANCE, AFTER_POSITION, PREVIEW_CHARS, STATUS
from batch_reader.service.filters import ItemFilter
from batch_reader.service.listing import ItemRow
from batch_reader.tools import wording
from batch_reader.tools.base import LIMIT, THE_BATCH, BatchTool
from batch_reader.tools.responses import encode, fit_page


class ListBatchItems(BatchTool):
    name: str = "list_batch_items"
    description: str = (
        "List a batch's items in position order, filtered by execution status or acceptance "
        "outcome. With preview_chars, each item also has its outcome and the start of its report "
        "or error, which often saves reading it. For counts and causes, summarize the batch and "
        "do not page through it. While next_after_position is not null, pass it as "
        f"after_position for more. {wording.STATUSES} {wording.NO_POLLING} {wording.UNTRUSTED} "
        f"{wording.NOT_ACCEPTANCE}"
    )
    guidance = (
        "Pick out items by status or acceptance outcome with list_batch_items. Its previews show "
        "how many reports begin, in one call."
    )
    arguments = THE_BATCH | {
        STATUS: f"Only items with this execution status: {STATUS.accepts}, or another that the "
        "summary counts.",
        AFTER_POSITION: "next_after_position from the previous page.",
        LIMIT: "The most items to return.",
        ACCEPTANCE: "Only items with this acceptance outcome, whatever their execution status.",
        PREVIEW_CHARS: "Characters of each report or error to include. About 600 fits ten items.",
    }

    def answer(
        self,
        scope: Scope,
        budget: int,
        batch_id: str,
        status: str | None,
        after_position: int,
        limit: int,
        acceptance: str | None,
        preview_chars: int,
    ) -> str:
        only = ItemFilter(status=status, acceptance=acceptance)
        page = self.reader.list_items(
            scope, batch_id, only, after=after_position, limit=limit, preview_chars=preview_chars
        )

        def entry(item: ItemRow, chars: int) -> dict[str, Any]:
            listed = {"position": item.position, "item_key": item.item_key, "status": item.status}
            if preview_chars:
                listed |= {"acceptance": item.acceptance, "preview": item.preview[:chars]}
            return listed

        def present(count: int, chars: int) -> str:
            shown = page.items[:count]
            cursor = page.next_after_position if count == len(page.items) else shown[-1].position
            items = [entry(item, chars) for item in shown]
            return encode({"status": "ok", "items": items, "next_after_position": cursor})

        return fit_page(present, len(page.items), preview_chars, budget)
