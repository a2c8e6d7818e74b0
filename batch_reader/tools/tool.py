"""A tool spec as a LangChain tool."""

from functools import partial
from typing import Any, Self

from langchain_core.tools import BaseTool
from pydantic import Field

from batch_reader.presentation.exports.saving import folder_in
from batch_reader.service import BatchReader
from batch_reader.specs.spec import Caller, Spec
from batch_reader.tools.runtime import current_output_budget, current_scope


class BatchTool(BaseTool):
    spec: Any = Field(exclude=True, repr=False)  # A host may rename the tool.
    reader: BatchReader = Field(default_factory=BatchReader, exclude=True, repr=False)
    scope: Any = Field(default=None, exclude=True, repr=False)
    response_limit: int | None = None
    output_budget: Any = Field(default=None, exclude=True, repr=False)
    model: Any = Field(default=None, exclude=True, repr=False)
    output_dir: Any = Field(default=None, exclude=True, repr=False)
    can_ask: bool = Field(default=False, exclude=True, repr=False)

    @classmethod
    def of(cls, spec: Spec, **bound: Any) -> Self:
        # JSON Schema and not a pydantic model, so that LangChain hands the arguments over as
        # they came. It would turn `true` into 1, and raise on "abc".
        schema = {"title": spec.name, **spec.schema}
        text = spec.description()
        return cls(name=spec.name, spec=spec, description=text, args_schema=schema, **bound)

    def _caller(self) -> Caller:
        return Caller(
            reader=self.reader,
            viewer=lambda: self.scope or current_scope(),
            own_limit=self.response_limit,
            tool_output=lambda: (
                current_output_budget() if self.output_budget is None else self.output_budget
            ),
            model=lambda: self.model,
            can_ask=self.can_ask,
            folder=self.output_dir
            and partial(folder_in, self.output_dir, is_shared=self.scope is None),
        )

    # `self` is positional-only because a model may send an argument of that name.
    def _run(self, /, **given: Any) -> Any:
        return self.spec.respond(self._caller(), given).text

    async def _arun(self, /, **given: Any) -> Any:
        return (await self.spec.arespond(self._caller(), given)).text
