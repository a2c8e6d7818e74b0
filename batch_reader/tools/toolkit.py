from collections.abc import Sequence
from typing import Any

from langchain_core.tools import BaseTool, BaseToolkit
from pydantic import ConfigDict, Field, InstanceOf, PositiveInt, field_validator

from batch_reader.service import BatchReader, Scope
from batch_reader.tools import wording
from batch_reader.tools.base import BatchTool
from batch_reader.tools.batches import ListBatches
from batch_reader.tools.items import ListBatchItems
from batch_reader.tools.read import ReadBatchResult
from batch_reader.tools.search import SearchBatchResults
from batch_reader.tools.summary import SummarizeBatch

# In the order in which a model should reach for them.
_TOOLS: dict[str, type[BatchTool]] = {
    tool.model_fields["name"].default: tool
    for tool in (ListBatches, SummarizeBatch, ListBatchItems, SearchBatchResults, ReadBatchResult)
}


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
        if unknown := set(names or ()) - _TOOLS.keys():
            raise ValueError(f"no tool is named {min(unknown)!r}; choose from {', '.join(_TOOLS)}")
        return names

    def get_tools(self) -> list[BaseTool]:
        return [
            tool(
                reader=self.reader,
                scope=self.scope,
                response_limit=self.response_limit,
                output_budget=self.output_budget,
            )
            for tool in self._included()
        ]

    @property
    def guidance(self) -> str:
        """Text for the lead agent's system prompt, about these tools alone."""
        points = [
            *(tool.guidance for tool in self._included()),
            wording.STATUSES,
            wording.NO_POLLING,
            wording.UNTRUSTED,
            wording.NOT_ACCEPTANCE,
            wording.BULK_WORK,
        ]
        heading = "To answer questions about a batch's stored results in few tool calls:"
        return "\n- ".join([heading, *points])

    def _included(self) -> list[type[BatchTool]]:
        names = _TOOLS if self.include is None else self.include
        return [tool for name, tool in _TOOLS.items() if name in names]
