from batch_reader.service import Scope
from batch_reader.service.arguments import BEFORE
from batch_reader.service.groups import abridge
from batch_reader.tools import wording
from batch_reader.tools.base import LIMIT, BatchTool
from batch_reader.tools.responses import encode, fit_page

_MAX_TITLE_CHARS = 256  # The host's.


class ListBatches(BatchTool):
    name: str = "list_batches"
    description: str = (
        "List this conversation's batches, newest first. Use it when you do not know the batch "
        "id, then summarize the batch. While next_before is not null, pass it as `before` for "
        f"older ones. {wording.STATUSES} {wording.NO_POLLING} {wording.UNTRUSTED}"
    )
    guidance = "If you do not know the batch id, find it with list_batches."
    arguments = {
        BEFORE: "next_before from the previous page. Leave it out for the newest batches.",
        LIMIT: "The most batches to return.",
    }

    def answer(self, scope: Scope, budget: int, before: str | None, limit: int) -> str:
        page = self.reader.list_batches(scope, before=before, limit=limit)

        def present(count: int, title_chars: int) -> str:
            shown = page.batches[:count]
            batches = [
                {
                    "batch_id": batch.id,
                    "title": abridge(batch.title, title_chars),
                    "status": batch.status,
                    "total_items": batch.total_items,
                    "created_at": batch.created_at.isoformat(),
                }
                for batch in shown
            ]
            cursor = page.next_before if count == len(page.batches) else shown[-1].id
            return encode({"status": "ok", "batches": batches, "next_before": cursor})

        return fit_page(present, len(page.batches), _MAX_TITLE_CHARS, budget)
