"""What the five tools share: arguments, identity, budget, errors and the async path."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from django.core.exceptions import ImproperlyConfigured
from langchain_core.tools import BaseTool
from pydantic import Field

from batch_reader.service import BatchReader, ReaderError, Scope, Unavailable
from batch_reader.service.arguments import BATCH_ID, Argument, Integer
from batch_reader.service.connections import unavailable
from batch_reader.service.threads import in_thread
from batch_reader.tools.budget import response_limit
from batch_reader.tools.responses import error_response
from batch_reader.tools.runtime import current_output_budget, current_scope

LIMIT = Integer("limit", 1, 20, default=10)  # The host's bounds on a page.
THE_BATCH: dict[Argument[Any], str] = {BATCH_ID: "The batch's id, exactly as it was given to you."}


class BatchTool(BaseTool):
    """A subclass names its arguments and writes `answer`."""

    arguments: ClassVar[Mapping[Argument[Any], str]]
    guidance: ClassVar[str]

    reader: BatchReader = Field(default_factory=BatchReader, exclude=True, repr=False)
    scope: Any = Field(default=None, exclude=True, repr=False)
    response_limit: int | None = None
    output_budget: Any = Field(default=None, exclude=True, repr=False)

    def __init__(self, **fields: Any) -> None:
        # JSON Schema and not a pydantic model, so that LangChain hands the arguments over as
        # they came. It would turn `true` into 1, and raise on "abc".
        schema = {
            "title": type(self).model_fields["name"].default,
            "type": "object",
            "properties": {
                argument.name: argument.schema | {"description": description}
                for argument, description in self.arguments.items()
            },
            "required": [argument.name for argument in self.arguments if argument.required],
        }
        super().__init__(**{"args_schema": schema, **fields})

    @abstractmethod
    def answer(self, scope: Scope, budget: int, *args: Any, **kwargs: Any) -> str:
        """The `ok` response to clean arguments, in at most `budget` characters."""

    def respond(self, given: Mapping[str, Any]) -> str:
        """The response to whatever arguments a model gave."""
        budget = 0
        try:
            tool_output = (
                current_output_budget() if self.output_budget is None else self.output_budget
            )
            budget = response_limit(self.name, self.response_limit, tool_output)
            clean = {each.name: each.parse(given.get(each.name)) for each in self.arguments}
            return self.answer(self.scope or current_scope(), budget, **clean)
        except ImproperlyConfigured as error:
            return error_response(unavailable(error), budget)
        except ReaderError as error:
            return error_response(error, budget)

    # `self` is positional-only because a model may send an argument of that name.
    def _run(self, /, **given: Any) -> str:
        return self.respond(given)

    async def _arun(self, /, **given: Any) -> str:
        try:
            return await in_thread(partial(self.respond, given))
        except Unavailable as error:
            return error_response(error, 0)
