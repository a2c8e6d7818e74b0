"""DeerFlow's two table tools, against a stand-in for its models and its state."""

import json
import sys
from types import SimpleNamespace

from langchain_core.callbacks import BaseCallbackHandler
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from batch_reader import deerflow
from tests.support.graphs import CONTEXT, asking


class State(MessagesState):
    thread_data: dict


class Listener(BaseCallbackHandler):
    def on_tool_start(self, serialized, input_str, **kwargs):
        self.heard = input_str


async def run(name, arguments, workspace, others=(), **config):
    graph = StateGraph(State).add_node("tools", ToolNode([getattr(deerflow, name), *others]))
    state = asking((name, arguments)) | {"thread_data": {"workspace_path": str(workspace)}}
    done = await graph.add_edge(START, "tools").compile().ainvoke(state, config, context=CONTEXT)
    return done["messages"][-1]


async def test_it_asks_the_runs_model_counts_the_tokens_and_saves_in_the_workspace(
    sqlite_host, model, monkeypatch, tmp_path
):
    created = []
    models = SimpleNamespace(
        create_chat_model=lambda name, **options: created.append(name) or model
    )
    monkeypatch.setitem(sys.modules, "deerflow.models", models)
    batch_id, listener = sqlite_host.add_batch({"result": "Fine."}), Listener()
    arguments = {"batch_id": batch_id, "question": "Sued?", "save_as": "a.csv", "runtime": "mine"}
    config = {"metadata": {"model_name": "the run's"}, "callbacks": [listener]}
    message = await run("ask_batch", arguments, tmp_path / "new", **config)
    assert json.loads(message.content)["file"] == "/mnt/user-data/workspace/a.csv"
    assert '"no"' in (tmp_path / "new/a.csv").read_text()
    assert message.additional_kwargs["subagent_token_usage"]["total_tokens"] == 110
    assert "ToolRuntime" not in listener.heard
    monkeypatch.setenv("BATCH_READER_MODEL", "cheap")
    assert (await run("ask_batch", arguments, tmp_path, **config)).additional_kwargs == {}
    assert created == ["the run's", "cheap"]


class TokenCollector(BaseCallbackHandler):
    def __init__(self):
        self.messages = []

    def on_llm_end(self, response, **kwargs):
        self.messages.append(response.generations[0][0].message)


async def test_a_subagents_collector_gets_the_tokens_and_no_reply(
    sqlite_host, model, monkeypatch, tmp_path
):
    for name, module in {
        "deerflow.models": SimpleNamespace(create_chat_model=lambda name, **options: model),
        "deerflow.subagents.token_collector": SimpleNamespace(
            SubagentTokenCollector=TokenCollector
        ),
    }.items():
        monkeypatch.setitem(sys.modules, name, module)
    batch_id, collector = sqlite_host.add_batch({"result": "A"}, {"result": "B"}), TokenCollector()
    arguments = {"batch_id": batch_id, "question": "Sued?"}
    await run("ask_batch", arguments, tmp_path, callbacks=[collector, Listener()])
    assert [(it.text, it.usage_metadata["total_tokens"]) for it in collector.messages] == [
        ("", 220)
    ]


async def test_fill_is_offered_only_beside_ask_batch(sqlite_host, tmp_path):
    batch_id = sqlite_host.add_batch({"result": "Cost: $1"}, *[{"result": "It is dear."}] * 3)
    arguments = {"batch_id": batch_id, "columns": "Cost"}
    for others in ([], [deerflow.ask_batch]):
        message = await run("tabulate_batch", arguments, tmp_path, others)
        assert ("fill=" in message.content) == bool(others)


async def test_a_workspace_that_is_a_link_is_not_followed(sqlite_host, tmp_path):
    (tmp_path / "workspace").symlink_to(tmp_path)
    arguments = {"batch_id": sqlite_host.add_batch({}), "save_as": "a.csv"}
    message = await run("tabulate_batch", arguments, tmp_path / "workspace")
    assert (json.loads(message.content)["status"], (tmp_path / "a.csv").exists()) == (
        "invalid_request",
        False,
    )


async def test_a_brief_is_saved_in_the_workspace(sqlite_host, tmp_path):
    arguments = {"batch_id": sqlite_host.add_batch({}, title="Ports"), "save_as": "brief.html"}
    message = await run("summarize_batch", arguments, tmp_path)
    assert json.loads(message.content)["file"] == "/mnt/user-data/workspace/brief.html"
    assert "<title>Ports</title>" in (tmp_path / "brief.html").read_text()
