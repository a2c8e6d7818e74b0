from collections.abc import Sequence
from typing import Any

from langchain_core.tools import BaseTool, BaseToolkit
from pydantic import ConfigDict, Field, InstanceOf, PositiveInt, field_validator

from batch_reader.service import BatchReader, Scope
from batch_reader.specs import SPECS, guidance
from batch_reader.tools.tool import BatchTool


class BatchReaderToolkit(BaseToolkit):
    """The batch tools, bound to a reader and optionally to a scope and a budget."""

    # A misspelt `scope` must not fall back to the runtime's in silence.
    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    reader: BatchReader = Field(default_factory=BatchReader)
    scope: InstanceOf[Scope] | None = None
    response_limit: PositiveInt | None = None
    output_budget: Any = None
    include: Sequence[str] | None = None

    @field_validator("include")
    @classmethod
    def _names_our_tools(cls, names: Sequence[str] | None) -> Sequence[str] | None:
        if unknown := set(names or ()) - SPECS.keys():
            raise ValueError(f"no tool is named {min(unknown)!r}; choose from {', '.join(SPECS)}")
        return names

    def get_tools(self) -> list[BaseTool]:
        return [
            BatchTool.named(
                name,
                reader=self.reader,
                scope=self.scope,
                response_limit=self.response_limit,
                output_budget=self.output_budget,
            )
            for name in self._included()
        ]

    @property
    def guidance(self) -> str:
        """Text for the lead agent's system prompt, about these tools alone."""
        return guidance(self._included())

    def _included(self) -> list[str]:
        return [name for name in SPECS if self.include is None or name in self.include]
