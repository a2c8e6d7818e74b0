import json

import pytest
from hypothesis import given, strategies as st

from batch_reader.tools import BatchReaderToolkit
from tests.support.graphs import CONTEXT, asking, responses, tool_graph
from tests.support.hosts import call, needed_by, read

TOOLS = BatchReaderToolkit().get_tools()


def test_numbers_and_revisions_work_as_models_send_them(sqlite_host):
    batch_id = sqlite_host.add_batch({"result": "x" * 9_000})
    revision = read(batch_id)["revision"]
    clean = read(batch_id, offset=2480, expected_revision=revision)
    assert clean["offset"] == 2480
    for offset in ("2480", 2480.0, " 2480\n", "2480.0"):
        assert read(batch_id, offset=offset, expected_revision=f"{revision}\n") == clean


@pytest.mark.parametrize("nothing", [None, "", "null", "None"])
@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_each_spelling_of_nothing_means_the_default(sqlite_host, tool, nothing):
    needed = needed_by(tool, batch_id=sqlite_host.add_batch({"result": "x"}), text="x")
    clean = call(tool.name, **needed)
    assert clean["status"] == "ok"
    assert call(tool.name, **dict.fromkeys(tool.args, nothing) | needed) == clean


def test_filters_work_in_any_case_and_in_the_hosts_words(sqlite_host):
    batch_id = sqlite_host.add_batch({"status": "failed"}, {})
    page = call("list_batch_items", batch_id=batch_id, status=" FAILED", acceptance="No criteria")
    assert [item["position"] for item in page["items"]] == [0]


@pytest.mark.parametrize(
    ("name", "argument", "value"),
    [
        *(("read_batch_result", "position", bad) for bad in (True, 1.5, "abc", [1], "\ud800")),
        ("read_batch_result", "offset", float("inf")),
        ("read_batch_result", "max_chars", 0),
        ("read_batch_result", "batch_id", None),
        ("read_batch_result", "expected_revision", 7),
        ("list_batch_items", "status", "faild"),
        ("list_batch_items", "acceptance", "passed"),
        ("list_batch_items", "preview_chars", 2_001),
        ("list_batches", "before", "a\0"),
    ],
    ids=ascii,
)
def test_a_bad_argument_is_named_with_what_it_accepts(sqlite_host, name, argument, value):
    answer = call(name, **{"batch_id": sqlite_host.add_batch({}), argument: value})
    assert answer["status"] == "invalid_request"
    assert answer["detail"].startswith(f"{argument} must be ")


def test_the_detail_is_left_out_when_it_would_pass_the_limit():
    assert read("any", max_chars=0, budget=50) == {"status": "invalid_request"}


@pytest.mark.parametrize("batch_id", ["a\0b", "\ud800", "x" * 100_000], ids=["nul", "half", "long"])
def test_an_impossible_id_is_not_found(host, batch_id):
    for tool in TOOLS[1:]:
        needed = needed_by(tool, batch_id=batch_id, text="x")
        assert call(tool.name, **needed) == {"status": "not_found"}


NAMES = [*{name: None for tool in TOOLS for name in tool.args}, "self", "config", "run_manager"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=9),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


@given(arguments=st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=3))
def test_no_argument_raises_out_of_the_graph(host, arguments):
    arguments = {"batch_id": host.add_batch({}), "text": "x"} | arguments
    state = tool_graph().invoke(asking(*((t.name, arguments) for t in TOOLS)), context=CONTEXT)
    statuses = {json.loads(response)["status"] for response in responses(state)}
    assert statuses <= {"ok", "invalid_request", "not_found"}


async def test_an_argument_named_self_is_ignored_in_an_async_graph(sqlite_host):
    arguments = {"batch_id": sqlite_host.add_batch({}), "self": 1, "run_manager": 2, "config": 3}
    state = await tool_graph().ainvoke(asking(("read_batch_result", arguments)), context=CONTEXT)
    assert json.loads(responses(state)[0])["status"] == "ok"
