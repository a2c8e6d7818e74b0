"""The same questions through every way in."""

import json
from contextlib import asynccontextmanager

import httpx2
import pytest
import requests
from django.conf.global_settings import DATA_UPLOAD_MAX_MEMORY_SIZE
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from batch_reader.demo import logins
from batch_reader.service import BatchReader
from batch_reader.specs import SPECS
from tests.support.factories import SCOPE
from tests.support.hosts import call, failed, reports
from tests.support.programs import BATCH_READER, cli, environment
from tests.support.sites import TOKEN, serve, session_at, with_logins

ASKED = {"columns": ["item_key", "Cost"], "where": ["Grade = b"], "sort": "-Cost"}
QUESTIONS = {
    "summarize_batch": {"batch_id": "b"},
    "tabulate_batch": {"batch_id": "b", **ASKED},
    "list_batch_items": {"batch_id": "b", "status": "failed"},
    "search_batch_results": {"batch_id": "b", "text": "<b>"},
    "read_batch_result": {"batch_id": "b", "item_key": "key-1"},
}


def add_batches(host):
    texts = ("Grade: A\nCost: 1", "Grade: B\nCost: 2 <b>", "**Grade:** b\nCost: 3", "None")
    host.add_batch(*reports(*texts), failed("Timed out"), id="b", title="Ports")
    host.add_batch(id="elsewhere", thread_id="thread-2")
    host.add_batch({}, id="theirs", user_id="user-2")


def over_stdio(*words, **variables):
    command = {"command": BATCH_READER, "args": ["mcp", *words], "env": environment(**variables)}
    return Client(StdioServerParameters(**command))


@asynccontextmanager
async def over_http(url, **options):
    async with (
        httpx2.AsyncClient(headers=TOKEN, timeout=60) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
    ):
        yield client


async def ask(client, name, arguments):
    result = await client.call_tool(name, arguments)
    (text,) = (each.text for each in result.content)
    assert "<" not in text
    assert (result.structured_content, result.is_error) == (None, '"ok"' not in text[:16])
    return json.loads(text)


async def batch_ids(client):
    return [each["batch_id"] for each in (await ask(client, "list_batches", {}))["batches"]]


@pytest.mark.once
async def test_every_way_in_gives_the_same_answers(host, tmp_path):
    add_batches(host)
    expected = {name: call(name, **arguments) for name, arguments in QUESTIONS.items()}
    summary = {k: v for k, v in expected["summarize_batch"].items() if k != "status"}
    table = expected["tabulate_batch"]
    assert table["rows"] == [["key-2", "3"], ["key-1", "2 <b>"]]

    with serve(**with_logins(host, tmp_path)) as (url, _):
        stdio = over_stdio("--user", "user-1", "--thread", "thread-1", DATABASE_URL=host.url)
        everywhere = ["elsewhere", "b"]
        for connecting, visible in (
            (stdio, ["b"]),
            (over_http(url), everywhere),
            (over_http(url, mode="legacy"), everywhere),
        ):
            async with connecting as client:
                assert {
                    name: await ask(client, name, it) for name, it in QUESTIONS.items()
                } == expected
                assert await batch_ids(client) == visible
                theirs = await ask(client, "summarize_batch", {"batch_id": "theirs"})
                assert theirs == {"status": "not_found"}
                tools = (await client.list_tools()).tools
                assert [it.name for it in tools if it.annotations.read_only_hint] == list(SPECS)
                assert all("all threads" in it.description for it in tools) == (len(visible) == 2)
                assert "tabulate_batch" in client.instructions

        def api(route, query=None):
            return requests.get(f"{url}/api/batches/b/{route}", query, headers=TOKEN).json()

        assert (api("summary/"), api("table/", ASKED)) == (summary, table)
        assert api("items/1/window/") == expected["read_batch_result"]
        item = api("items/1/")

    def command(*words):
        return json.loads(cli(*words, "--json", DATABASE_URL=host.url).stdout)

    options = ("--column", "item_key,Cost", "--where", "Grade = b", "--sort", "-Cost")
    assert (command("summary", "port"), command("table", "b", *options)) == (summary, table)
    assert command("show", "b", "key-1") == {k: v for k, v in item.items() if "url" not in k}

    reader = BatchReader()
    assert reader.tabulate(SCOPE, "b", **ASKED).rows == table["rows"]
    assert reader.summarize(SCOPE, "b").errors[0].group == summary["errors"][0]["group"]


@pytest.mark.once
def test_mcp_needs_a_token_and_our_own_origin(sqlite_host, tmp_path):
    site = with_logins(sqlite_host, tmp_path)
    with serve(**site) as (url, _), session_at(url, logins.OWNER_EMAIL, logins.PASSWORD) as session:
        assert session.get(f"{url}/api/batches/").ok
        assert session.post(f"{url}/mcp", json={}).status_code == 401
        for headers, code in (
            ({"Authorization": "Bearer dfp_wrong"}, 401),
            (TOKEN | {"Origin": "https://other.example"}, 403),
            (TOKEN | {"Origin": url, "Accept": "application/json, text/event-stream"}, 400),
        ):
            assert requests.post(f"{url}/mcp", json={}, headers=headers).status_code == code
        assert_a_chunked_request_is_read_up_to_the_usual_size(url)


def assert_a_chunked_request_is_read_up_to_the_usual_size(url):
    headers = TOKEN | {"Content-Type": "application/json", "Accept": "application/json"}
    ping = [b'{"jsonrpc": "2.0", "id": 1,', b' "method": "ping"}']
    answer = requests.post(f"{url}/mcp", iter(ping), headers=headers)
    assert answer.json() == {"jsonrpc": "2.0", "id": 1, "result": {}}
    too_long = iter([*ping, b" " * DATA_UPLOAD_MAX_MEMORY_SIZE])
    assert requests.post(f"{url}/mcp", too_long, headers=headers).status_code == 400


def test_mcp_is_off_where_tokens_are(sqlite_host, client, settings):
    logins.write_owner(sqlite_host, "")
    assert client.get("/mcp", headers=TOKEN).status_code == 405
    settings.REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": []}
    assert client.post("/mcp", headers=TOKEN).status_code == 401


async def test_mcp_serves_the_demo_within_the_budget():
    async with over_stdio("--demo", RESPONSE_LIMIT=900) as client:
        batch_id = (await batch_ids(client))[0]
        window = await client.call_tool("read_batch_result", {"batch_id": batch_id})
        assert 800 < len(window.content[0].text) <= 900
