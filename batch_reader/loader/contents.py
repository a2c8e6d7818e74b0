"""What every format gives: items, and from them a batch's size, its status and its gaps."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any

import msgspec

from batch_reader.service.arguments import MAX_POSITION, MAX_STORED_INTEGER
from batch_reader.service.text.shortening import counted
from batches.statuses import ACTIVE_ITEM, BatchStatus, ItemStatus

MAX_ITEMS = MAX_POSITION + 1  # The host's ceiling on a batch. No tool can name a later position.
TOO_MANY = f"a batch has at most {MAX_ITEMS:,} items."
NO_TOKENS = "Token counts are missing from {}."
TIMES = ("started_at", "completed_at", "created_at", "updated_at")

_ID_CHARS = 16

Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_STORED_INTEGER)]


class Item(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """What we take from a record. Any other field, such as a prompt, is dropped."""

    item_key: str
    status: Annotated[str, msgspec.Meta(min_length=1)]
    position: Count | None = None  # Without one, the keys' order decides.
    id: str | None = None
    attempt: Count | None = None
    model_name: str | None = None
    result: str | None = None
    result_preview: str | None = None
    result_truncated: bool | None = None
    error: str | None = None
    stop_reason: str | None = None
    # The host lets these three hold any JSON, and the service checks them as it reads.
    token_usage: Any = None
    acceptance_criteria: Any = None
    acceptance_verdict: Any = None
    started_at: datetime | None = None
    completed_at: datetime | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None


class Contents:
    """One batch of one file, as its records go by. Each format is a subclass."""

    expected = ""  # What a record is, for a refusal.

    def __init__(self, file_title: str, id_in_the_file: str | None = None) -> None:
        # Two downloads can share DeerFlow's id. Ours is the same in every run, so it can be typed.
        digest = hashlib.sha256(repr((file_title, id_in_the_file)).encode()).hexdigest()
        self.id = f"file-{digest[:_ID_CHARS]}"
        self.size = 0
        self.statuses = Counter[str]()
        self.lacking = Counter[str]()  # By a sentence, in which `{}` stands for those items.

    @staticmethod
    def batch_of(record: Any) -> str | None:
        """Where a file can hold several batches."""
        return None

    def item_of(self, record: Any) -> Item:
        raise NotImplementedError

    def take(self, record: Any) -> Item:
        """Raises `ValueError` with what was expected."""
        try:
            item = self.item_of(record)
        except msgspec.ValidationError as error:
            raise ValueError(f"expected {self.expected}. {error}.") from None
        self.size += 1
        self.statuses[item.status] += 1
        if self.size > MAX_ITEMS:
            raise ValueError(f"expected no more, since {TOO_MANY}")
        return item

    @property
    def unfinished(self) -> int:
        return sum(self.statuses[status] for status in ACTIVE_ITEM)

    @property
    def status(self) -> BatchStatus:
        """As the host would end the batch, given these items."""
        if self.unfinished:  # Nothing in a file moves on, so a running batch would seem stalled.
            return BatchStatus.PAUSED
        if self.statuses[ItemStatus.CANCELLED]:
            return BatchStatus.CANCELLED
        return BatchStatus.COMPLETED if self.statuses[ItemStatus.SUCCEEDED] else BatchStatus.FAILED

    def gaps(self) -> Iterator[str]:
        """A short sentence for each thing that a file of this kind should have had."""
        for sentence, count in sorted(self.lacking.items()):
            yield sentence.format(counted(count, "item"))


def as_text(value: str | float) -> str:
    """pandas makes a number of a key such as "17", and a float if others are missing."""
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def without_nan(record: dict[str, Any]) -> dict[str, Any]:
    """NaN is pandas' null, and the only value that differs from itself."""
    return {name: value if value == value else None for name, value in record.items()}
