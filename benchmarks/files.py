"""Loading files. Run as a module, it prints the memory that loading one file takes."""

import csv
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

# Prints the command's peak memory last. A child's own `ru_maxrss` would start from our size.
_COMMAND = """
import re, sys
from batch_reader.cli import main
assert main() == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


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
    with TemporaryDirectory() as name:
        _a_whole_run(Path(name))


def _scale(usual: Path, tenfold: Path) -> None:
    times = interleaved(partial(_load, tenfold), partial(_load, usual), rounds=3)
    as_long("Ten times the size: loading", *times, at_most=LINEAR)
    small, large = (
        float(subprocess.check_output([sys.executable, "-m", __name__, path]))
        for path in (usual, tenfold)
    )
    report("Memory above idle: loading", f"{small:6.0f} MB, then {large:.0f}", large < small + 10)


def _a_whole_run(folder: Path) -> None:
    """100,000 replies in ten shards, with their requests and a CSV of labels."""
    _write_a_run(folder, shards=10, size=100_000)
    peaks: list[float] = []

    def batch_reader(*words: str) -> None:
        command = [sys.executable, "-c", _COMMAND, *words]
        printed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
        peaks.append(int(printed.split()[-1]) / 1024)

    labels = ("--baseline", "labels.csv", "--key", "task_{index}")
    scored = partial(
        batch_reader, "summary", "run", "--field", "Answer", *labels, "--against", "answer"
    )
    alone = partial(batch_reader, "table", "run/replies", "--group-by", "Answer")
    as_long(
        "A run of 100,000, scored against its labels",
        *interleaved(scored, alone, rounds=3),
        at_most=2,
    )
    report("Peak memory: that run", f"{max(peaks):6.0f} MB; under 300", max(peaks) < 300)


def _write_a_run(folder: Path, shards: int, size: int) -> None:
    """Each question has 300 characters and each reply 1,000. Four answers in five are right."""
    choose = random.Random(0)
    questions = [f"{data.report(300, n % 200)} ({n})" for n in range(size)]
    labels = choose.choices("ABCD", k=size)
    (folder / "run/replies").mkdir(parents=True)
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("question", "answer"), *zip(questions, labels, strict=True)])
    for shard in range(shards):
        numbers = range(shard * size // shards, (shard + 1) * size // shards)
        with (folder / f"run/input-{shard}.jsonl").open("w") as file:
            file.writelines(f"{json.dumps(_request(n, questions[n]))}\n" for n in numbers)
        with (folder / f"run/replies/output-{shard}.jsonl").open("w") as file:
            for n in choose.sample(numbers, len(numbers)):
                answer = labels[n] if n % 5 else choose.choice("ABCD")
                reply = {"result": f"{data.report(1_000, n % 200)}\n\nAnswer: {answer}"}
                print(json.dumps(_openai(n, reply)), file=file)


def _request(n: int, question: str) -> dict[str, Any]:
    messages = [
        {"role": "system", "content": data.report(500)},
        {"role": "user", "content": question},
    ]
    body = {"model": "a-model", "messages": messages, "max_tokens": 1_000}
    return {"custom_id": f"task_{n}", "method": "POST", "url": "/v1/chat/completions", "body": body}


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
        "created": 1_740_000_000 + n // 20,
        "model": "a-model",
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}],
        "usage": usage | {"prompt_tokens_details": {"cached_tokens": 0, "audio_tokens": 0}},
    }
    response = {"status_code": 200, "request_id": f"{n:032}", "body": body}
    return {"id": f"batch_req_{n:032}", "custom_id": f"task_{n}", "response": response}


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
    return {"custom_id": f"task_{n}", "result": {"type": "succeeded", "message": message}}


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
