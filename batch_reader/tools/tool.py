"""A tool spec as a LangChain tool."""

from typing import Any

from langchain_core.tools import BaseTool
from pydantic import Field

from batch_reader.service import BatchReader
from batch_reader.specs import SPECS
from batch_reader.specs.spec import Caller
from batch_reader.tools.runtime import current_output_budget, current_scope


class BatchTool(BaseTool):
    spec_name: str  # A host may rename the tool.
    reader: BatchReader = Field(default_factory=BatchReader, exclude=True, repr=False)
    scope: Any = Field(default=None, exclude=True, repr=False)
    response_limit: int | None = None
    output_budget: Any = Field(default=None, exclude=True, repr=False)

    @classmethod
    def named(cls, name: str, **bound: Any) -> "BatchTool":
        spec = SPECS[name]
        # JSON Schema and not a pydantic model, so that LangChain hands the arguments over as
        # they came. It would turn `true` into 1, and raise on "abc".
        schema = {"title": name, **spec.schema}
        text = spec.description()
        return cls(name=name, spec_name=name, description=text, args_schema=schema, **bound)

    def _caller(self) -> Caller:
        return Caller(
            reader=self.reader,
            viewer=lambda: self.scope or current_scope(),
            own_limit=self.response_limit,
            tool_output=lambda: (
                current_output_budget() if self.output_budget is None else self.output_budget
            ),
        )

    # `self` is positional-only because a model may send an argument of that name.
    def _run(self, /, **given: Any) -> str:
        return SPECS[self.spec_name].respond(self._caller(), given).text

    async def _arun(self, /, **given: Any) -> str:
        return (await SPECS[self.spec_name].arespond(self._caller(), given)).text
