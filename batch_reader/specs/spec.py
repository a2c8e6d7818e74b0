"""What the tools share: their schema, their budget and their errors."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from batch_reader.presentation.exports.saving import Folder
from batch_reader.service import BatchReader, ReaderError, Unavailable, arguments
from batch_reader.service.arguments import Argument
from batch_reader.service.db.calls import aperform, blocking, in_steps
from batch_reader.service.errors import unavailable
from batch_reader.service.scopes import Viewer, user_of
from batch_reader.service.session import Session
from batch_reader.service.table.replies import Usage
from batch_reader.specs import wording
from batch_reader.specs.budget import response_limit
from batch_reader.specs.responses import encode, error_response

LIMIT = arguments.Integer("limit", 1, 20, default=10)  # The host's bounds on a page.
THE_BATCH: dict[Argument[Any], str] = {arguments.BATCH_ID: "Its exact id."}


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Who calls and under which limits. An adapter takes this from its runtime."""

    reader: BatchReader
    viewer: Callable[[], Viewer]  # Asked only once the arguments have passed.
    own_limit: int | None = None
    tool_output: Callable[[], Any] = lambda: None  # The host's settings of that name.
    model: Callable[[], Any] = lambda: None
    folder: Callable[[Viewer], Folder] | None = None
    can_ask: bool = False  # It also has `ask_batch`.
    seconds: float = math.inf  # That it can wait for a model.
    usage: Usage = field(default_factory=Usage)  # What the call has spent on the model.

    @property
    def user(self) -> str:
        with suppress(ImproperlyConfigured, ReaderError):  # The call itself reports these.
            return user_of(self.viewer())
        return ""


@dataclass(frozen=True)
class ToolCall:
    """One call, as an answer needs it."""

    caller: Caller
    session: Session
    budget: int
    ignored: list[str]
    blocks: bool = False  # Its caller does not await it.

    def ok(self, fields: Mapping[str, Any], *, spaced: bool = False) -> str:
        ignored = {"ignored": self.ignored} if self.ignored else {}
        return encode({"status": "ok", **fields, **ignored}, spaced=spaced)


@dataclass(frozen=True)
class ToolResponse:
    text: str
    is_error: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Spec:
    name: str
    purpose: str
    guidance: str
    arguments: Mapping[Argument[Any], str]
    # Understood, but not worth their room in every request: `where` can say the same.
    unlisted: tuple[Argument[Any], ...] = ()
    answer: Callable[..., Any]  # From a `ToolCall` and clean arguments to the `ok` response.

    def description(self, reach: str = wording.IN_A_THREAD) -> str:
        text = self.purpose
        if reach != wording.IN_A_THREAD and wording.REACH not in text:
            text += f" It reads {wording.REACH}."
        return text.replace(wording.REACH, reach)

    @property
    def schema(self) -> dict[str, Any]:
        properties = {
            each.name: each.schema | {"description": f"{text} {each.hint}".strip()}
            for each, text in self.arguments.items()
        }
        required = [each.name for each in self.arguments if each.required]
        return {"type": "object", "properties": properties, "required": required}

    @property
    def is_read_only(self) -> bool:
        return True

    def respond(self, caller: Caller, given: Mapping[str, Any]) -> ToolResponse:
        """The response to whatever arguments a model gave."""
        budget = 0
        try:
            budget = self._budget(caller)
            call, clean = self._call(caller, given, budget)
            return ToolResponse(self.answer(call, **clean))
        except (ImproperlyConfigured, ReaderError) as error:
            return _refusal(error, budget)

    async def arespond(self, caller: Caller, given: Mapping[str, Any]) -> ToolResponse:
        try:
            return await aperform(partial(self.respond, caller, given), caller.user)
        except Unavailable as error:
            return _refusal(error, 0)

    def _budget(self, caller: Caller) -> int:
        return response_limit(self.name, caller.own_limit, caller.tool_output())

    def _call(
        self, caller: Caller, given: Mapping[str, Any], budget: int
    ) -> tuple[ToolCall, dict[str, Any]]:
        taken = (*self.arguments, *self.unlisted)
        known = [argument.name for argument in taken]
        has_extras = not given.keys() <= set(known)
        if has_extras:  # A misspelt name explains why an argument is missing.
            arguments.ignored(given, known)
        clean = arguments.parse_all(taken, given)
        session = caller.reader.session(caller.viewer())
        ignored = session.ignored(given, known, clean.get("batch_id")) if has_extras else []
        return ToolCall(caller, session, budget, ignored), clean


class LongSpec(Spec):
    """One that asks a model or saves a file. Its `answer` is async, and makes several reads."""

    @property
    def is_read_only(self) -> bool:
        return False

    def respond(self, caller: Caller, given: Mapping[str, Any]) -> ToolResponse:
        return blocking(partial(self.arespond, caller, given, blocks=True))

    async def arespond(
        self, caller: Caller, given: Mapping[str, Any], *, blocks: bool = False
    ) -> ToolResponse:
        budget = 0
        try:
            budget = await in_steps(partial(self._budget, caller))
            call, clean = await in_steps(partial(self._call, caller, given, budget))
            return ToolResponse(await self.answer(replace(call, blocks=blocks), **clean))
        except (ImproperlyConfigured, ReaderError) as error:
            return _refusal(error, budget)


def _refusal(error: ImproperlyConfigured | ReaderError, budget: int) -> ToolResponse:
    known = error if isinstance(error, ReaderError) else unavailable(error)
    return ToolResponse(error_response(known, budget), is_error=True)
