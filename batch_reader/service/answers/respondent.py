"""A LangChain chat model, as much of it as we use. Nothing of LangChain is imported."""

import asyncio
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import Any, NamedTuple

from batch_reader.conf import get_settings
from batch_reader.service.db.turns import Turn, Turns
from batch_reader.service.table.replies import Usage

# Without callbacks, a reply reaches neither the graph's stream nor its history.
_CONFIG = {"callbacks": [], "tags": ["nostream"], "run_name": "ask_batch"}
_IDENTIFYING = ("model_name", "model", "model_id", "deployment_name", "openai_api_base", "base_url")
_ENDS_ALL = (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN)
_SPENT_QUOTA = ("insufficient_quota", "credit balance is too low", "insufficient balance")
_ABOUT_ONE_REPORT = (400, 413, 422)  # Such as one that is too long.


class RequestTurns(Turns):
    def _may_run(self, turn: Turn, held_by_its_user: int) -> bool:
        return len(self.running) < get_settings().ASK_AT_ONCE


request_turns = RequestTurns()


class Said(NamedTuple):
    text: str
    was_cut_off: bool


class RequestFailed(Exception):
    """A provider's own words can quote a key or an address, so only these are kept."""

    def __init__(self, error: Exception) -> None:
        self.status = _status_of(error)
        super().__init__(f"{type(error).__name__} {self.status or ''}".strip())
        said = f"{error} {getattr(error, 'code', '')}".lower()
        is_spent = any(words in said for words in _SPENT_QUOTA)
        self.ends_all = self.status in _ENDS_ALL or is_spent
        self.is_about_one_report = self.status in _ABOUT_ONE_REPORT


@dataclass(frozen=True)
class Respondent:
    model: Any
    # For a caller that does not await. A model's async client belongs to the caller's event loop.
    uses_threads: bool = False

    @cached_property
    def identity(self) -> list[str]:
        """What tells it from another model. It must not change from one process to the next."""
        model = getattr(self.model, "bound", self.model)  # Under `bind` or `with_retry`.
        address = getattr(getattr(model, "root_client", None), "base_url", None)
        named = (getattr(model, name, None) for name in _IDENTIFYING)
        plain = [each for each in named if isinstance(each, str)]
        # One with no name at all is only ever the same as itself.
        return [type(model).__qualname__, str(address), *(plain or [str(id(model))])]

    async def reply_to(self, messages: list[tuple[str, str]], usage: Usage) -> Said:
        usage.requests += 1
        try:
            async with asyncio.timeout(get_settings().ASK_REQUEST_SECONDS):
                if self.uses_threads:
                    message = await asyncio.wrap_future(self._in_a_thread(messages))
                else:
                    message = await self.model.ainvoke(messages, dict(_CONFIG))
        except Exception as error:  # Each provider has its own kinds.
            raise RequestFailed(error) from None
        tokens = message.usage_metadata or {}
        usage.input_tokens += tokens.get("input_tokens", 0)
        usage.output_tokens += tokens.get("output_tokens", 0)
        ending = message.response_metadata
        reason = ending.get("finish_reason") or ending.get("stop_reason") or ""
        return Said(str(message.text), str(reason).lower() in ("length", "max_tokens"))

    def _in_a_thread(self, messages: list[tuple[str, str]]) -> Future[Any]:
        """A daemon, since a request that was given up must not keep the process from ending."""
        future = Future[Any]()

        def request() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self.model.invoke(messages, dict(_CONFIG)))
                except Exception as error:
                    future.set_exception(error)

        threading.Thread(target=request, daemon=True, name="batch-reader-ask").start()
        return future


def _status_of(error: Exception) -> int | None:
    response = getattr(error, "response", None)
    for holder, name in ((error, "status_code"), (response, "status_code"), (error, "code")):
        if isinstance(status := getattr(holder, name, None), int):
            return int(status)
    return None
