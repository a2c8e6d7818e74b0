"""One line of a provider's results, as an item."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec

from batch_reader.loader.formats.keys import Keyed, has_a_key
from batch_reader.loader.formats.parts import with_calls
from batch_reader.loader.formats.replies import Answer, Reply, answer_in
from batch_reader.loader.formats.thinking import without_thinking
from batch_reader.loader.formats.usage import tokens_of
from batch_reader.loader.item import Item, as_a_report, in_epoch_seconds, without_nan
from batch_reader.loader.records import Record
from batches.statuses import LENGTH_LIMIT
from batches.stored import decode_json, decode_moment

NO_REPLY = "The line has no reply in a form that is known."

_ONLY_IN_A_REPLY = {"candidates", "promptFeedback", "choices", "embedding", "error"}
_ENDED_WELL = {"", "stop", "eos", "end_turn", "stop_sequence"}
_CALLED = {"tool_calls", "function_call", "tool_use"}
_HIT_ITS_LENGTH = {
    "length",
    "model_length",
    "max_tokens",
    "max_output_tokens",
    "model_context_window_exceeded",
}
# Providers keep adding endings. One that says so is a failure, and any other an early stop.
_ENDED_IN_FAILURE = re.compile("error|fail|malformed")


class _Response(Reply, gc=False):
    """OpenAI's wraps the reply. That of Gemini, Vertex and Fireworks is the reply itself."""

    status_code: int | None = None
    body: Reply | str | list[Any] | None = None


class _Result(msgspec.Struct, gc=False):
    type: str = ""
    message: Reply | None = None
    error: Any = None


class ResultLine(Keyed, gc=False):
    response: _Response | None = None
    result: _Result | None = None  # Anthropic's.
    modelOutput: Reply | None = None  # Bedrock's.
    error: Any = None
    status: Any = None  # Where Vertex and Gemini put an error.
    processed_time: Any = None  # Vertex's.

    @property
    def reply(self) -> Reply | None:
        if self.response is None:
            return self.result.message if self.result else self.modelOutput
        body = self.response.body
        return body if isinstance(body, Reply) else self.response


def is_a_result(record: Record) -> bool:
    match record:
        case {"custom_id": dict() | list()}:  # A column of keys, as pandas saves it by default.
            return False
        case {"custom_id": _, "response": dict() | None} | {"custom_id": _, "result": {"type": _}}:
            return True
        case {"modelInput": _, "modelOutput": _} | {"request": _, "processed_time": _}:
            return True
        case {"instance": _, "predictions": _}:
            return True
        case {"response": {"candidates": [{"content": _}, *_]} | {"usageMetadata": _}}:
            return True
        case {"key": _, "error": {"message": _}} | {"key": _, "status": {"message": _}}:
            return True
        case {"response": dict(response)} if has_a_key(record):
            return bool(response.keys() & _ONLY_IN_A_REPLY)
    is_named_by_a_provider = "custom_id" in record or "recordId" in record
    return is_named_by_a_provider and bool(record.get("error") or record.get("modelOutput"))


def provider_of(record: Record) -> str:
    if "recordId" in record:
        return "Bedrock"
    if "processed_time" in record or "instance" in record:
        return "Vertex"
    if "key" in record:
        return "Gemini"
    if "result" in record:
        return "Anthropic"
    response = record.get("response")
    return "Fireworks" if isinstance(response, dict) and "body" not in response else "OpenAI"


def what_else_it_holds(record: Record) -> str | None:
    """The name of what a line has in place of a reply, if that is plain."""
    if "predictions" in record:
        return "predictions"
    response = record.get("response") or record.get("modelOutput")
    match response.get("body", response) if isinstance(response, dict) else None:
        case {"data": [{"embedding": _}, *_]} | {"embedding": _} | {"embeddings": _}:
            return "embeddings"
        case {"data": [{"b64_json": _} | {"url": _}, *_]}:
            return "images"
        case {"results": [{"categories": _}, *_]}:
            return "moderations"
    return None


