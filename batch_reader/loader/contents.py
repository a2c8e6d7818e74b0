"""A batch's size and status, worked out from its items, and what the file leaves out."""

import hashlib
from collections import Counter
from collections.abc import Iterator, KeysView

from batch_reader.loader.lines import ExportedItem
from batch_reader.service.reports.shortening import clipped, counted
from batches.statuses import ACTIVE_ITEM, BatchStatus, ItemStatus

_ID_CHARS = 16
_STATUS_CHARS = 40
# Fields whose absence changes a count, and what is then shown in their place.
_SHOWN_WITHOUT = {
    "acceptance_criteria": "an item without a verdict shows as having no criteria",
    "acceptance_verdict": "any criterion shows as UNVERIFIED",
    "attempt": "no item shows as retried",
    "error": "no failure shows a cause",
    "result_truncated": "a report that DeerFlow cut shows as whole",
    "stop_reason": "no item shows as stopped early",
    "token_usage": "tokens show as 0",
}


class BatchContents:
    """One batch of one file, as its lines go by."""

    def __init__(self, file_title: str, id_in_the_file: str | None) -> None:
        # Two downloads can share DeerFlow's id. Ours is the same in every run, so it can be typed.
        digest = hashlib.sha256(repr((file_title, id_in_the_file)).encode()).hexdigest()
        self.id = f"file-{digest[:_ID_CHARS]}"
        self.statuses = Counter[str]()
        self.last_position = 0
        self.never_given = {"result", *_SHOWN_WITHOUT}
        self.previews = 0  # Reports of which the file has only the preview.
        self.without_a_report = 0  # Of the items that succeeded.

    def count(self, item: ExportedItem, given: KeysView[str]) -> None:
        self.statuses[item.status] += 1
        self.last_position = max(self.last_position, item.position)
        if item.status == ItemStatus.SUCCEEDED and item.result is None:
            self.without_a_report += 1
        if self.never_given:
            self.never_given -= given

    @property
    def size(self) -> int:
        return self.statuses.total()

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
        """A sentence for each thing that the file does not hold, and that an answer would count."""
        if skipped := self.last_position + 1 - self.size:
            yield (
                f"It skips {counted(skipped, 'position')}, so it may be a part of its batch. "
                f"Counts and the status are those of its {counted(self.size, 'item')}."
            )
        if self.unfinished:
            yield (
                f"It was saved with {counted(self.unfinished, 'item')} unfinished. "
                "The batch shows as paused, whatever it does in DeerFlow."
            )
        if unknown := [status for status in self.statuses if status not in set(ItemStatus)]:
            yield (
                f"It has {counted(sum(self.statuses[each] for each in unknown), 'item')} with an "
                f"unknown status, such as {clipped(unknown[0], _STATUS_CHARS)!r}. "
                "Those count as neither succeeded nor failed."
            )
        if self.previews:
            yield (
                f"It has only the preview of {counted(self.previews, 'report')}. "
                "A preview stands in for its report, and counts as truncated."
            )
        # If other lines have a result, one without is taken for a null that a program dropped.
        if self.without_a_report and "result" in self.never_given:
            yield (
                f"It leaves out {counted(self.without_a_report, 'report')}. "
                "Those items have no report here, and count as empty."
            )
        if absent := [name for name in _SHOWN_WITHOUT if name in self.never_given]:
            effects = (f"{name} ({_SHOWN_WITHOUT[name]})" for name in absent)
            yield f"No line has {', '.join(effects)}."
