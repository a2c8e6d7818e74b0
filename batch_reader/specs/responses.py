"""How a response is written and fitted to its limit."""

import json
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any, Generic, TypeVar

from batch_reader.service import InvalidRequest, ReaderError
from batch_reader.service.errors import Explained, NoSuchKey, StillReading

_T = TypeVar("_T")

_SPACED = json.JSONEncoder(ensure_ascii=False).encode
_COMPACT = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), default=datetime.isoformat
).encode


class BudgetTooSmall(ReaderError):
    status = "budget_too_small"


def encode(value: Any, *, spaced: bool = False) -> str:
    """JSON with `<` escaped, so that stored text cannot pose as a tag of the host's prompt."""
    return (_SPACED if spaced else _COMPACT)(value).replace("<", "\\u003c")


def error_response(error: ReaderError, limit: int) -> str:
    """The bare status is sent whatever the limit, as the host does."""
    fields: dict[str, Any] = {"status": error.status}
    if isinstance(error, InvalidRequest | Explained | StillReading):
        fields["detail"] = str(error)
    elif isinstance(error, NoSuchKey):
        fields |= {"detail": "The batch has no such item_key.", "nearest": error.nearest}
    if len(detailed := encode(fields, spaced=True)) <= limit:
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


@dataclass(frozen=True)
class CursorPage(Generic[_T]):
    """Entries with a cursor, which moves back when entries are dropped to fit."""

    entries: Sequence[_T]
    cursor: object
    name: str
    cursor_name: str = "next_after_position"
    cursor_at: Callable[[_T], object] = attrgetter("position")
    hint: str | None = None

    def fitted(
        self, entry: Callable[[_T, int], Any], chars: int, wrap: Callable[[Any], str], limit: int
    ) -> str:
        """Drop entries from the end. Rather than drop the last one, shorten its text."""

        def render(count: int, chars: int) -> str:
            shown = self.entries[:count]
            cursor = self.cursor if count == len(self.entries) else self.cursor_at(shown[-1])
            return wrap(
                {self.name: [entry(each, chars) for each in shown], self.cursor_name: cursor}
                | ({"hint": self.hint} if self.hint else {})
            )

        one = min(len(self.entries), 1)
        try:
            return largest_fitting(
                lambda count: render(count, chars), one, len(self.entries), limit
            )
        except BudgetTooSmall:
            return largest_fitting(lambda fewer: render(one, fewer), 0, chars, limit)
