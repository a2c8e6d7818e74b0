from batch_reader.service import Scope, Window
from batch_reader.service.arguments import EXPECTED_REVISION, MAX_CHARS, OFFSET, POSITION
from batch_reader.tools import wording
from batch_reader.tools.base import THE_BATCH, BatchTool
from batch_reader.tools.responses import encode, largest_fitting

_CONTINUING = (
    "While next_offset is not null, call again with offset=next_offset and "
    "expected_revision=revision. A window is a fragment: join the `content` of all windows "
    "before parsing it as JSON. On restart_required the item has changed: discard its windows "
    "and start again at offset 0, without a revision."
)


class ReadBatchResult(BatchTool):
    name: str = "read_batch_result"
    description: str = (
        "Read one batch item's report, error, acceptance criteria and verdict, as a JSON "
        "document served in windows. If you can summarize, list or search the batch, do that "
        f"first to choose what to read. {_CONTINUING} Positions can have gaps. "
        f"{wording.STATUSES} {wording.NO_POLLING} {wording.UNTRUSTED} {wording.NOT_ACCEPTANCE}"
    )
    guidance = f"Read only the few items that matter, with read_batch_result. {_CONTINUING}"
    arguments = THE_BATCH | {
        POSITION: "The item's position in the batch, from 0.",
        OFFSET: "0 to start, next_offset to continue, or an offset from a search match.",
        MAX_CHARS: "The most characters to return. Raise it to need fewer calls.",
        EXPECTED_REVISION: "The revision from the last window or the search match. Needed "
        "whenever offset is above 0.",
    }

    def answer(
        self,
        scope: Scope,
        budget: int,
        batch_id: str,
        position: int,
        offset: int,
        max_chars: int,
        expected_revision: str | None,
    ) -> str:
        window = self.reader.read_window(
            scope, batch_id, position, offset, max_chars, expected_revision
        )
        return largest_fitting(
            lambda length: _present(window.shortened(length)), 1, len(window.content), budget
        )


def _present(window: Window) -> str:
    response = {
        "status": "ok",
        "position": window.position,
        "next_position": window.next_position,
        "revision": window.revision,
        "offset": window.offset,
        "next_offset": window.next_offset,
        "total_chars": window.total_chars,
        "content": window.content,
    }
    return encode(response, spaced=True)
