from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from langchain_core.tools import BaseTool, BaseToolkit
from pydantic import ConfigDict, Field, InstanceOf, PositiveInt, model_validator

from batch_reader.service import BatchReader, Scope
from batch_reader.specs import ask, guidance, specs_for
from batch_reader.specs.spec import Spec
from batch_reader.tools.tool import BatchTool


class BatchReaderToolkit(BaseToolkit):
    """The batch tools, bound to a reader, and optionally to a scope, budget, model and folder."""

    # A misspelt `scope` must not fall back to the runtime's in silence.
    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    reader: BatchReader = Field(default_factory=BatchReader)
    scope: InstanceOf[Scope] | None = None
    response_limit: PositiveInt | None = None
    output_budget: Any = None
    include: Sequence[str] | None = None
    model: Any = None  # A chat model, which adds `ask_batch`.
    output_dir: Path | Callable[[Scope], Any] | None = None  # Adds `save_as`.

    @model_validator(mode="after")
    def _includes_our_tools(self) -> Self:
        if unknown := set(self.include or ()) - self._specs().keys():
            needs = ", and ask_batch with a model" if self.model is None else ""
            raise ValueError(
                f"no tool is named {min(unknown)!r}; choose from {', '.join(self._specs())}{needs}"
            )
        return self

    def get_tools(self) -> list[BaseTool]:
        bound = {name: value for name, value in self if name != "include"}
        can_ask = any(spec.name == ask.SPEC.name for spec in self._included())
        return [BatchTool.of(spec, can_ask=can_ask, **bound) for spec in self._included()]

    @property
    def guidance(self) -> str:
        """Text for the lead agent's system prompt, about these tools alone."""
        return guidance(self._included())

    def _specs(self) -> dict[str, Spec]:
        return specs_for(asks=self.model is not None, saves=self.output_dir is not None)

    def _included(self) -> list[Spec]:
        return [
            it for it in self._specs().values() if self.include is None or it.name in self.include
        ]
