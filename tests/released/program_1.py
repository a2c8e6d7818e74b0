"""A program written against the first release. It must never need a change."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

from batch_reader.service import (
    InvalidRequest,
    NotFound,
    ReaderError,
    RestartRequired,
    Unavailable,
    Window,
)
from batch_reader.standalone import (
    GUIDANCE,
    BatchReader,
    BatchReaderToolkit,
    Scope,
    list_batch_items as bare_tool,
)
from batches.database import host_database
from batches.models import Batch, BatchItem
from batches.readonly import ReadOnlyError
from batches.router import HostRouter

scope, reader = Scope("user-1", "thread-1"), BatchReader(database="deerflow")
toolkit = BatchReaderToolkit(
    reader=reader, scope=scope, response_limit=9_000, output_budget={}, include=None
)
tools = {tool.name: tool for tool in toolkit.get_tools()}


def call(name, **arguments):
    return json.loads(tools[name].invoke(arguments))


def has(answer, fields):
    assert set(fields.split()) <= answer.keys(), answer


def command(*words):
    program = Path(sys.executable).with_name("batch-reader")
    return subprocess.run([program, *words], capture_output=True, check=True).stdout


assert "read_batch_result" in GUIDANCE
assert bare_tool.name == "list_batch_items"
assert HostRouter().db_for_read(Batch) == "deerflow"
assert host_database("postgresql://u@h/d", schema="s")["NAME"] == "d"
assert all(issubclass(it, ReaderError) for it in (InvalidRequest, RestartRequired, Unavailable))

(listed,) = call("list_batches", before=None, limit=5)["batches"]
has(listed, "batch_id title status total_items created_at")
summary = call("summarize_batch", batch_id="b")
has(summary, "batch_id title batch_status total_items counts acceptance retried truncated omitted")
has(summary["token_usage"], "input_tokens output_tokens total_tokens")
has(summary["errors"][0], "error items positions")
has(summary["unmet_criteria"][0], "criterion outcome detail items positions")
page = call("list_batch_items", batch_id="b", status="failed", after_position=-1, preview_chars=4)
assert page["items"] == [
    {"position": 1, "item_key": "key-1", "status": "failed"}
    | {"acceptance": "no_criteria", "preview": "Time"}
]
(match,) = call("search_batch_results", batch_id="b", text="REPORT", limit=1)["matches"]
has(match, "position item_key field count snippet offsets revision")

window = reader.read_window(scope, "b", 0, match["offsets"][0], 6, match["revision"])
assert isinstance(window, Window)
assert (window.content, window.next_position) == ("report", 1)
try:
    reader.read_window(scope, batch_id="gone", position=0)
except NotFound as error:
    print(error.status)
try:
    BatchItem.objects.filter(batch__title="A batch").update(status="failed")
except ReadOnlyError:
    print("read-only")

assert b"Batches:" in command("check")
assert (
    json.loads(command("export", "b", "--format", "jsonl", "--status", "failed"))["position"] == 1
)
filters = ("--acceptance", "does_not_hold", "--truncated", "false")
header, row = csv.reader(io.StringIO(command("export", "b", "--format", "csv", *filters).decode()))
print(*header)
reader.close()
