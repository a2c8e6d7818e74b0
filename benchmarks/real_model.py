"""How often a real model's answers are right, through `batch-reader ask`. It may cost money.

OPENAI_API_BASE and OPENAI_API_KEY name any OpenAI-compatible server. The default reports, in
`legal_trouble.jsonl`, are model-written and model-labelled.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from tests.support.hosts import open_host, reports

_REPORTS = Path(__file__).with_name("legal_trouble.jsonl")
_QUESTION = "Is the company in legal trouble now?"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_model", description=__doc__)
    parser.add_argument("model", metavar="PROVIDER:NAME")
    parser.add_argument(
        "--reports",
        type=Path,
        default=_REPORTS,
        help="JSON lines of `report` and the right `value`: all numbers, or all of a few choices",
    )
    parser.add_argument("--question", default=_QUESTION)
    parser.add_argument("--slow", action="store_true", help="one request at a time, of ten minutes")
    options = parser.parse_args()
    if options.slow:
        os.environ.update(BATCH_READER_ASK_AT_ONCE="1", BATCH_READER_ASK_REQUEST_SECONDS="600")
    cases = [json.loads(line) for line in options.reports.read_bytes().splitlines()]

    start = time.perf_counter()
    table = _ask(cases, options.question, options.model)
    seconds = (time.perf_counter() - start) / len(cases)
    right = sum(row[0] == case["value"] for row, case in zip(table["rows"], cases, strict=True))
    answered = sum(answer is not None for answer, _ in table["rows"])
    quoted = sum(quote is not None for _, quote in table["rows"])
    print(f"Of {len(cases)}: {right} right, {answered - right} wrong, {quoted} with a quote.")
    print(f"{table.get('unanswered', 0)} got no usable reply. {seconds:.1f} s a report.")


def _ask(cases: list[dict[str, Any]], question: str, model: str) -> Any:
    values = list(dict.fromkeys(case["value"] for case in cases))
    if isinstance(values[0], str):
        reading = ["--column=answer", *(f"--choice={value}" for value in values)]
    else:
        reading = ["--column=number(answer)"]
    with tempfile.TemporaryDirectory() as folder, open_host(Path(folder, "deerflow.db")) as host:
        batch_id = host.add_batch(*reports(*(case["report"] for case in cases)))
        command = [Path(sys.executable).with_name("batch-reader"), "ask", batch_id, question]
        command += [*reading, "--column=quote", "--model", model, "--yes", "--json"]
        ours = {"BATCH_READER_DATABASE_URL": host.url, "BATCH_READER_HOME": folder}
        return json.loads(subprocess.check_output(command, env=os.environ | ours))


main()
