"""A sample run in OpenAI's form, with its labels: a model sorts support tickets. Model-written."""

import csv
import json
from pathlib import Path
from random import Random
from typing import Any

SIZE = 200

_TICKETS = {
    "account": ("I cannot sign in.", "Please change my address.", "My code never arrives."),
    "billing": ("I was charged twice.", "Where is my refund?", "The invoice has no tax number."),
    "delivery": ("My parcel is late.", "The box came open.", "It went to the wrong house."),
}
_REPLIES = ("Answer: {}", "**Answer:** {}", "One team fits best.\n\nAnswer: {}.")
_NO_ANSWER = "The ticket does not say enough for me to choose a team."
_SENT_AT = 1_772_000_000


def write_run(folder: Path) -> None:
    """Writes `run/` and `labels.csv`. Some requests fail, and a few get no result at all."""
    random, labels = Random(1), list[tuple[str, str]]()  # noqa: S311 - the same sample each time
    lines: dict[str, list[dict[str, Any]]] = {"input": [], "output": [], "errors": []}
    for index in range(SIZE):
        key, team = f"task_{index}", random.choice(list(_TICKETS))
        question = f"Order {4_000 + index}: {random.choice(_TICKETS[team])}"
        labels.append((question, team))
        lines["input"].append(_request(key, question))
        if index % 40 == 7:
            lines["errors"].append(_failure(key, random.randrange(2, 60)))
        elif index % 100 != 50:
            given = team if random.random() < 0.85 else random.choice(list(_TICKETS))
            text = _NO_ANSWER if index % 60 == 33 else random.choice(_REPLIES).format(given)
            lines["output"].append(_reply(key, text, index))

    (folder / "run").mkdir()
    for name, records in lines.items():
        content = "".join(f"{json.dumps(record)}\n" for record in records)
        (folder / "run" / f"{name}.jsonl").write_text(content, encoding="utf-8")
    with (folder / "labels.csv").open("x", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("question", "answer"), *labels])


def _request(key: str, question: str) -> dict[str, Any]:
    prompt = f"Which team should take this ticket: {', '.join(_TICKETS)}?\n\n{question}"
    body = {"model": "example-model", "messages": [{"role": "user", "content": prompt}]}
    return {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}


def _reply(key: str, text: str, index: int) -> dict[str, Any]:
    output_tokens = len(text) // 4
    body = {
        "created": _SENT_AT + index,
        "model": "example-model",
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": 30,
            "completion_tokens": output_tokens,
            "total_tokens": 30 + output_tokens,
        },
    }
    return {"custom_id": key, "response": {"status_code": 200, "body": body}, "error": None}


def _failure(key: str, seconds: int) -> dict[str, Any]:
    body = {"error": {"message": f"Rate limit reached. Try again in {seconds}s."}}
    return {"custom_id": key, "response": {"status_code": 429, "body": body}, "error": None}
