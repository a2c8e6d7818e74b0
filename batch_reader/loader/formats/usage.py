"""A reply's token counts, under each provider's names for them."""

import msgspec

from batch_reader.loader.item import Count


class Usage(msgspec.Struct, gc=False):
    total_tokens: Count | None = None
    # Of a chat completion.
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    # Of a response, and of Anthropic's message, which counts cached tokens apart.
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    iterations: "list[Usage] | None" = None  # Only these include a compaction.
    # Gemini's, which leaves out a count that is zero.
    promptTokenCount: Count | None = None
    totalTokenCount: Count | None = None
    toolUsePromptTokenCount: Count | None = None
    candidatesTokenCount: Count | None = None
    thoughtsTokenCount: Count | None = None
    # Of Bedrock's own models.
    inputTokens: Count | None = None
    outputTokens: Count | None = None
    cacheReadInputTokenCount: Count | None = None
    cacheWriteInputTokenCount: Count | None = None


def tokens_of(usage: Usage) -> dict[str, int | None]:
    """In the form in which DeerFlow stores them. Input includes cached tokens, output thinking."""
    read, written = _read_and_written(usage)
    total = usage.total_tokens or usage.totalTokenCount
    if total is None and read is not None and written is not None:
        total = read + written
    return {"input_tokens": read, "output_tokens": written, "total_tokens": total}


def _read_and_written(usage: Usage) -> tuple[int | None, int | None]:
    if usage.prompt_tokens is not None:
        return usage.prompt_tokens, usage.completion_tokens
    if usage.iterations:
        read, written = zip(*map(_read_and_written, usage.iterations), strict=True)
        return _sum(*read), _sum(*written)
    if usage.input_tokens is not None:
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        return usage.input_tokens + cached, usage.output_tokens
    if usage.promptTokenCount is not None:
        return (
            _sum(usage.promptTokenCount, usage.toolUsePromptTokenCount),
            _sum(usage.candidatesTokenCount, usage.thoughtsTokenCount),
        )
    if usage.inputTokens is not None:
        cached = _sum(usage.cacheReadInputTokenCount, usage.cacheWriteInputTokenCount)
        return usage.inputTokens + cached, usage.outputTokens
    return None, usage.completion_tokens or usage.output_tokens


def _sum(*counts: int | None) -> int:
    return sum(filter(None, counts))
