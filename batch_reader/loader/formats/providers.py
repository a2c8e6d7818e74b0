"""The result files of OpenAI's batches, whose form others share, and of Anthropic's."""

import re
from itertools import groupby
from typing import Any, Literal

import msgspec

from batch_reader.loader.contents import NO_TOKENS, Contents, Count, Item, as_text, without_nan
from batches.stored import decode_json

_ENDED_WELL = {None, "", "stop", "eos", "end_turn", "stop_sequence"}
_CALLED = {"tool_calls", "function_call", "tool_use"}
_HIT_ITS_LENGTH = {
    "length",
    "model_length",
    "max_tokens",
    "max_output_tokens",
    "model_context_window_exceeded",
}
_TEXTS = ("text", "output_text", "refusal")
_CALLS = ("tool_use", "function_call", "custom_tool_call")
_THINKING = re.compile(r"\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)  # Open models start so.


class _Part(msgspec.Struct, gc=False):
    """A block, a message or a tool call. The providers' forms differ little."""

    type: str | None = None
    text: str | None = None
    refusal: str | None = None
    content: Any = None  # A text, or parts. In a tool's result it can be anything.
    arguments: Any = None
    input: Any = None


class _ToolCall(msgspec.Struct, gc=False):
    function: _Part | None = None
    custom: _Part | None = None


class _Message(_Part, gc=False):
    tool_calls: list[_ToolCall] | None = None
    function_call: _Part | None = None


class _Choice(msgspec.Struct, gc=False):
    message: _Message | None = None
    text: str | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct, gc=False):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    total_tokens: Count | None = None
    # Anthropic counts these apart from its input_tokens, and the others within.
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None


class _Reply(msgspec.Struct, gc=False):
    model: str | None = None
    usage: _Usage | None = None
    choices: list[_Choice] | None = None  # Of a chat completion.
    output: list[_Part] | None = None  # Of a response, as are the next two.
    status: str | None = None
    incomplete_details: dict[str, Any] | None = None
    content: list[_Part] | None = None  # Of Anthropic's message, as is the next.
    stop_reason: str | None = None


class _Response(msgspec.Struct, gc=False):
    status_code: int = 200
    body: Any = None


class _OpenAILine(msgspec.Struct, gc=False):
    custom_id: str | int | float
    response: _Response | None = None
    error: Any = None


class _Result(msgspec.Struct, gc=False):
    type: Literal["succeeded", "errored", "canceled", "expired"]
    message: _Reply | None = None
    error: Any = None


class _AnthropicLine(msgspec.Struct, gc=False):
    custom_id: str | int | float
    result: _Result


class _Replies(Contents):
    def _succeeded(
        self, key: str, reply: _Reply, text: str, calls: list[_Part], ending: str | None
    ) -> Item:
        if thinking := _THINKING.match(text):
            text = text[thinking.end() :]
        if calls and text.strip():
            self.lacking["A tool call beside the text is left out of {}."] += 1
        elif calls:
            text = "\n".join(map(_arguments, calls))
        tokens = _tokens(reply.usage or _Usage())
        if None in tokens.values():
            self.lacking[NO_TOKENS] += 1
        is_cut = ending in _HIT_ITS_LENGTH
        return Item(
            item_key=key,
            status="succeeded",
            model_name=reply.model,
            result=text,
            result_truncated=is_cut,
            stop_reason=None if is_cut or ending in _ENDED_WELL or ending in _CALLED else ending,
            token_usage=tokens,
        )


