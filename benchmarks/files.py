"""Loading files. Run as a module, it prints the memory that loading one file takes."""

import json
import random
import subprocess
import sys
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from batch_reader.demo.rows import item_row
from batch_reader.loader.load import load
from batch_reader.loader.temporary import remove_folder
from batch_reader.service.db.stored_item import PUBLIC_FIELDS
from benchmarks import data
from benchmarks.scale import LINEAR, _megabytes
from benchmarks.timing import as_long, interleaved, report


def run(new_host: data.NewHost) -> None:
    if not new_host().is_sqlite:
        return  # Files are loaded into SQLite, whatever the host is.
    with TemporaryDirectory() as name:
        folder = Path(name)
        for form in (_deerflow, _openai, _anthropic):
            for chars in (10_000, 1_000):
                path = _write(folder, form, 5_000, chars)
                times = interleaved(partial(_load, path), partial(_bare_loop, path), rounds=15)
                as_long(f"Loading {form.__name__[1:]}, {chars:,} characters", *times, at_most=3)
        _scale(*(_write(folder, _openai, size, 10_000) for size in (5_000, 50_000)))


def _scale(usual: Path, tenfold: Path) -> None:
    times = interleaved(partial(_load, tenfold), partial(_load, usual), rounds=3)
    as_long("Ten times the size: loading", *times, at_most=LINEAR)
    small, large = (
        float(subprocess.check_output([sys.executable, "-m", __name__, path]))
        for path in (usual, tenfold)
    )
    report("Memory above idle: loading", f"{small:6.0f} MB, then {large:.0f}", large < small + 10)


def _write(folder: Path, line_of: Callable[..., Any], size: int, chars: int) -> Path:
    """In a shuffled order, as providers write theirs."""
    path = folder / f"{size}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for n in random.Random(0).sample(range(size), size):
            line = line_of(n, data.item(n, chars))
            print(json.dumps(line, ensure_ascii=False, default=datetime.isoformat), file=file)
    return path


def _deerflow(n: int, item: dict[str, Any]) -> dict[str, Any]:
    row = item_row(batch_id="batch", position=n, **item)
    return {name: row[name] for name in PUBLIC_FIELDS}


def _openai(n: int, item: dict[str, Any]) -> dict[str, Any]:
    message = {"role": "assistant", "content": item.get("result"), "refusal": None}
    usage = {"prompt_tokens": n, "completion_tokens": 900, "total_tokens": n + 900}
    body = {
        "id": f"chatcmpl-{n:029}",
        "object": "chat.completion",
        "created": 1_740_000_000,
        "model": "a-model",
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}],
        "usage": usage | {"prompt_tokens_details": {"cached_tokens": 0, "audio_tokens": 0}},
    }
    response = {"status_code": 200, "request_id": f"{n:032}", "body": body}
    return {"id": f"batch_req_{n:032}", "custom_id": f"task-{n}", "response": response}


def _anthropic(n: int, item: dict[str, Any]) -> dict[str, Any]:
    message = {
        "id": f"msg_{n:024}",
        "type": "message",
        "role": "assistant",
        "model": "a-model",
        "content": [{"type": "text", "text": item.get("result") or ""}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": n, "cache_read_input_tokens": 0, "output_tokens": 900},
    }
    return {"custom_id": f"task-{n}", "result": {"type": "succeeded", "message": message}}


def _load(path: Path) -> None:
    remove_folder(load([path]).database.parent)


def _bare_loop(path: Path) -> None:
    with path.open("rb") as file:
        for line in file:
            json.loads(line)


if __name__ == "__main__":
    idle = _megabytes("VmRSS")
    _load(Path(sys.argv[1]))
    print(_megabytes("VmHWM") - idle)
