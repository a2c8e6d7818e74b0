from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.messages import SystemMessage

from batch_reader.specs import SPECS, guidance


class Guidance(AgentMiddleware):
    """Adds to the system message the guidance for those of our tools that the agent has."""

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], Any]) -> Any:
        return handler(_with_guidance(request))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[Any]]
    ) -> Any:
        return await handler(_with_guidance(request))


def _with_guidance(request: ModelRequest) -> ModelRequest:
    # Not by name alone: DeerFlow has two tools of its own with the names of ours.
    ours = {getattr(tool, "spec_name", None) for tool in request.tools}
    if not (names := [name for name in SPECS if name in ours]):
        return request
    text, message = guidance(names), request.system_message or SystemMessage("")
    if text in message.text:
        return request
    if isinstance(message.content, str):
        content: Any = f"{message.content}\n\n{text}".lstrip()
    else:
        content = [*message.content, {"type": "text", "text": text}]
    return request.override(system_message=message.model_copy(update={"content": content}))
