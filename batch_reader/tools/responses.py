"""How a response is written and fitted to its limit."""

import json
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from batch_reader.service import InvalidRequest, ReaderError

_SPACED = json.JSONEncoder(ensure_ascii=False).encode
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class BudgetTooSmall(ReaderError):
    status = "budget_too_small"


def encode(value: Any, *, spaced: bool = False) -> str:
    """JSON with `<` escaped, so that stored text cannot pose as a tag of the host's prompt."""
    return (_SPACED if spaced else _COMPACT)(value).replace("<", "\\u003c")


def error_response(error: ReaderError, limit: int) -> str:
    """The bare status is sent whatever the limit, as the host does."""
    if isinstance(error, InvalidRequest):
        detailed = encode({"status": error.status, "detail": str(error)}, spaced=True)
        if len(detailed) <= limit:
            return detailed
    return encode({"status": error.status}, spaced=True)


def largest_fitting(render: Callable[[int], str], least: int, most: int, limit: int) -> str:
    """`render(n)` for the largest `n` from `least` to `most` that fits."""
    # Tried first, and not only for speed: a whole answer has no cursor, and can be the shorter.
    if len(whole := render(most)) <= limit:
        return whole
    fitting = bisect_right(range(least, most), limit, key=lambda n: len(render(n)))
    if not fitting:
        raise BudgetTooSmall
    return render(least + fitting - 1)


def fit_page(render: Callable[[int, int], str], entries: int, text_chars: int, limit: int) -> str:
    """Drop entries from the end. Rather than drop the last one, shorten its text."""
    one = min(entries, 1)
    try:
        return largest_fitting(lambda count: render(count, text_chars), one, entries, limit)
    except BudgetTooSmall:
        return largest_fitting(lambda chars: render(one, chars), 0, text_chars, limit)
