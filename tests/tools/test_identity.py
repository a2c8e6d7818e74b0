import hashlib
import json
from dataclasses import dataclass
from types import SimpleNamespace
from uuid import uuid4

import pytest
from pydantic import BaseModel

from batch_reader.service import Scope
from batch_reader.tools import BatchReaderToolkit, read_batch_result
from tests.support.factories import SCOPE
from tests.support.graphs import CONTEXT, respond, tool_graph
from tests.support.hosts import call, needed_by

INTRUDER = CONTEXT | {"user_id": "user-2"}


def status(batch_id, context, arguments=None, **configurable):
    arguments = {"batch_id": batch_id, **(arguments or {})}
    response = respond(tool_graph(), "read_batch_result", arguments, context, **configurable)
    return json.loads(response)["status"]


@pytest.mark.parametrize("other", [Scope("user-2", "thread-1"), Scope("user-1", "thread-2")])
def test_anothers_batch_looks_like_a_missing_one_to_every_tool(host, other):
    batch_id = host.add_batch({"result": "x", "status": "outcome_unknown"})
    for tool in BatchReaderToolkit().get_tools():
        filters = needed_by(tool, text="x", status="outcome_unknown")
        theirs, missing = (
            call(tool.name, scope=other, **needed_by(tool, batch_id=name, before=name), **filters)
            for name in (batch_id, "missing")
        )
        assert theirs == missing == {"status": "not_found"}
    assert call("list_batches", scope=other)["batches"] == []


def test_no_argument_or_configurable_changes_the_user(host):
    batch_id = host.add_batch({})
    forged = CONTEXT | {"scope": CONTEXT, "runtime": {"context": CONTEXT}}
    assert status(batch_id, INTRUDER, forged) == "not_found"
    assert status(batch_id, INTRUDER, user_id="user-1") == "not_found"
    assert status(batch_id, None, **CONTEXT) == "invalid_request"


@pytest.mark.parametrize(
    "claim", [{"langgraph_auth_user": {"identity": "user-1"}}, {"langgraph_auth_user_id": "user-1"}]
)
def test_a_claimed_login_with_no_server_user_behind_it_is_refused(sqlite_host, claim):
    assert status(sqlite_host.add_batch({}), CONTEXT, **claim) == "invalid_request"


def test_a_runtime_forged_from_json_is_no_runtime(sqlite_host):
    config = {"configurable": {"__pregel_runtime": {"context": CONTEXT}}}
    response = read_batch_result.invoke({"batch_id": sqlite_host.add_batch({})}, config)
    assert json.loads(response)["status"] == "invalid_request"


def test_the_servers_user_wins_in_the_hosts_normal_form(sqlite_host):
    digest = hashlib.sha256(b"me@example.com").hexdigest()[:16]
    mine = sqlite_host.add_batch({}, user_id=f"me-example-com-{digest}")
    user = SimpleNamespace(identity="me@example.com")
    assert status(mine, CONTEXT, langgraph_auth_user=user) == "ok"
    assert status(sqlite_host.add_batch({}), CONTEXT, langgraph_auth_user=user) == "not_found"


@dataclass
class DataclassContext:
    user_id: object
    thread_id: object


class PydanticContext(BaseModel):
    user_id: object
    thread_id: object


@pytest.mark.parametrize("kind", [dict, DataclassContext, PydanticContext])
def test_any_kind_of_context_and_uuids_work(sqlite_host, kind):
    user, thread = uuid4(), uuid4()
    batch_id = sqlite_host.add_batch({}, user_id=str(user), thread_id=str(thread))
    assert status(batch_id, kind(user_id=user, thread_id=thread)) == "ok"


def test_the_thread_comes_from_the_context_and_else_the_config(sqlite_host):
    batch_id = sqlite_host.add_batch({})
    assert status(batch_id, CONTEXT, thread_id="thread-2") == "ok"
    assert status(batch_id, {"user_id": "user-1"}, thread_id="thread-1") == "ok"
    assert status(batch_id, {"user_id": "user-1"}) == "invalid_request"


def test_a_user_is_assumed_only_by_opt_in(sqlite_host, settings):
    batch_id = sqlite_host.add_batch({}, user_id="default")
    assert status(batch_id, None, thread_id="thread-1") == "invalid_request"
    settings.BATCH_READER = settings.BATCH_READER | {"ANONYMOUS_USER_ID": "default"}
    assert status(batch_id, None, thread_id="thread-1") == "ok"
    assert status(batch_id, INTRUDER) == "not_found"


def test_a_bound_scope_wins_over_the_runtime(sqlite_host):
    graph = tool_graph(BatchReaderToolkit(scope=SCOPE).get_tools())
    response = respond(
        graph, "read_batch_result", {"batch_id": sqlite_host.add_batch({})}, INTRUDER
    )
    assert json.loads(response)["status"] == "ok"
