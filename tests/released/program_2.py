"""A program written against the second release. It must never need a change.

Its arguments are the address of a running site, and a token for it.
"""

import asyncio
import csv
import io
import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import httpx2
import openpyxl
import requests
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from batch_reader.deerflow import Guidance, install
from batch_reader.service import BatchPage, InvalidRequest, NotFound, Summary, Table
from batch_reader.standalone import BatchReader, BatchReaderToolkit, Operator, Owner, Scope

site, token = sys.argv[1:]
headers = {"Authorization": f"Bearer {token}"}
program = str(Path(sys.executable).with_name("batch-reader"))
scope, reader = Scope("user-1", "thread-1"), BatchReader()
tools = {tool.name: tool for tool in BatchReaderToolkit(scope=scope).get_tools()}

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


def the_table():
    assert len(tools) == 6
    assert table()["columns"] == ["position", "item_key", "status"]
    answer = table(**ASKED, offset=0, limit=500, cell_chars=400)
    assert (answer["total"], answer["rows"], answer["next_offset"]) == (2, ROWS, None)
    assert (answer["missing"], answer["cut_short"]) == ({"Risk": 1, "Cost": 1}, [2])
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
    assert (found.rows, found.missing["Risk"], found.scanned_to) == (ROWS, 1, None)
    assert (asdict(found)["repeated"], found.nearest, found.unfinished) == ({}, {}, None)
    rows = [dict(zip(ASKED["columns"], row, strict=True)) for row in ROWS]
    assert list(reader.rows(scope, "new", **ASKED)) == rows
    assert [row async for row in reader.arows(scope, "new", **ASKED)] == rows
    assert (await reader.atabulate(scope, "new", **ASKED)).rows == ROWS
    assert (await reader.asummarize(scope, "new")).title == "The new run"
    assert len(list(await reader.abatches(scope))) == 2
    window = await reader.aread_window(scope, "new", item_key="birch", section="结论")
    assert (window.content, window.next_offset) == ("保留。", None)
    for arguments, expected in (({"where": "Risk"}, InvalidRequest), ({}, NotFound)):
        try:
            reader.tabulate(Owner("somebody else"), "new", **arguments)
        except expected:
            continue
        raise AssertionError(expected)


def the_commands():
    assert json.loads(command("batches", "--title", "old", "--json"))["results"][0]["id"] == "old"
    assert "Timed out" in command("summary", "new run")
    options = ("--column", "item_key,Cost", "--where", "Risk = high", "--sort", "-Cost")
    assert json.loads(command("table", "new", *options, "--json"))["rows"] == ROWS
    command("table", "new", *options, "--baseline", "old run", "--output", "high.csv")
    assert list(csv.reader(Path("high.csv").read_text("utf-8-sig").splitlines()))[1:] == ROWS
    assert json.loads(command("show", "new", "#3", "--json"))["error"] == "Timed out"


def the_routes():
    assert get("new/table/", **ASKED).json()["rows"] == ROWS
    assert get("new/").json()["table_url"].endswith("/new/table/")
    assert json.loads(get("new/table.jsonl", **ASKED).text.splitlines()[0])["Cost"] == "$1.2B"
    assert get("new/table.csv", **ASKED).text.splitlines()[1] == '"cedar","$1.2B"'
    book = openpyxl.load_workbook(io.BytesIO(get("new/table.xlsx", **ASKED).content))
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
the_table()
asyncio.run(the_python_api())
the_commands()
the_routes()
asyncio.run(mcp())
print("done")
