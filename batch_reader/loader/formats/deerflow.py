"""DeerFlow's download of a batch, and our own export."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from batch_reader.loader.contents import NO_TOKENS, Contents
from batch_reader.loader.database import TemporaryDatabase
from batch_reader.loader.item import (
    MAX_ITEMS,
    TIMES,
    TOO_MANY,
    Count,
    Item,
    as_text,
    in_epoch_seconds,
    without_nan,
)
from batch_reader.loader.records import JsonFile, Record
from batch_reader.service.text.shortening import clipped, counted
from batches.statuses import ItemStatus
from batches.stored import TokenUsage

_STATUS_CHARS = 20
_ONLY_IN_AN_EXPORT = {"result_preview", "result_truncated", "acceptance_verdict"}
_TEXTS = ("item_key", "id", "model_name", "result", "result_preview", "error")
_TOKENS = TokenUsage.__struct_fields__
_EPOCH = datetime.fromtimestamp(0, UTC)
# What DeerFlow fills in for an item of that status. Other fields may be nulls that were dropped.
_FILLED: dict[str, set[str]] = {
    ItemStatus.SUCCEEDED: {"attempt", "result", "result_truncated", "token_usage"},
    ItemStatus.FAILED: {"attempt", "error"},
}


class _Line(Item, kw_only=True, gc=False):
    position: Count


def is_an_exports_line(record: Record) -> bool:
    if not isinstance(record.get("item_key"), str | int | float):
        return False
    return record.keys() >= {"position", "status"} or bool(record.keys() & _ONLY_IN_AN_EXPORT)


def read_export(database: TemporaryDatabase, file: JsonFile, title: str) -> list["DeerFlowExport"]:
    """A file can hold several batches."""
    found: dict[str | None, DeerFlowExport] = {}
    for record in file.records(dict, dict):
        batch_id = record.get("batch_id")
        batch_id = as_text(batch_id) if batch_id is not None and batch_id == batch_id else None
        if batch_id not in found:
            found[batch_id] = DeerFlowExport(database, file.place.path, title, batch_id)
        found[batch_id].add_record(record)
    if len(found) > 1:
        for batch_id, batch in found.items():
            batch.title = f"{title} ({batch_id or 'no batch_id'})"
    return list(found.values())


def _line_of(record: Record) -> _Line:
    try:
        return msgspec.convert(record, _Line)
    except msgspec.ValidationError:
        record = _as_before_pandas(record)
    try:
        return msgspec.convert(record, _Line, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f"expected an item of DeerFlow's results.jsonl. {error}.") from None


class DeerFlowExport(Contents):
    def __init__(
        self, database: TemporaryDatabase, path: Path, title: str, id_in_the_file: str | None
    ) -> None:
        super().__init__(database, path, title, id_in_the_file)
        database.keep_positions_unique()
        self.last_position = 0
        self.never_given = set[str]().union(*_FILLED.values())

    def add_record(self, record: Record) -> None:
        item = _line_of(record)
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
        if item.created_at == _EPOCH:  # What our own exports used to have for no time.
            item.created_at = item.updated_at = None
        self.add(item)

    def _make_the_tokens_whole(self, usage: Any) -> None:
        try:
            counts = msgspec.convert(usage, TokenUsage, strict=False)
        except msgspec.ValidationError:
            counts = TokenUsage()
        if counts.total_tokens is None:
            self.lacking[NO_TOKENS] += 1
            return
        for name in _TOKENS:
            if name in usage:
                usage[name] = getattr(counts, name)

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
            record[name] = in_epoch_seconds(moment)
    return record
