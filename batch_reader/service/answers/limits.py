"""Asking within the limits of one call, which keep an agent from spending much at once."""

import math
import time
from functools import partial

from batch_reader.conf import get_settings
from batch_reader.service.answers.asking import Asking
from batch_reader.service.answers.themes import MAX_DRAWN
from batch_reader.service.db.allowance import Allowance
from batch_reader.service.db.calls import in_steps, patient
from batch_reader.service.errors import Explained, InvalidRequest
from batch_reader.service.table.exports import Export

_SHARE_FOR_STARTING = 0.8  # Of a client's time. The rest is for the requests under way.

hourly_requests = Allowance()


async def ask_without_limits(asking: Asking) -> Export:
    with patient():
        await in_steps(asking.select)
        await asking.ask()
        return await in_steps(asking.join)


async def ask_within_limits(
    asking: Asking, output: object, *, offset: int, is_a_tool: bool, seconds: float = math.inf
) -> Export:
    """A client may wait only so many `seconds` for the model."""
    settings, sender, now = get_settings(), asking.sender, time.monotonic()
    deadline = now + min(settings.ASK_CALL_SECONDS, _SHARE_FOR_STARTING * seconds)
    sender.last_start, sender.last_wait = deadline, now + seconds

    def require_time() -> None:
        if time.monotonic() > deadline:
            raise Explained("Selecting the reports took too long. Narrow by position first.")

    await in_steps(partial(asking.select, output, offset=offset, on_page=require_time))
    count, chars = len(asking.requests), sum(request.chars for request in asking.requests)
    if count > settings.ASK_MAX_REPORTS or chars > settings.ASK_MAX_CHARS:
        most = f"{settings.ASK_MAX_REPORTS:,} requests or {settings.ASK_MAX_CHARS:,} characters"
        raise _refusal(asking, f"at most {most}", settings.ASK_MAX_REPORTS)
    if is_a_tool and count and not hourly_requests.take(sender.user, count, settings.ASK_PER_HOUR):
        left = hourly_requests.left(sender.user, settings.ASK_PER_HOUR)
        raise _refusal(
            asking, f"at most the {left:,} reports that are left of this hour's limit", left
        )
    try:
        await asking.ask()
    finally:
        if is_a_tool:
            hourly_requests.give_back(sender.user, count - sender.usage.requests)
    return await in_steps(asking.join)


def _refusal(asking: Asking, limit: str, most_requests: int) -> InvalidRequest:
    why, needs_themes = f"This is {asking.size}, and none was asked", bool(asking.for_the_themes)
    fitting, requests, chars = list[int](), int(needs_themes), 0
    for pending in asking.pending:
        times = 2 if needs_themes and len(fitting) < MAX_DRAWN else 1
        requests, chars = requests + times, chars + times * pending.chars
        if requests > most_requests or chars > get_settings().ASK_MAX_CHARS:
            break
        fitting.append(pending.positions[0])
    if fitting:
        why += (
            f". Narrow it with where, take sample={len(fitting)}, or go by position: add "
            f'"position <= {fitting[-1]}", and raise that in each call'
        )
        why += ", with the first call's themes as choices" * needs_themes
    return InvalidRequest("the selection", limit, why)
