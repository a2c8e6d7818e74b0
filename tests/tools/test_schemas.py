import json

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from batch_reader.tools import BatchReaderToolkit
from tests.support.hosts import call, read

TOOLS = BatchReaderToolkit().get_tools()


def test_the_six_schemas_are_short():
    assert len(json.dumps(list(map(convert_to_openai_tool, TOOLS)))) <= 8_600
    assert [len(tool.description) <= 2_000 for tool in TOOLS] == [True] * 6


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_in_strict_mode_each_argument_has_a_value_for_not_given(sqlite_host, tool):
    given = {"batch_id": sqlite_host.add_batch({"result": "a"}, {}), "text": "a"}
    needed = {name: given[name] for name in tool.args_schema["required"]}
    parameters = convert_to_openai_tool(tool, strict=True)["function"]["parameters"]
    defaults = {}
    for name in set(parameters["required"]) - needed.keys():
        schema = parameters["properties"][name]
        defaults[name] = json.loads(schema["description"].removesuffix(".").split()[-1])
        assert defaults[name] in schema.get("enum", [defaults[name]])
        assert str(schema.get("maximum", "")) in schema["description"]
    answer = call(tool.name, **needed, **defaults)
    assert (answer["status"], answer) == ("ok", call(tool.name, **needed))


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_an_answer_names_what_it_ignored(sqlite_host, tool):
    given = {"batch_id": sqlite_host.add_batch(*[{"result": "a" * 900}] * 20), "text": "a"}
    needed = {name: given[name] for name in tool.args_schema["required"]}
    assert call(tool.name, **needed, reason="x", budget=600)["ignored"] == ["reason"]
    many = {f"{n}{'x' * 9_999}": 1 for n in range(99)}
    assert len(json.dumps(call(tool.name, **needed, **many)["ignored"])) < 200


def test_an_item_is_read_by_its_key(host):
    batch_id = host.add_batch({}, {}, {"item_key": "0042"}, {"item_key": "k3"})
    assert read(batch_id, item_key=" k3 ") == read(batch_id, item_key="k3", position=3)
    assert read(batch_id, item_key="k3")["position"] == 3
    assert read(batch_id, item_key="k3", position=1)["status"] == "invalid_request"
    missing = read(batch_id, item_key="K3")
    assert (missing["status"], missing["nearest"][0]) == ("not_found", "k3")
    assert read(host.add_batch({}, user_id="user-2"), item_key="key-1") == {"status": "not_found"}
    assert read(batch_id, item_key="none", position=1)["position"] == 1
    assert read(host.add_batch({}, {"item_key": "none"}), item_key="none")["position"] == 1
