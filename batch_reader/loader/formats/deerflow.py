"""DeerFlow's download of a batch, and our own export."""

from collections.abc import Iterator
from typing import Any

import msgspec

from batch_reader.loader.contents import (
    MAX_ITEMS,
    NO_TOKENS,
    TIMES,
    TOO_MANY,
    Contents,
    Count,
    Item,
    as_text,
    without_nan,
)
from batch_reader.service.text.shortening import clipped, counted
from batches.statuses import ItemStatus
from batches.stored import TokenUsage

_STATUS_CHARS = 20
_TEXTS = ("item_key", "id", "model_name", "result", "result_preview", "error")
_TOKENS = TokenUsage.__struct_fields__
_MAX_EPOCH_SECONDS = 10**11  # A larger number is in milliseconds, or in a finer unit.
# What DeerFlow fills in for an item of that status. Other fields may be nulls that were dropped.
_FILLED: dict[str, set[str]] = {
    ItemStatus.SUCCEEDED: {"attempt", "result", "result_truncated", "token_usage"},
    ItemStatus.FAILED: {"attempt", "error"},
}


class _Line(Item, kw_only=True, gc=False):
    position: Count


class DeerFlowExport(Contents):
    expected = "an item of DeerFlow's results.jsonl"

    def __init__(self, file_title: str, id_in_the_file: str | None) -> None:
        super().__init__(file_title, id_in_the_file)
        self.last_position = 0
        self.never_given = set[str]().union(*_FILLED.values())

    @staticmethod
    def batch_of(record: Any) -> str | None:
        batch_id = record.get("batch_id")
        return as_text(batch_id) if batch_id is not None and batch_id == batch_id else None

    def item_of(self, record: Any) -> Item:
        try:
            item = msgspec.convert(record, _Line)
        except msgspec.ValidationError:
            item = msgspec.convert(_as_before_pandas(record), _Line, strict=False)
        if item.position >= MAX_ITEMS:
            raise ValueError(f"expected a lower position, since {TOO_MANY}")
        self.last_position = max(self.last_position, item.position)
        if self.never_given:
            self.never_given = self.never_given.difference(record)
        if "result" not in record and item.result_preview:
            item.result, item.result_truncated = item.result_preview, True
            self.lacking["Only a preview stands for the report of {}."] += 1
        if item.token_usage is not None:
            self._make_the_tokens_whole(item.token_usage)
        return item

    def _make_the_tokens_whole(self, usage: Any) -> None:
        try:
            counts = msgspec.convert(usage, TokenUsage, strict=False)
        except msgspec.ValidationError:
            counts = TokenUsage()
        if counts.total_tokens is None:
            self.lacking[NO_TOKENS] += 1
        else:
            usage.update((name, getattr(counts, name)) for name in _TOKENS if name in usage)

    def gaps(self) -> Iterator[str]:
        if skipped := self.last_position + 1 - self.size:
            yield f"The file skips {counted(skipped, 'position')}, so it may be part of a batch."
        if self.unfinished:
            yield f"The file was saved with {counted(self.unfinished, 'item')} unfinished."
        if unknown := sorted(self.statuses.keys() - set(ItemStatus)):
            yield f"A status such as {clipped(unknown[0], _STATUS_CHARS)!r} is not known."
        yield from super().gaps()
        filled = {name for status in self.statuses for name in _FILLED.get(status, ())}
        if absent := sorted(filled & self.never_given):
            yield f"No line has {', '.join(absent)}."


def _as_before_pandas(record: dict[str, Any]) -> dict[str, Any]:
    record = without_nan(record)
    for name in _TEXTS:
        if type(record.get(name)) in (int, float):
            record[name] = as_text(record[name])
    for name in TIMES:
        moment = record.get(name)
        if isinstance(moment, int | float):
            units = (moment / unit for unit in (1, 10**3, 10**6, 10**9))
            record[name] = next((time for time in units if time < _MAX_EPOCH_SECONDS), moment)
    return record
