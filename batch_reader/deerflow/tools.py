"""The tools that ask or save, as DeerFlow runs them: with its models and the thread's workspace."""

import sys
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langgraph.prebuilt import ToolRuntime

import batch_reader.standalone  # noqa: F401 - sets Django up
from batch_reader import environment
from batch_reader.conf import get_settings
from batch_reader.presentation.exports.saving import Folder
from batch_reader.service.errors import Explained, InvalidRequest, logger
from batch_reader.specs import specs_for
from batch_reader.specs.budget import member
from batch_reader.specs.spec import Caller
from batch_reader.tools.tool import BatchTool

# Not `outputs`, where a new file fails the run unless the model presents it.
_WORKSPACE = PurePosixPath("/mnt/user-data/workspace")


def _takes_the_runtime(runtime: ToolRuntime) -> None:
    """LangGraph reads this signature, and so adds `runtime` to a call's arguments."""


class HostTool(BatchTool):
    func: Any = _takes_the_runtime

    @cached_property
    def _injected_args_keys(self) -> frozenset[str]:
        return frozenset({"runtime"})  # Or callbacks would get the whole conversation with it.

    def _run(self, /, runtime: Any = None, **given: Any) -> Any:
        caller = self._in_the_host(runtime)
        return self._message(self.spec.respond(caller, given).text, caller, runtime)

    async def _arun(self, /, runtime: Any = None, **given: Any) -> Any:
        caller = self._in_the_host(runtime)
        return self._message((await self.spec.arespond(caller, given)).text, caller, runtime)

    def _in_the_host(self, runtime: Any) -> Caller:
        trusted = runtime if isinstance(runtime, ToolRuntime) else None  # Not a model's argument.
        specs = (getattr(tool, "spec", None) for tool in getattr(trusted, "tools", ()))
        return replace(
            self._caller(),
            model=partial(_model, trusted),
            folder=lambda _: _workspace(trusted),
            can_ask=_SPECS["ask_batch"] in specs,
        )

    def _message(self, text: str, caller: Caller, runtime: Any) -> Any:
        """DeerFlow adds a tool's tokens to the run's budget only if its message carries them."""
        usage = caller.usage
        if not (usage.total_tokens and isinstance(runtime, ToolRuntime)):
            return text
        tokens = {
            name: getattr(usage, name) for name in ("input_tokens", "output_tokens", "total_tokens")
        }
        _count_in_a_subagent(runtime, tokens)
        return ToolMessage(
            text,
            name=self.name,
            tool_call_id=runtime.tool_call_id,
            additional_kwargs={"subagent_token_usage": tokens},
        )


def _count_in_a_subagent(runtime: ToolRuntime, tokens: dict[str, int]) -> None:
    """A subagent's messages are not read for tokens. A callback collects them for its run."""
    module = sys.modules.get("deerflow.subagents.token_collector")
    collector = getattr(module, "SubagentTokenCollector", None)
    spent = LLMResult(generations=[[ChatGeneration(message=AIMessage("", usage_metadata=tokens))]])
    for handler in getattr(runtime.config.get("callbacks"), "handlers", ()):
        if collector and isinstance(handler, collector):
            handler.on_llm_end(spent, run_id=uuid4())


def _model(runtime: ToolRuntime | None) -> Any:
    runs_own = runtime and runtime.config.get("metadata", {}).get("model_name")
    name = environment.variable("MODEL") or (None if runs_own == "default" else runs_own)
    cap = {"max_tokens": get_settings().ASK_OUTPUT_TOKENS}
    try:
        create = import_module("deerflow.models").create_chat_model
        return create(name, thinking_enabled=False, attach_tracing=False, model_overrides=cap)
    except Exception as error:  # Its words may quote the model's key.
        logger.error("DeerFlow's model %r cannot be set up: %s", name, type(error).__name__)
        raise Explained(f"The model cannot be set up: {type(error).__name__}.") from None


def _workspace(runtime: ToolRuntime | None) -> Folder:
    path = member(member(runtime and runtime.state, "thread_data"), "workspace_path")
    # The agent's own commands can put a link there.
    if not path or Path(path).is_symlink():
        raise InvalidRequest("save_as", "left out: this run has no workspace folder")
    return Folder(Path(path), _WORKSPACE)


_SPECS = specs_for(asks=True, saves=True)
summarize_batch = HostTool.of(_SPECS["summarize_batch"])
tabulate_batch = HostTool.of(_SPECS["tabulate_batch"])
ask_batch = HostTool.of(_SPECS["ask_batch"])