def converted(record: Record) -> ResultLine:
    """For a line that is not as providers write it. If it has a key, it is at worst one failure."""
    record = without_nan(record)
    with suppress(msgspec.ValidationError):
        return msgspec.convert(record, ResultLine, strict=False)
    with suppress(msgspec.ValidationError):  # An odd token count must not cost the reply.
        return msgspec.convert(_without_usage(record), ResultLine, strict=False)
    rest = {name: record.get(name) for name in (*Keyed.__struct_fields__, "error", "status")}
    return msgspec.convert(rest, ResultLine)


def _without_usage(record: Record) -> Record:
    return {
        name: _without_usage(value) if isinstance(value, dict) else value
        for name, value in record.items()
        if name not in ("usage", "usageMetadata")
    }


def item_of(key: str, line: ResultLine) -> Item:
    reply = line.reply
    item = Item(item_key=key, status="failed")
    time = line.processed_time
    if reply is not None:
        time = reply.created or reply.created_at or reply.createTime or time
        usage = reply.usage or reply.usageMetadata
        item.model_name = reply.model or reply.modelVersion
        item.token_usage = usage and tokens_of(usage)
    if time and isinstance(time, str | int | float):
        item.completed_at = _moment_of(time)
    if failure := _failure_in(line, reply):
        item.status, item.error = failure
    elif answer := _answer_or_none(reply):
        _take_the_answer(item, answer)
    else:
        item.error = _cause(line.status) or NO_REPLY
    return item


@lru_cache(maxsize=4_096)  # Many replies share a second.
def _moment_of(time: str | float) -> datetime | None:
    if isinstance(time, str):
        return decode_moment(time)
    seconds = in_epoch_seconds(time)
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _answer_or_none(reply: Reply | None) -> Answer | None:
    try:
        return None if reply is None else answer_in(reply)
    except msgspec.ValidationError:
        return None


def _take_the_answer(item: Item, answer: Answer) -> None:
    ending = (answer.ending or "").lower()
    is_cut = ending in _HIT_ITS_LENGTH
    if is_cut:
        item.result_truncated, item.stop_reason = True, LENGTH_LIMIT
    elif ending not in _ENDED_WELL and ending not in _CALLED:
        if _ENDED_IN_FAILURE.search(ending):
            item.error = f"The reply ended with {ending}."
            return
        item.stop_reason = ending
    text = without_thinking(answer.text, hit_its_length=is_cut)
    item.status = "succeeded"
    item.result = as_a_report(with_calls(text, answer.calls) if answer.calls else text)


def _failure_in(line: ResultLine, reply: Reply | None) -> tuple[str, str | None] | None:
    """The status and the error, if the line says that there is no reply."""
    response, result = line.response, line.result
    if response is not None and response.status_code and response.status_code >= 400:
        return "failed", f"{response.status_code} {_cause(line.error or response.body)}".strip()
    if line.error:
        error = _cause(line.error)
        return "cancelled" if error.startswith("batch_cancelled") else "failed", error
    if result is not None and result.type != "succeeded":
        if result.type == "canceled":
            return "cancelled", None
        if result.type == "expired":
            return "failed", "expired: The batch ran out of time."
        return "failed", _cause(result.error) or result.type or NO_REPLY
    if reply is None:
        return None
    if reply.error or reply.status in ("failed", "cancelled"):
        return "cancelled" if reply.status == "cancelled" else "failed", _cause(reply)
    if reply.promptFeedback and (reason := reply.promptFeedback.get("blockReason")):
        return "failed", f"The prompt was blocked: {reason}."
    if response is not None and response.status_code == 0 and not _answer_or_none(reply):
        return "failed", _cause(response.body) or "The request got no response (status 0)."
    return None


def _cause(error: Any) -> str:
    """Only its code and its words, since the rest of an error can repeat the request."""
    if isinstance(error, Reply):
        error = msgspec.structs.asdict(error)
    if isinstance(error, str) and error.startswith("{"):
        error = decode_json(error)
    if isinstance(error, list):
        return "; ".join(map(_cause, error))
    if not isinstance(error, dict):
        return str(error or "")
    if error.get("error"):
        return _cause(error["error"])
    words = _cause(
        error.get("message") or error.get("detail") or error.get("msg") or error.get("errorMessage")
    )
    code = error.get("code") or error.get("type") or error.get("errorCode")
    return f"{code}: {words}" if code and words else words or str(code or "")
