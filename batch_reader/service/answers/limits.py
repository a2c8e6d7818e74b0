"""Asking within the limits of one call, which keep an agent from spending much at once."""

import time
from functools import partial

from batch_reader.conf import get_settings
from batch_reader.service.answers.asking import Asking
from batch_reader.service.db.allowance import Allowance
from batch_reader.service.db.calls import in_steps, patient
from batch_reader.service.errors import Explained, InvalidRequest
from batch_reader.service.table.exports import Export

hourly_requests = Allowance()


async def ask_without_limits(asking: Asking) -> Export:
    with patient():
        await in_steps(asking.select)
        await asking.ask()
        return await in_steps(asking.join)


async def ask_within_limits(asking: Asking, *, offset: int, is_a_tool: bool) -> Export:
    """A later page asks nobody again, so that its rows do not shift."""
    settings = get_settings()
    deadline = time.monotonic() + settings.ASK_CALL_SECONDS

    def require_time() -> None:
        if time.monotonic() > deadline:
            raise Explained("Selecting the reports took too long. Narrow by position first.")

    await in_steps(partial(asking.select, retries_failures=offset == 0, on_page=require_time))
    count, chars = len(asking.pending), sum(each.chars for each in asking.pending.values())
    if count > settings.ASK_MAX_REPORTS or chars > settings.ASK_MAX_CHARS:
        most = f"{settings.ASK_MAX_REPORTS:,} new reports or {settings.ASK_MAX_CHARS:,} characters"
        raise _refusal(asking, f"at most {most}", settings.ASK_MAX_REPORTS)
    if is_a_tool and count and not hourly_requests.take(asking.user, count, settings.ASK_PER_HOUR):
        left = hourly_requests.left(asking.user, settings.ASK_PER_HOUR)
        raise _refusal(
            asking, f"at most the {left:,} reports that are left of this hour's limit", left
        )
    try:
        await asking.ask(deadline)
    finally:
        if is_a_tool:
            hourly_requests.give_back(asking.user, count - asking.replies.usage.requests)
    return await in_steps(asking.join)


def _refusal(asking: Asking, limit: str, most_reports: int) -> InvalidRequest:
    size = f"{len(asking.pending):,} reports and about {asking.rough_tokens:,} tokens"
    why = f"This is {size}, and none was asked"
    fitting, chars = list[int](), 0
    for position, pending in asking.pending.items():
        chars += pending.chars
        if len(fitting) == most_reports or chars > get_settings().ASK_MAX_CHARS:
            break
        fitting.append(position)
    if fitting:
        why += (
            f". Narrow it with where, take sample={len(fitting)}, or go by position: add "
            f'"position <= {fitting[-1]}", and raise that in each call'
        )
    return InvalidRequest("the selection", limit, why)
