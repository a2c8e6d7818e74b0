"""A model's reply, in each form that we know, whichever provider's line holds it."""

from typing import Any, NamedTuple

import msgspec

from batch_reader.loader.formats.parts import Part, calls_in, parts_of, text_of, with_citations
from batch_reader.loader.formats.usage import Usage


class _ToolCall(msgspec.Struct, gc=False):
    function: Part | None = None
    custom: Part | None = None


class _Message(msgspec.Struct, gc=False):
    content: Any = None  # A text, or parts.
    refusal: str | None = None
    annotations: Any = None
    tool_calls: list[_ToolCall] | None = None
    function_call: Part | None = None


class _Content(msgspec.Struct, gc=False):
    parts: list[Part] | None = None


class _Choice(msgspec.Struct, gc=False):
    """A choice of a chat completion, or one of Gemini's candidates."""

    message: _Message | None = None
    text: str | None = None
    content: _Content | None = None
    finish_reason: str | None = None
    finishReason: str | None = None


class Reply(msgspec.Struct, gc=False):
    model: str | None = None
    usage: Usage | None = None
    # A chat completion.
    choices: list[_Choice] | None = None
    # A response. Bedrock's own models give one message as their output.
    output: list[Part] | _Choice | None = None
    status: str | int | None = None
    incomplete_details: dict[str, Any] | None = None
    stopReason: str | None = None
    # Anthropic's message.
    content: list[Part] | None = None
    stop_reason: str | None = None
    # Gemini's.
    candidates: list[_Choice] | None = None
    promptFeedback: dict[str, Any] | None = None
    modelVersion: str | None = None
    usageMetadata: Usage | None = None
    # When it was made: a completion, a response, and Gemini's.
    created: Any = None
    created_at: Any = None
    createTime: Any = None
    # An error in place of a reply.
    error: Any = None
    message: Any = None
    detail: Any = None
    code: Any = None
    type: Any = None


class Answer(NamedTuple):
    text: str
    calls: list[Part]
    ending: str | None  # Why the model stopped, in the provider's word.


def answer_in(reply: Reply) -> Answer | None:
    """None if the reply has no form that we know."""
    if choices := reply.choices or reply.candidates:
        return _of_a_choice(choices[0])
    if isinstance(reply.output, list):
        return _of_a_response(reply, reply.output)
    if reply.output is not None and reply.output.message:
        return _of_a_choice(reply.output)._replace(ending=reply.stopReason)
    if reply.content is not None:
        return Answer(text_of(reply.content), calls_in(reply.content), reply.stop_reason)
    if reply.choices == [] or reply.usageMetadata:
        return Answer("", [], None)
    return None


def _of_a_choice(choice: _Choice) -> Answer:
    ending, message = choice.finish_reason or choice.finishReason, choice.message
    if message is None:
        parts = (choice.content and choice.content.parts) or []
        return Answer(choice.text or text_of(parts), calls_in(parts), ending)
    if isinstance(message.content, str):
        text, calls = with_citations(message.content, message.annotations), []
    else:
        parts = parts_of(message.content)
        text, calls = text_of(parts), calls_in(parts)
    if message.tool_calls or message.function_call:
        called = [call.function or call.custom for call in message.tool_calls or ()]
        calls += [call for call in (*called, message.function_call) if call]
    if message.refusal:
        return Answer(text or message.refusal, calls, "refusal")
    return Answer(text, calls, ending)


def _of_a_response(reply: Reply, output: list[Part]) -> Answer:
    # Commentary is what the model says while it is still at work.
    answers = [part for part in output if part.type == "message" and part.phase != "commentary"]
    messages = [parts_of(part.content) for part in answers]
    ending = None if reply.status in (None, "completed") else str(reply.status)
    if any(part.refusal for message in messages for part in message):
        ending = "refusal"
    elif reply.incomplete_details:
        ending = str(reply.incomplete_details.get("reason") or ending)
    return Answer("\n\n".join(map(text_of, messages)), calls_in(output), ending)
