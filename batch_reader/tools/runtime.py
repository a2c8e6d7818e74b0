"""What the graph's runtime says: who is calling, and under which output budget."""

import hashlib
import re
from typing import Any
from uuid import UUID

from langchain_core.runnables import ensure_config

from batch_reader.conf import get_settings
from batch_reader.deerflow.config import running_config
from batch_reader.service import InvalidRequest, Scope
from batch_reader.specs.budget import member

try:
    from langgraph.runtime import get_runtime
except ImportError:  # Tools with a bound scope work without LangGraph.
    get_runtime = None  # type: ignore[assignment]

_CLAIMED_USER_KEYS = ("langgraph_auth_user", "langgraph_auth_user_id")


def current_scope() -> Scope:
    """A part that is missing stays empty, and the service refuses that."""
    runtime = _current_runtime()
    context = getattr(runtime, "context", None)
    configurable = ensure_config().get("configurable", {})
    user = getattr(getattr(runtime, "server_info", None), "user", None)
    # A client can set configurables, so none of them ever names the user.
    if user is None and any(configurable.get(key) not in (None, "") for key in _CLAIMED_USER_KEYS):
        raise InvalidRequest("the user", "authenticated by the server, not named in the config")
    return Scope(
        user_id=_as_stored(_id(member(user, "identity")))
        or _id(member(context, "user_id"))
        or _id(get_settings().ANONYMOUS_USER_ID),
        thread_id=_id(member(context, "thread_id")) or _id(configurable.get("thread_id")),
    )


def current_output_budget() -> Any:
    context = getattr(_current_runtime(), "context", None)
    # The embedded client puts no config into the context.
    return member(member(context, "app_config") or running_config(), "tool_output")


def _current_runtime() -> object:
    # Callers use getattr on this, never `member`: a client's dict must not pass for a runtime.
    try:
        return get_runtime() if get_runtime is not None else None
    except (RuntimeError, KeyError):  # Outside a graph.
        return None


def _id(value: object) -> str:
    return str(value) if isinstance(value, str | UUID) or type(value) is int else ""


def _as_stored(identity: str) -> str:
    """The host's normal form of an identity that LangGraph Server authenticated."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "-", identity)
    if safe == identity:
        return identity
    return f"{safe}-{hashlib.sha256(identity.encode(errors='surrogatepass')).hexdigest()[:16]}"
