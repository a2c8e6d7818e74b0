from typing import Any

from batch_reader.service import Window
from batch_reader.service.arguments import (
    EXPECTED_REVISION,
    ITEM_KEY,
    MAX_CHARS,
    OFFSET,
    POSITION,
    SECTION,
)
from batch_reader.service.items.windows import WindowRequest, read_window
from batch_reader.specs import wording
from batch_reader.specs.responses import largest_fitting
from batch_reader.specs.spec import THE_BATCH, Spec, ToolCall

_CONTINUING = (
    "While next_offset is not null, call again with it as offset and with expected_revision, and "
    "join the contents. On restart_required, discard them and start over."
)


def answer(call: ToolCall, batch_id: str, **where_to_read: Any) -> str:
    window = call.session.read(read_window, batch_id, WindowRequest.parse(where_to_read))

    def present(length: int) -> str:
        return call.ok(_fields(window.shortened(length)), spaced=True)

    return largest_fitting(present, 1, len(window.content), call.budget)


def _fields(window: Window) -> dict[str, Any]:
    return {
        "position": window.position,
        "next_position": window.next_position,
        "revision": window.revision,
        "offset": window.offset,
        "next_offset": window.next_offset,
        "total_chars": window.total_chars,
        "content": window.content,
    }


SPEC = Spec(
    name="read_batch_result",
    purpose=(
        "Read one batch item's report, error and verdict, as a JSON document in windows. "
        f"{_CONTINUING} {wording.NOT_ACCEPTANCE} {wording.UNTRUSTED}"
    ),
    guidance=(
        "Read only the few items that matter, with read_batch_result, by position or item_key. "
        f'section="Conclusion" reads just that part. {_CONTINUING}'
    ),
    arguments=THE_BATCH
    | {
        POSITION: "The item's.",
        OFFSET: "next_offset, or a search match's.",
        MAX_CHARS: "Window size.",
        EXPECTED_REVISION: "The last revision; needed if offset > 0.",
        ITEM_KEY: "In place of position.",
        SECTION: "Only this heading or label.",
    },
    answer=answer,
)