class OpenAIResults(_Replies):
    expected = "a line of OpenAI's batch output"

    def item_of(self, record: Any) -> Item:
        line = msgspec.convert(without_nan(record), _OpenAILine, strict=False)
        key, response = as_text(line.custom_id), line.response
        if response and response.status_code >= 400:
            error = f"{response.status_code} {_cause(line.error or response.body)}".strip()
            return Item(item_key=key, status="failed", error=error)
        if line.error:
            error = _cause(line.error)
            status = "cancelled" if error.startswith("batch_cancelled") else "failed"
            return Item(item_key=key, status=status, error=error)
        if response is None:
            raise ValueError("expected a response or an error. Is this a request, or flattened?")
        reply = msgspec.convert(response.body, _Reply, strict=False)
        if response.body.get("error") or reply.status in ("failed", "cancelled"):
            return Item(
                item_key=key,
                status="cancelled" if reply.status == "cancelled" else "failed",
                error=_cause(response.body),
                model_name=reply.model,
                token_usage=reply.usage and _tokens(reply.usage),
            )
        if reply.choices is not None:
            return self._of_a_completion(key, reply, reply.choices or [_Choice()])
        if reply.output is not None:
            return self._of_a_response(key, reply, reply.output)
        raise ValueError(f"expected a model's replies, but these are {_other(response.body)}.")

    def _of_a_completion(self, key: str, reply: _Reply, choices: list[_Choice]) -> Item:
        if len(choices) > 1:
            self.lacking["Only the first of several replies is read in {}."] += 1
        choice = choices[0]
        message = choice.message or _Message(content=choice.text)
        calls = [call.function or call.custom for call in message.tool_calls or ()]
        return self._succeeded(
            key,
            reply,
            _text_of(message.content) or message.refusal or "",
            [call for call in (*calls, message.function_call) if call],
            "refusal" if message.refusal else choice.finish_reason,
        )

    def _of_a_response(self, key: str, reply: _Reply, output: list[_Part]) -> Item:
        messages = [_parts(part.content or []) for part in output if part.type == "message"]
        ending = None if reply.status == "completed" else reply.status
        if any(part.refusal for message in messages for part in message):
            ending = "refusal"
        elif reply.incomplete_details:
            ending = str(reply.incomplete_details.get("reason") or ending)
        calls = [part for part in output if part.type in _CALLS]
        return self._succeeded(key, reply, "\n\n".join(map(_joined, messages)), calls, ending)


class AnthropicResults(_Replies):
    expected = "a line of Anthropic's batch results"

    def item_of(self, record: Any) -> Item:
        line = msgspec.convert(record, _AnthropicLine, strict=False)
        key, result, reply = as_text(line.custom_id), line.result, line.result.message
        if result.type == "canceled":
            return Item(item_key=key, status="cancelled")
        if result.type == "expired":
            return Item(item_key=key, status="failed", error="expired: The batch ran out of time.")
        if result.type == "errored":
            return Item(item_key=key, status="failed", error=_cause(result.error))
        if reply is None or reply.content is None:
            raise ValueError("expected a message with content in a result that succeeded.")
        calls = [part for part in reply.content if part.type in _CALLS]
        return self._succeeded(key, reply, _joined(reply.content), calls, reply.stop_reason)


def _parts(content: Any) -> list[_Part]:
    return msgspec.convert(content, list[_Part])


def _text_of(content: Any) -> str:
    return content if isinstance(content, str) else _joined(_parts(content or []))


def _joined(parts: list[_Part]) -> str:
    """A citation splits a sentence into parts. Anything else between two ends a paragraph."""
    runs = groupby(parts, key=lambda part: part.type in _TEXTS)
    return "\n\n".join(
        "".join(part.text or part.refusal or "" for part in run) for is_text, run in runs if is_text
    )


def _arguments(call: _Part) -> str:
    given = call.input if call.arguments is None else call.arguments
    return given if isinstance(given, str) else msgspec.json.encode(given).decode()


def _tokens(usage: _Usage) -> dict[str, int | None]:
    read, written, total = usage.prompt_tokens, usage.completion_tokens, usage.total_tokens
    if read is None and usage.input_tokens is not None:
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        read = usage.input_tokens + cached
    if written is None:
        written = usage.output_tokens
    if total is None and read is not None and written is not None:
        total = read + written
    return {"input_tokens": read, "output_tokens": written, "total_tokens": total}


def _cause(error: Any) -> str:
    """Only its code and its words, since the rest of an error can repeat the request."""
    if isinstance(error, str) and error.startswith("{"):
        error = decode_json(error)
    if isinstance(error, list):
        return "; ".join(map(_cause, error))
    if not isinstance(error, dict):
        return str(error or "")
    if error.get("error"):
        return _cause(error["error"])
    words = _cause(error.get("message") or error.get("detail") or error.get("msg"))
    code = error.get("code") or error.get("type")
    return f"{code}: {words}" if code and words else words or str(code or "")


def _other(body: dict[str, Any]) -> str:
    match body:
        case {"data": [{"embedding": _}, *_]}:
            return "embeddings"
        case {"results": [{"categories": _}, *_]}:
            return "moderations"
    return "results of another kind, such as images"
