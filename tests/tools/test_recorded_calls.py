import json
import logging

from tests.support import corpus as recorded
from tests.support.factories import CANARY
from tests.support.graphs import respond, tool_graph


def test_every_recorded_call_gets_its_recorded_response(corpus, caplog):
    caplog.set_level(logging.DEBUG)
    graph = tool_graph()
    for line in recorded.CALLS:
        context = {
            "user_id": line["user_id"],
            "thread_id": line["thread_id"],
            "app_config": {"tool_output": {"fallback_max_chars": line["budget"]}},
        }
        response = respond(graph, line["tool"], line["args"], context)
        if "invalid_request" in line["response"]:
            assert json.loads(response).keys() == {"status", "detail"}
            response = response.partition(', "detail"')[0] + "}"
        assert response == line["response"], line["args"]
    assert len(recorded.CALLS) == 338
    assert CANARY not in caplog.text
