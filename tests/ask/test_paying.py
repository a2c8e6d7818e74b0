"""What is paid for, and what is taken for an answer, when a provider or a client misbehaves."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from langchain_ollama import ChatOllama
from mcp import Client

from batch_reader.mcp import server as mcp_server
from batch_reader.service.answers import sending
from tests.ask.steps import ASKED, YES, ask, numbered, tool, until
from tests.support.cases import cases
from tests.support.factories import SCOPE
from tests.support.hosts import reports
from tests.support.model_server import saying
from tests.support.programs import wait_until

UNUSABLE = saying("Answer: maybe")


def test_each_reply_of_the_cases_gives_its_answer(sqlite_host, model):
    for case in cases("replies"):
        report = saying(case["reply"], case["report"]) + f"\n@ending {case['ending']}"
        table = ask(model, sqlite_host.add_batch({"result": report}), choices=case["choices"])
        ((_, answer, quote),) = table["rows"]
        assert (answer, quote) == (case["answer"], case.get("quote", quote)), case["reply"]


async def test_parallel_calls_pay_once(sqlite_host, server, model):
    batch_id, server.seconds = sqlite_host.add_batch(*numbered(11), *reports(UNUSABLE)), 0.02
    asked = {"batch_id": batch_id, **ASKED, "group_by": "answer"}
    with ThreadPoolExecutor() as threads:
        blocking = asyncio.wrap_future(threads.submit(tool(model).invoke, asked))
        calls = [blocking, tool(model).ainvoke(asked), tool(model).ainvoke(asked)]
        tables = list(map(json.loads, await asyncio.gather(*calls)))
    assert [table["rows"] for table in tables] == [[["yes", 11], [None, 1]]] * 3
    assert sum(table["asked"] for table in tables) == server.count == 12


def test_only_the_very_same_call_retries_what_would_fail_again(
    sqlite_host, server, model, tmp_path
):
    batch_id = sqlite_host.add_batch(*reports(f"@moderated {YES}", YES, f"@ending length {YES}"))
    assert (ask(model, batch_id)["unanswered"], server.count) == (2, 3)
    server.has_faults = False
    tool(model, output_dir=tmp_path).invoke({"batch_id": batch_id, **ASKED, "save_as": "a.csv"})
    for other in ({"group_by": "answer"}, {"offset": 1}, {"offset": 1}):
        assert (ask(model, batch_id, **other)["unanswered"], server.count) == (2, 3)
    assert ([row[1] for row in ask(model, batch_id)["rows"]], server.count) == (["yes"] * 3, 5)


def test_a_later_page_asks_nobody(sqlite_host, server, model):
    batch_id = sqlite_host.add_batch(*numbered(4))
    ask(model, batch_id, where="N > 1")
    page = ask(model, batch_id, where="answer = yes", offset=1)
    assert (page["rows"][0][0], page["unasked"], server.count) == ("key-3", 2, 2)


def test_a_stretch_of_refused_reports_does_not_end_the_call(sqlite_host, model):
    batch_id = sqlite_host.add_batch(*numbered(26, "@overflow"), *numbered(14))
    assert ask(model, batch_id, group_by="answer")["rows"] == [[None, 26], ["yes", 14]]


def test_a_lasting_throttle_slows_the_requests_and_ends_them(
    sqlite_host, server, model, monkeypatch
):
    monkeypatch.setattr(sending, "FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(sending, "LONGEST_PAUSE_SECONDS", 0.05)
    batch_id = sqlite_host.add_batch(*numbered(1), *numbered(99, f"@throttle {YES}"))
    ask(model, batch_id, where="position = 0")
    assert ask(model, batch_id)["status"] == "unavailable"
    assert server.count <= 33
    assert server.times[-1] - server.times[-9] > 0.25


def test_a_request_that_cannot_be_stopped_keeps_its_turn_and_its_reply(
    sqlite_host, server, model, limits
):
    limits(ASK_REQUEST_SECONDS=1, ASK_CALL_SECONDS=1, ASK_AT_ONCE=2)
    batch_id = sqlite_host.add_batch(*numbered(4, f"@hold {YES}"))
    assert "TimeoutError" in ask(model, batch_id)["detail"]
    assert len(sending.request_turns.running) == server.running == 2
    server.go_on.set()
    wait_until(lambda: not sending.request_turns.running)
    assert (ask(model, batch_id)["asked"], server.most_at_once) == (2, 2)


def test_a_report_that_the_server_cut_does_not_pass_for_silent(sqlite_host, server, model):
    ollama = ChatOllama(
        model="m",
        base_url=server.url.removesuffix("/v1"),
        client_kwargs={"headers": {"Connection": "close"}},
    )
    silent = saying("Answer: not stated")
    for client, words in ((ollama, 3_500), (model, 6_000)):
        text = "word " * words
        cut = [f"{text}\n{said}\n@tokens 4096" for said in (YES, silent)]
        others = (f"{text}\n{silent}\n@tokens 7000", f"{YES}\n@ending length")
        table = ask(client, sqlite_host.add_batch(*reports(*cut, *others)))
        assert [row[1] for row in table["rows"]] == ["yes", None, None, None]
        assert (table["cut_short"], table["unanswered"]) == ([0], 2)
        assert table["missing"] == {"answer": 1}


async def test_over_mcp_a_call_sends_progress_and_returns_in_time(
    sqlite_host, server, model, monkeypatch
):
    monkeypatch.setattr(mcp_server, "ALL_TURNS_SECONDS", 1)
    monkeypatch.setattr(mcp_server, "PROGRESS_SECONDS", 0.1)
    asked = {"batch_id": sqlite_host.add_batch(*numbered(9, f"@hold {YES}")), **ASKED}
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))

    async with Client(mcp_server.server_for(SCOPE, model)) as client:
        first = await client.call_tool("ask_batch", asked, progress_callback=hear)
        server.go_on.set()
        await until(lambda: not sending.request_turns.running)
        second = await client.call_tool("ask_batch", asked)
    assert json.loads(first.content[0].text)["unasked"] == 9
    assert [progress for progress, _ in heard[:2]] == [1, 2]
    assert "0 of 9 reports" in dict(heard).values()
    assert ("unasked" in second.content[0].text, server.count) == (False, 9)
