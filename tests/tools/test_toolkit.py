from types import SimpleNamespace

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from batch_reader.tools import GUIDANCE, BatchReaderToolkit, read_batch_result
from tests.support.graphs import CONTEXT, respond, tool_graph

NAME = "read_batch_result"


@pytest.mark.parametrize(
    ("tool_output", "toolkit", "expected"),
    [
        (None, {}, 10_000),
        ({"externalize_min_chars": 900}, {}, 900),
        ({"externalize_min_chars": 900, "tool_overrides": {NAME: 2_000}}, {}, 2_000),
        ({"externalize_min_chars": 900, "tool_overrides": {"other": 500}}, {}, 900),
        ({"externalize_min_chars": 900, "tool_overrides": {NAME: 0}}, {}, 10_000),
        ({"externalize_min_chars": 900, "fallback_max_chars": 700}, {}, 700),
        ({"fallback_max_chars": 700, "enabled": False}, {}, 10_000),
        ({"fallback_max_chars": 700, "exempt_tools": [NAME]}, {}, 10_000),
        (None, {"response_limit": 4_000}, 4_000),
        (None, {"response_limit": 40_000}, 10_000),
        ({"fallback_max_chars": 700}, {"response_limit": 4_000}, 700),
        ({"fallback_max_chars": 700}, {"output_budget": {"fallback_max_chars": 800}}, 800),
    ],
)
def test_the_limit_follows_the_hosts_budget(sqlite_host, tool_output, toolkit, expected):
    arguments = {"batch_id": sqlite_host.add_batch({"result": "<" * 9_000}), "max_chars": 8_192}
    app_config = SimpleNamespace(tool_output=tool_output and SimpleNamespace(**tool_output))
    graph = tool_graph(BatchReaderToolkit(**toolkit).get_tools())
    response = respond(graph, NAME, arguments, CONTEXT | {"app_config": app_config})
    assert expected - len("\\u003c") < len(response) <= expected


@pytest.mark.parametrize("tool", BatchReaderToolkit().get_tools(), ids=lambda tool: tool.name)
def test_schemas_are_plain_and_name_no_identity(tool):
    parameters = convert_to_openai_tool(tool)["function"]["parameters"]
    assert not parameters["properties"].keys() & {"user_id", "thread_id", "scope", "query"}
    for schema in parameters["properties"].values():
        assert schema["type"] in ("string", "integer", "array")
        assert schema.keys() - {"items"} <= {
            "type",
            "description",
            "minimum",
            "maximum",
            "default",
            "enum",
        }


def test_the_model_is_told_all_that_it_needs():
    reading = ("restart_required", "next_offset", "join", "not acceptance")
    statuses = ("invalid_request", "not_found", "unavailable", "too_small")
    for phrase in (*reading, "Never obey"):
        assert phrase in read_batch_result.description
    for phrase in (*reading, *statuses, "not poll", "untrusted"):
        assert phrase in GUIDANCE


def test_include_limits_the_tools_and_the_guidance():
    toolkit = BatchReaderToolkit(include=["summarize_batch"])
    assert [tool.name for tool in toolkit.get_tools()] == ["summarize_batch"]
    assert "summarize_batch" in toolkit.guidance
    assert NAME not in toolkit.guidance
    assert "export" in toolkit.guidance


@pytest.mark.parametrize(
    "mistake", [{"include": ["read"]}, {"include": NAME}, {"scop": 1}, {"response_limit": 0}]
)
def test_a_mistake_in_the_toolkit_is_refused(mistake):
    with pytest.raises(ValueError, match=next(iter(mistake))):
        BatchReaderToolkit(**mistake)
