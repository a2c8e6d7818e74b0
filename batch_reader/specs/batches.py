from batch_reader.service.arguments import BEFORE
from batch_reader.service.catalog.batches import BatchFilter, list_batches
from batch_reader.service.text.shortening import abridge
from batch_reader.specs import wording
from batch_reader.specs.responses import CursorPage
from batch_reader.specs.spec import LIMIT, Spec, ToolCall

_MAX_TITLE_CHARS = 256  # The host's.


def answer(call: ToolCall, before: str | None, limit: int) -> str:
    found = call.session.read(list_batches, BatchFilter(), before, limit)
    page = CursorPage(found.batches, found.next_before, "batches", "next_before", lambda it: it.id)
    return page.fitted(
        lambda batch, chars: {
            "batch_id": batch.id,
            "title": abridge(batch.title, chars),
            "status": batch.status,
            "total_items": batch.total_items,
            "created_at": batch.created_at.isoformat() if batch.created_at else None,
        },
        _MAX_TITLE_CHARS,
        call.ok,
        call.budget,
    )


SPEC = Spec(
    name="list_batches",
    purpose=f"List {wording.REACH}, newest first, to find a batch's id.",
    guidance="If you do not know the batch id, find it with list_batches.",
    arguments={BEFORE: "next_before of the last page.", LIMIT: "Batches."},
    answer=answer,
)
