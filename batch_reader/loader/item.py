"""An item on its way from a file into the temporary database."""

from datetime import datetime
from typing import Annotated, Any

import msgspec

from batch_reader.service.arguments import MAX_POSITION, MAX_STORED_INTEGER

MAX_ITEMS = MAX_POSITION + 1  # The host's ceiling on a batch. No tool can name a later position.
TOO_MANY = f"a batch has at most {MAX_ITEMS:,} items."
TIMES = ("started_at", "completed_at", "created_at", "updated_at")

_MAX_EPOCH_SECONDS = 10**11  # A larger number is in milliseconds, or in a finer unit.

Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_STORED_INTEGER)]


class Item(msgspec.Struct, kw_only=True, gc=False):
    """What we take from a record. Any other field, such as a prompt, is dropped."""

    item_key: str
    status: Annotated[str, msgspec.Meta(min_length=1)]
    position: Count | None = None  # Without one, the keys' order decides.
    id: str | None = None
    attempt: Count | None = None
    model_name: str | None = None
    result_truncated: bool | None = None
    error: str | None = None
    stop_reason: str | None = None
    started_at: datetime | None = None
    completed_at: datetime | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    # The host lets these three hold any JSON, and the service checks them as it reads.
    token_usage: Any = None
    acceptance_criteria: Any = None
    acceptance_verdict: Any = None
    # The long ones come last, since SQLite walks through a column to reach the next.
    result_preview: str | None = None
    result: str | None = None
    result_artifact: Any = None


def as_text(value: str | float) -> str:
    """pandas makes a number of a key such as "17", and a float if others are missing."""
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def as_a_report(text: str) -> str | None:
    """White space alone is no report."""
    return None if text.isspace() else text or None


def in_epoch_seconds(time: float) -> float | None:
    """From any of the units that programs count in. None if it is no time after 1970."""
    units = (time / unit for unit in (1, 10**3, 10**6, 10**9)) if 0 < time < 10**20 else ()
    return next((seconds for seconds in units if seconds < _MAX_EPOCH_SECONDS), None)


def without_nan(record: dict[str, Any]) -> dict[str, Any]:
    """NaN is pandas' null, and the only value that differs from itself."""
    return {name: value if value == value else None for name, value in record.items()}
