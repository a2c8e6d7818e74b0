"""A program that follows the docs. A change that it needs is an upgrade step in CHANGELOG.md.

Its arguments are the address of a running site, and a token for it.
"""

import asyncio
import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import httpx2
import openpyxl
import requests
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from batch_reader.deerflow import Guidance, install
from batch_reader.service import (
    BatchPage,
    InvalidRequest,
    NotFound,
    ReaderError,
    RestartRequired,
    Summary,
    Table,
    Unavailable,
    Window,
)
from batch_reader.standalone import (
    GUIDANCE,
    BatchReader,
    BatchReaderToolkit,
    Operator,
    Owner,
    Scope,
    list_batch_items,
)
from batches.database import host_database
from batches.models import Batch, BatchItem
from batches.readonly import ReadOnlyError
from batches.router import HostRouter

site, token = sys.argv[1:]
headers = {"Authorization": f"Bearer {token}"}
program = str(Path(sys.executable).with_name("batch-reader"))
scope, reader = Scope("user-1", "thread-1"), BatchReader(database="deerflow")
toolkit = BatchReaderToolkit(
    reader=reader, scope=scope, response_limit=9_000, output_budget={}, include=None
)
tools = {tool.name: tool for tool in toolkit.get_tools()}

ASKED = {"columns": ["item_key", "Cost"], "where": ["Risk = high"], "sort": "-Cost"}
ROWS = [["cedar", "$1.2B"], ["alder", "$5M"]]


def call(name, **arguments):
    return json.loads(tools[name].invoke({"batch_id": "new", **arguments}))


def table(**arguments):
    return call("tabulate_batch", **arguments)


def keys(*where, **arguments):
    return [key for (key,) in table(columns="item_key", where=where, **arguments)["rows"]]


def command(*words):
    return subprocess.run([program, *words], capture_output=True, check=True, text=True).stdout


def get(route, **query):
    response = requests.get(f"{site}/api/batches/{route}", query, headers=headers)
    response.raise_for_status()
    return response


def has(answer, fields):
    assert set(fields.split()) <= answer.keys(), answer


def raises(expected, function, *arguments, **options):
    try:
        function(*arguments, **options)
    except expected:
        return
    raise AssertionError(expected)


def the_tools():
    assert (len(tools), list_batch_items.name in GUIDANCE) == (6, True)
    listed = json.loads(tools["list_batches"].invoke({"before": None, "limit": 5}))["batches"]
    has(listed[0], "batch_id title status total_items created_at")
    summary = call("summarize_batch")
    has(summary, "batch_id title batch_status total_items counts acceptance retried truncated")
    has(summary["token_usage"], "input_tokens output_tokens total_tokens")
    has(summary["errors"][0], "error items positions")
    has(summary["unmet_criteria"][0], "criterion outcome detail items positions")
    page = call("list_batch_items", status="failed", after_position=-1, preview_chars=4)
    assert page["items"] == [
        {"position": 3, "item_key": "delta", "status": "failed"}
        | {"acceptance": "no_criteria", "preview": "Time"}
    ]
    (match,) = call("search_batch_results", text="SUED", limit=1)["matches"]
    has(match, "position item_key field count snippet offsets revision")
    window = reader.read_window(scope, "new", 0, match["offsets"][0], 4, match["revision"])
    assert (isinstance(window, Window), window.content, window.next_position) == (True, "sued", 1)
    saving = BatchReaderToolkit(scope=scope, output_dir="saved", include=["tabulate_batch"])
    saved = json.loads(saving.get_tools()[0].invoke({"batch_id": "new", "save_as": "all.csv"}))
    assert (Path(saved["file"]).samefile("saved/all.csv"), saved["saved_rows"]) == (True, 5)


def the_django_parts():
    assert HostRouter().db_for_read(Batch) == "deerflow"
    assert host_database("postgresql://u@h/d", schema="s")["NAME"] == "d"
    items = BatchItem.objects.filter(batch__title="The new run")
    assert items.count() == 5
    raises(ReadOnlyError, items.update, status="failed")


def the_table():
    assert table()["columns"] == ["position", "item_key", "status"]
    answer = table(**ASKED, offset=0, limit=500, cell_chars=400)
    assert (answer["total"], answer["rows"], answer["next_offset"]) == (2, ROWS, None)
    assert (answer["missing"]["Risk"], answer["cut_short"]) == (1, [2])
    assert table(columns="Rsk")["nearest"]["Rsk"][0] == "Risk"
    assert table(columns="Conclusion|结论", limit=2)["rows"] == [["Replace."], ["保留。"]]
    totals = ["sum(Cost)", "mean(attempt)", "min(Cost)", "max(Cost)"]
    grouped = table(group_by=["Risk"], columns=totals, where='Risk != ""', sort="-sum(Cost)")
    assert grouped["columns"] == ["Risk", "items", *totals]
    assert grouped["rows"][0] == ["high", 2, 1_205_000_000, 1, 5_000_000, 1_200_000_000]
    assert keys("Cost >= 900M") == keys('stop_reason != ""') == ["cedar"]
    assert keys("Risk = low | HIGH", "position < 2") == ["alder", "birch"]
    assert keys("report has word sued") == keys("text contains SUED it") == ["alder"]
    assert keys("Risk starts with lo") == keys("Since > 2020-01-01") == ["birch"]
    assert keys("Since > 2020") == keys("report.Status = open") == ["birch"]
    assert "sued" in table(columns="match", where="report contains sued")["rows"][0][0]
    assert keys("Risk != baseline.Risk", baseline_batch_id="old") == ["alder"]
    assert table(baseline_batch_id="old")["only_in_baseline"] == 1
    summary = call("summarize_batch")
    assert keys(f"group = {summary['errors'][0]['group']}") == ["delta"]
    assert {"name", "share", "example"} <= summary["report_fields"][0].keys()
    assert (summary["stop_reasons"], summary["empty_reports"]) == ({"turn_capped": 1}, 0)
    assert call("list_batch_items", where="attempt > 1")["items"][0]["item_key"] == "delta"
    assert call("read_batch_result", item_key="alder", section="Risk")["content"] == "high"


