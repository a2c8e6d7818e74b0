from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.messages import SystemMessage
from langchain_core.tools import BaseTool

from batch_reader.specs import guidance, wording
from batch_reader.specs.spec import Spec

_SUBMITS_A_BATCH = "batch_task"


class Guidance(AgentMiddleware):
    """Tells the model how to use those of our tools that it has, and how to set a batch up."""

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], Any]) -> Any:
        return handler(_with_guidance(_with_fixed_labels(request)))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[Any]]
    ) -> Any:
        return await handler(_with_guidance(_with_fixed_labels(request)))


def _with_fixed_labels(request: ModelRequest) -> ModelRequest:
    def extended(tool: Any) -> Any:
        is_the_one = isinstance(tool, BaseTool) and tool.name == _SUBMITS_A_BATCH
        if not is_the_one or wording.FIXED_LABELS in tool.description:
            return tool
        return tool.model_copy(
            update={"description": f"{tool.description}\n\n{wording.FIXED_LABELS}"}
        )

    return request.override(tools=list(map(extended, request.tools)))


def _with_guidance(request: ModelRequest) -> ModelRequest:
    # Not by name: DeerFlow has two tools of its own with the names of ours.
    specs = {
        it.name: it for tool in request.tools if isinstance(it := getattr(tool, "spec", None), Spec)
    }
    if not specs:
        return request
    text, message = guidance(specs.values()), request.system_message or SystemMessage("")
    if wording.SAVING in text:
        text += f" {wording.NOT_PRESENTED}"
    if text in message.text:
        return request
    if isinstance(message.content, str):
        content: Any = f"{message.content}\n\n{text}".lstrip()
    else:
        content = [*message.content, {"type": "text", "text": text}]
    return request.override(system_message=message.model_copy(update={"content": content}))
