"""Our side of each figure, through `tool.invoke` or the route. Each checks its answer."""

import json
from typing import Any

from batch_reader.service.db.snapshot import answers
from batch_reader.service.items.windows import documents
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
    documents.forget()
    last = window(batch_id, position)
    while offset := last["next_offset"]:
        last = window(batch_id, position, offset=offset, expected_revision=last["revision"])


def summary(batch_id: str) -> None:
    answers.forget()
    summary_again(batch_id)


def summary_again(batch_id: str) -> None:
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


def table(batch_id: str, **asked: Any) -> Any:
    """Afresh. Past the scan's bound it goes on, as an agent is told to, and gives the last part."""
    answers.forget()
    where, position = asked.pop("where", []), -1
    while position is not None:
        conditions = [*where, f"position > {position}"] if position >= 0 else where
        answer = invoke("tabulate_batch", batch_id=batch_id, where=conditions, **asked)
        position = answer.get("scanned_to")
    return answer


def groups(batch_id: str) -> Any:
    return table(batch_id, group_by=["Risk rating"])


def choices(batch_id: str) -> Any:
    """With a name that no report has, so that every finder runs."""
    return table(batch_id, group_by=["choice(Risk rating, low, high)", "Credit outlook"])


def workbook(batch_id: str) -> None:
    export(batch_id, "table.xlsx?columns=item_key,Risk rating,report&sort=-Annual revenue")


def export(batch_id: str, file: str = "results.jsonl") -> None:
    response = client().get(f"/api/batches/{batch_id}/{file}")
    assert response.status_code == 200
    for _ in response.streaming_content:
        pass
