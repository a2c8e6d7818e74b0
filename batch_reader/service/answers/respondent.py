"""A LangChain chat model, as much of it as we use. Nothing of LangChain is imported."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import Any, NamedTuple

from batch_reader.service.answers.questions import Messages
from batch_reader.service.text.folding import UNSPACED

# Without callbacks, a reply reaches neither the graph's stream nor its history.
_CONFIG = {"callbacks": [], "tags": ["nostream"], "run_name": "ask_batch"}
_IDENTIFYING = ("model_name", "model", "model_id", "deployment_name", "openai_api_base", "base_url")
_WRAPPED = {"bound", "default", "runnable"}  # Where LangChain's wrappers keep the model.
_NOT_REALLY_ASYNC = ("BaseChatModel._agenerate", "SimpleChatModel._agenerate")
_ENDINGS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
# A streaming client joins the endings of its chunks.
_NORMAL_ENDING = re.compile(r"(?:stop(?:_sequence)?|end(?:_turn)?|eos(?:_token)?|completed?)*")
_ABOUT_ONE_REPORT = (400, 403, 413, 422)  # It may be too long, or moderated.
_THROTTLED = (429, 503, 529)
_BYTES_A_TOKEN = 3.5  # Roughly, in any script.
_AT_LEAST_A_TOKEN = re.compile(rf"[^\W{UNSPACED}]++|[{UNSPACED}]{{3}}")
_SMALLEST_CONTEXT = 1_000  # No server cuts a prompt to fewer tokens.


class Failure(NamedTuple):
    cause: str  # In our own words: a provider's can quote a key or an address.
    is_passing: bool = False  # Nothing says that the same request would fail again.
    status: int | None = None

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        status = _status_of(error) or _status_of(error.__cause__)  # Google's client wraps it.
        cause = f"{type(error).__name__} {status or ''}".strip()
        return cls(cause, status not in _ABOUT_ONE_REPORT, status)

    @property
    def ends_all(self) -> bool:
        return self.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED)

    @property
    def is_a_throttle(self) -> bool:
        return self.status in _THROTTLED


class Said(NamedTuple):
    text: str
    ended_normally: bool
    saw_it_all: bool  # False if the server cut the prompt.
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Respondent:
    model: Any
    blocks: bool = False  # Its caller does not await.

    @cached_property
    def _layers(self) -> list[Any]:
        """From the outermost wrapper, such as that of `bind`, to the model itself."""
        layers = [self.model]
        while wrapped := _WRAPPED & vars(layers[-1]).keys():
            layers.append(getattr(layers[-1], min(wrapped)))
        return layers

    @cached_property
    def identity(self) -> list[str]:
        """What tells it from another model. It must not change from one process to the next."""
        *wrappers, model = self._layers
        address = getattr(getattr(model, "root_client", None), "base_url", None)
        named = (getattr(model, name, None) for name in _IDENTIFYING)
        # One with no name at all is only ever the same as itself.
        names = [name for name in named if isinstance(name, str)] or [str(id(model))]
        options = [getattr(model, "num_ctx", None)]
        for wrapper in map(vars, wrappers):
            options += [wrapper.get("kwargs"), (wrapper.get("config") or {}).get("configurable")]
        given = [json.dumps(option, sort_keys=True, default=repr) for option in options if option]
        return [type(model).__qualname__, str(address), *names, *given]

    @cached_property
    def needs_a_thread(self) -> bool:
        """An async client belongs to one event loop. Without one, LangChain takes the host's
        threads, and cannot stop a request."""
        generate = getattr(self._layers[-1], "_agenerate", None)
        return self.blocks or getattr(generate, "__qualname__", "") in _NOT_REALLY_ASYNC

    def reply_to(self, messages: Messages) -> Said | Failure:
        try:
            message = self.model.invoke(messages, dict(_CONFIG))
        except Exception as error:  # Each provider has its own kinds.
            return Failure.of(error)
        return _said(message, messages)

    async def areply_to(self, messages: Messages) -> Said | Failure:
        try:
            message = await self.model.ainvoke(messages, dict(_CONFIG))
        except Exception as error:
            return Failure.of(error)
        return _said(message, messages)


def rough_tokens(messages: Messages) -> int:
    return round(sum(len(text.encode()) for _, text in messages) / _BYTES_A_TOKEN)


def _said(message: Any, messages: Messages) -> Said:
    about, tokens = message.response_metadata, message.usage_metadata or {}
    ending = next(filter(None, map(about.get, _ENDINGS)), "")
    is_ollama = "done_reason" in about or about.get("system_fingerprint") == "fp_ollama"
    seen = tokens.get("input_tokens", 0)
    return Said(
        text=str(message.text),
        ended_normally=bool(_NORMAL_ENDING.fullmatch(str(ending).lower())),
        saw_it_all=seen < _SMALLEST_CONTEXT or not _was_cut(messages, seen, is_ollama=is_ollama),
        input_tokens=seen,
        output_tokens=tokens.get("output_tokens", 0),
    )


def _was_cut(messages: Messages, seen: int, *, is_ollama: bool) -> bool:
    """Only the count of tokens shows it: too few for the words, or just a context's length."""
    if is_ollama and (seen + 1) % 1_024 <= 1:
        return True
    return seen < sum(len(_AT_LEAST_A_TOKEN.findall(text)) for _, text in messages)


def _status_of(error: BaseException | None) -> int | None:
    response = getattr(error, "response", None)
    for holder, name in ((error, "status_code"), (response, "status_code"), (error, "code")):
        if isinstance(status := getattr(holder, name, None), int):
            return int(status)
    return None
