"""What every format gives: items, and from them a batch's size, its status and its gaps."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from batch_reader.loader.database import TemporaryDatabase
from batch_reader.loader.item import MAX_ITEMS, TOO_MANY, Item
from batch_reader.service.text.shortening import counted
from batches.statuses import ACTIVE_ITEM, BatchStatus, ItemStatus

NO_TOKENS = "Token counts are missing from {}."

_ID_CHARS = 16


class Contents:
    """One batch, while its items are written. Each format is a subclass."""

    is_a_table = False

    def __init__(
        self, database: TemporaryDatabase, path: Path, title: str, id_in_the_file: str | None = None
    ) -> None:
        self.database, self.path, self.title = database, path, title
        # Ours is the same in every run, so it can be typed. It says nothing about the reports, and
        # so is no key for anything that outlives the temporary database.
        digest = hashlib.sha256(repr((title, id_in_the_file)).encode()).hexdigest()
        self.id = f"file-{digest[:_ID_CHARS]}"
        self.size = 0
        self.statuses = Counter[str]()
        self.lacking = Counter[str]()  # By a sentence, in which `{}` stands for those items.
        self.folder_gaps: list[str] = []
        self.request_files: list[Path] = []

    def add(self, item: Item) -> None:
        """Raises `ValueError` with what was expected."""
        self.database.add_item(self.id, item)
        self.count(item.status, 1)

    def count(self, status: str, items: int) -> None:
        self.size += items
        self.statuses[status] += items
        if self.size > MAX_ITEMS:
            raise ValueError(f"expected no more, since {TOO_MANY}")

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
            if count:
                yield sentence.format(counted(count, "item"))
        yield from self.folder_gaps