async def the_python_api():
    page = reader.batches(Operator(), None, 50, status="completed", title="new", thread_id=None)
    assert isinstance(page, BatchPage)
    assert ([batch.id for batch in page], page.next_before) == (["new"], None)
    summary = reader.summarize(Owner("user-1"), "new")
    assert isinstance(summary, Summary)
    assert (summary.errors[0].error, summary.counts["succeeded"]) == ("Timed out", 4)
    found = reader.tabulate(scope, "new", *list(ASKED.values())[:2], (), "-Cost", 0, 9, 400, "")
    assert isinstance(found, Table)
    assert (found.rows, found.missing["Risk"], found.unfinished) == (ROWS, 1, None)
    rows = [dict(zip(ASKED["columns"], row, strict=True)) for row in ROWS]
    assert list(reader.rows(scope, "new", **ASKED)) == rows
    assert [row async for row in reader.arows(scope, "new", **ASKED)] == rows
    assert (await reader.atabulate(scope, "new", **ASKED)).rows == ROWS
    assert (await reader.asummarize(scope, "new")).title == "The new run"
    assert len(list(await reader.abatches(scope))) == 2
    window = await reader.aread_window(scope, "new", item_key="birch", section="结论")
    assert (window.content, window.next_offset) == ("保留。", None)
    raises(InvalidRequest, reader.tabulate, scope, "new", where="Risk")
    raises(NotFound, reader.tabulate, Owner("somebody else"), "new")
    assert all(issubclass(kind, ReaderError) for kind in (RestartRequired, Unavailable))


def the_commands():
    assert json.loads(command("batches", "--title", "old", "--json"))["results"][0]["id"] == "old"
    assert "Timed out" in command("summary", "new run")
    options = ("--column", "item_key,Cost", "--where", "Risk = high", "--sort", "-Cost")
    assert json.loads(command("table", "new", *options, "--json"))["rows"] == ROWS
    command("table", "new", *options, "--baseline", "old run", "--output", "high.csv")
    assert list(csv.reader(Path("high.csv").read_text("utf-8-sig").splitlines()))[1:] == ROWS
    assert json.loads(command("show", "new", "#3", "--json"))["error"] == "Timed out"
    assert "Batches:" in command("check")
    command("export", "new", "--status", "failed", "--output", "failed.jsonl", "--force")
    assert json.loads(command("summary", "failed.jsonl", "--json"))["total_items"] == 1
    unmet = ("--acceptance", "does_not_hold", "--truncated", "false")
    header, row = csv.reader(io.StringIO(command("export", "new", "--format", "csv", *unmet)))
    assert row[:4] == ["4", "key-4", "succeeded", "does_not_hold"]
    assert " ".join(header) == (
        '\ufeff"position" item_key status acceptance id batch_id attempt model_name result_preview '
        "result_truncated error stop_reason token_usage acceptance_criteria started_at "
        "completed_at created_at updated_at acceptance_verdict result"
    )


def the_routes():
    assert get("new/table/", **ASKED).json()["rows"] == ROWS
    assert get("new/").json()["table_url"].endswith("/new/table/")
    assert json.loads(get("new/table.jsonl", **ASKED).text.splitlines()[0])["Cost"] == "$1.2B"
    assert get("new/table.csv", **ASKED).text.splitlines()[1] == '"cedar","$1.2B"'
    as_written = ASKED | {"columns": ["item_key", "text(Cost)"]}
    book = openpyxl.load_workbook(io.BytesIO(get("new/table.xlsx", **as_written).content))
    assert [list(row) for row in book.active.values][1:] == ROWS
    assert get("new/items/0/report.md").text.startswith("Risk: high")
    assert get("new/items/0/window/", section="Cost").json()["content"] == "$5M"
    assert len(get("new/items/", where="Risk = high").json()["results"]) == 2
    assert len(get("new/results.jsonl", where="Cost > 1B").text.splitlines()) == 1


async def mcp():
    stdio = StdioServerParameters(
        command=program, args=["mcp", "--user", "user-1", "--thread", "thread-1"], env=os.environ
    )
    async with httpx2.AsyncClient(headers=headers, timeout=60) as http:
        for transport in (stdio, streamable_http_client(f"{site}/mcp", http_client=http)):
            async with Client(transport) as client:
                listed = (await client.list_tools()).tools
                assert [it.name for it in listed if it.annotations.read_only_hint] == list(tools)
                answer = await client.call_tool("tabulate_batch", {"batch_id": "new", **ASKED})
                assert json.loads(answer.content[0].text)["rows"] == ROWS


install(None, None)
Guidance()
the_tools()
the_django_parts()
the_table()
asyncio.run(the_python_api())
the_commands()
the_routes()
asyncio.run(mcp())
reader.close()
raises(Unavailable, reader.batches, scope)
print("done")
