"""How a batch or an item ran, in the words that pages, briefs and commands share."""

from batch_reader.service import Summary
from batch_reader.service.items.detail import ItemDetail
from batch_reader.service.text.shortening import clipped, counted
from batches.statuses import LENGTH_LIMIT, ItemStatus

_MODELS_NAMED = 5
_MODEL_CHARS = 128  # The host's.
_THE_LIMIT = "the model's limit on output tokens"


def models_of(summary: Summary) -> str:
    """Names the models, and if there are several, how many items each has."""
    named = list(summary.models.items())[:_MODELS_NAMED]
    if len(named) == 1:
        return clipped(named[0][0], _MODEL_CHARS)
    text = ", ".join(f"{clipped(name, _MODEL_CHARS)} ({items:,})" for name, items in named)
    return f"{text} and others" if len(summary.models) > _MODELS_NAMED else text


def tokens_of(summary: Summary) -> str:
    usage = summary.token_usage
    if usage["input_tokens"] or usage["output_tokens"]:
        text = f"{usage['input_tokens']:,} in, {usage['output_tokens']:,} out"
    elif usage["total_tokens"]:
        text = f"{usage['total_tokens']:,}"
    else:
        return ""
    # DeerFlow resets the count of attempts on a manual retry, so any of its items may have more.
    may_lack_attempts = summary.retried or not summary.batch.is_a_file
    return f"{text}, in each item's last attempt" if may_lack_attempts else text


def replies_at_the_limit(summary: Summary) -> str:
    if not summary.at_the_limit:
        return ""
    replies = "1 reply" if summary.at_the_limit == 1 else f"{summary.at_the_limit:,} replies"
    text = f"{replies} reached {_THE_LIMIT}."
    if empty := summary.empty_at_the_limit:
        text += (
            f" No text came before it in {counted(empty, 'item')}: thinking may have used it up."
        )
    return text


def why_incomplete(item: ItemDetail) -> list[str]:
    """Says why the item's report is not whole, or is empty. A whole report gets no sentence."""
    if not item.result and item.status != ItemStatus.SUCCEEDED:
        return []  # Its stop reason, if any, is that of an earlier attempt.
    if item.stop_reason == LENGTH_LIMIT:
        return [cut_at_the_limit(has_text=item.has_text)]
    sentences = []
    if item.stop_reason:
        effect = (
            "so the report may be partial work" if item.has_text else "before it wrote a report"
        )
        sentences.append(f"This run was stopped early ({item.stop_reason}), {effect}.")
    if item.result and item.result_truncated:
        sentences.append(
            "This report was truncated before it was stored. The rest cannot be recovered."
        )
    return sentences


def cut_at_the_limit(*, has_text: bool) -> str:
    if has_text:
        return f"This reply reached {_THE_LIMIT}, so its end was never written."
    return f"This reply reached {_THE_LIMIT} before any text. Thinking may have used it up."
