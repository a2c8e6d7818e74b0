"""Against a stand-in for the few names that we take from DeerFlow."""

import sys
from importlib.metadata import entry_points
from types import SimpleNamespace

import pytest
import requests
from langchain.agents import create_agent
from langchain_core.tools import tool as as_a_tool

from batch_reader.deerflow import Guidance
from batch_reader.tools import (
    BatchReaderToolkit,
    read_batch_result,
    summarize_batch,
    tabulate_batch,
)
from tests.support.graphs import CONTEXT, QUESTION, ScriptedModel, respond, tool_graph
from tests.support.programs import BATCH_READER, cli, forked_python, free_port
from tests.support.sites import HTML, Markup, server

STAND_IN = """
import sys, types
class Database:
    postgres_schema = ""
    @property
    def app_sqlalchemy_url(self):
        {body}
config = types.SimpleNamespace(database=Database())
sys.modules["deerflow.config"] = types.SimpleNamespace(get_app_config=lambda: config)
from batch_reader.standalone import BatchReaderToolkit, Scope
print(BatchReaderToolkit(scope=Scope("user-1", "thread-1")).get_tools()[0].invoke({{}}))
"""


def test_there_is_one_entry_point():
    (entry,) = entry_points(group="deerflow.extensions")
    assert entry.load()(object(), {}) is None


def test_the_database_comes_from_the_hosts_config(host):
    host.add_batch(id="b")
    url = f"sqlite+aiosqlite:///{host.url}" if host.is_sqlite else host.url
    assert '"batch_id":"b"' in forked_python(STAND_IN.format(body=f"return {url!r}")).stdout


def test_our_variable_wins_and_a_host_in_memory_costs_no_tools(sqlite_host):
    in_memory = STAND_IN.format(body="raise ValueError")
    assert '"ok"' in forked_python(in_memory, DATABASE_URL=sqlite_host.url).stdout
    done = forked_python(in_memory)
    assert ("unavailable" in done.stdout, "backend is memory" in done.stderr) == (True, True)


def test_the_embedded_clients_budget_comes_from_the_hosts_config(sqlite_host, monkeypatch):
    config = SimpleNamespace(tool_output=SimpleNamespace(externalize_min_chars=3_000))
    stand_in = SimpleNamespace(get_app_config=lambda: config)
    monkeypatch.setitem(sys.modules, "deerflow.config", stand_in)
    arguments = {"batch_id": sqlite_host.add_batch({"result": "x" * 9_000})}
    assert len(respond(tool_graph(), "read_batch_result", arguments)) == 3_000


class Listening(ScriptedModel):
    def _generate(self, messages, *args, **kwargs):
        self.script = (None for _ in ())
        self.metadata = {"system": messages[0].text}
        return super()._generate(messages, *args, **kwargs)


@as_a_tool("list_batch_items")
def the_hosts_own() -> str:
    """It has the name of one of ours."""


async def test_the_guidance_covers_those_of_our_tools_that_the_agent_has():
    model = Listening(script=None)

    def agent(*tools):
        return create_agent(model, tools, system_prompt="Be brief.", middleware=[Guidance()])

    await agent(summarize_batch, tabulate_batch, the_hosts_own).ainvoke(QUESTION, context=CONTEXT)
    told = model.metadata["system"]
    assert told.startswith("Be brief.\n\nTo answer")
    assert ["tabulate_batch" in told, "list_batch_items" in told] == [True, False]
    agent(read_batch_result).invoke(QUESTION, context=CONTEXT)
    assert "summarize_batch" not in model.metadata["system"]
    agent(the_hosts_own).invoke(QUESTION, context=CONTEXT)
    assert model.metadata["system"] == "Be brief."


def test_a_saved_file_is_linked_and_needs_no_other_tool(tmp_path):
    model = Listening(script=None)
    tools = BatchReaderToolkit(output_dir=tmp_path).get_tools()
    create_agent(model, tools, middleware=[Guidance()]).invoke(QUESTION, context=CONTEXT)
    assert "Do not pass it to present_files" in model.metadata["system"]
    assert "pandas" not in model.metadata["system"]


def test_the_commands_read_deerflows_folder(host, tmp_path):
    host.add_batch(title="Found")
    if host.is_sqlite:
        (tmp_path / "backend/.deer-flow").mkdir(parents=True)
        (tmp_path / "backend/.deer-flow/data").symlink_to(host.location.parent)
        (tmp_path / "config.yaml").write_text("models: []")
    else:
        (tmp_path / "config.yaml").write_text("database: {backend: postgres, postgres_url: $FLOW}")
        assert "$FLOW, which is not set" in cli("check", "--deerflow", tmp_path).stderr
        (tmp_path / ".env").write_text(f"export FLOW='{host.url}' # ours")
    assert "Found" in cli("--deerflow", tmp_path, "batches").stdout
    assert "has no config.yaml" in cli("batches", "--deerflow", tmp_path / "gone").stderr


@pytest.mark.once
def test_under_a_path_of_the_proxy_everything_stays_under_it(sqlite_host, tmp_path):
    port = free_port()
    command = ["env", "SCRIPT_NAME=/batches", BATCH_READER, "serve", "--bind", f"127.0.0.1:{port}"]
    with server(command, port, DATABASE_URL=sqlite_host.url, HOME=tmp_path) as (url, _):
        for start in ("", "admin/"):
            response = requests.get(f"{url}/batches/{start}", headers=HTML)
            assert (response.ok, "/batches/" in response.url.partition("?")[0]) == (True, True)
            tags = Markup(response.text).tags
            files = [it["href"] for tag, it in tags if tag == "link"]
            assert {requests.get(url + file).status_code for file in files} == {200}


@as_a_tool
def batch_task() -> str:
    """Submits a batch."""


def test_the_tool_that_submits_a_batch_is_told_to_ask_for_labels():
    class Binding(Listening):
        def bind_tools(self, tools, **kwargs):
            descriptions.append(tools[0].description)
            return self

    descriptions = []
    create_agent(Binding(script=None), [batch_task], middleware=[Guidance()]).invoke(QUESTION)
    assert descriptions[0].startswith("Submits a batch.\n\nHave every item end")
    assert batch_task.description == "Submits a batch."
