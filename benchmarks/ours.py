"""Our side of each figure, through `tool.invoke` or the route. Each checks its answer."""

import json
from typing import Any

from batch_reader.service import cache
from batch_reader.tools import BatchReaderToolkit
from benchmarks.data import RARE_PHRASE, client
from tests.support.factories import SCOPE

_TOOLS = {tool.name: tool for tool in BatchReaderToolkit(scope=SCOPE).get_tools()}


def invoke(name: str, **arguments: Any) -> Any:
    answer = json.loads(_TOOLS[name].invoke(arguments))
    assert answer["status"] == "ok", answer
    return answer


def window(batch_id: str, position: int, **continuation: Any) -> Any:
    return invoke("read_batch_result", batch_id=batch_id, position=position, **continuation)


def whole_read(batch_id: str, position: int) -> None:
    cache.documents.reset()
    last = window(batch_id, position)
    while offset := last["next_offset"]:
        last = window(batch_id, position, offset=offset, expected_revision=last["revision"])


def summary(batch_id: str) -> None:
    answer = invoke("summarize_batch", batch_id=batch_id)
    assert sum(answer["counts"].values()) == answer["total_items"]


def search(batch_id: str) -> None:
    matches, cursor = [], -1
    while cursor is not None:
        page = invoke(
            "search_batch_results", batch_id=batch_id, text=RARE_PHRASE, after_position=cursor
        )
        matches += page["matches"]
        cursor = page["next_after_position"]
    assert len(matches) == 1


def export(batch_id: str) -> None:
    response = client().get(f"/api/batches/{batch_id}/results.jsonl")
    assert response.status_code == 200
    for _ in response.streaming_content:
        pass
