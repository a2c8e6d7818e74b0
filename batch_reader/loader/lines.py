"""The lines of an export, each as a checked item."""

import codecs
from collections.abc import Callable, Iterator, KeysView
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec

from batch_reader.loader.errors import BadLine
from batch_reader.service.arguments import MAX_POSITION, MAX_STORED_INTEGER
from batches.stored import decode_json

# The host's longest report is 1,000,000 characters, or 12 MB if all are escaped surrogate pairs.
MAX_LINE_BYTES = 16 * 2**20
MAX_ITEMS = MAX_POSITION + 1  # The host's ceiling on a batch. No tool can name a later position.

_BUFFER_BYTES = 2**20  # Python's default is less than one usual line.
_AN_ITEM = "an item of DeerFlow's results.jsonl"
_TOO_LONG = f"expected one item on a line of at most {MAX_LINE_BYTES // 2**20} MB."

_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_STORED_INTEGER)]


class ExportedItem(msgspec.Struct, kw_only=True, gc=False):
    """What we take from a line. Any other field, such as a prompt, is dropped."""

    item_key: str
    position: _Count
    status: Annotated[str, msgspec.Meta(min_length=1)]
    id: str | None = None
    batch_id: str | None = None
    attempt: _Count | None = None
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


def read_items(
    path: Path, on_read: Callable[[int], None]
) -> Iterator[tuple[int, ExportedItem, KeysView[str]]]:
    """Each line's number, its item, and the fields that it gives. `on_read` gets its bytes."""
    # As bytes, where only "\n" ends a line: the host leaves U+2028 unescaped.
    with path.open("rb", buffering=_BUFFER_BYTES) as file:
        lines = iter(partial(file.readline, MAX_LINE_BYTES + 1), b"")
        for number, line in enumerate(lines, start=1):
            on_read(len(line))
            if len(line) > MAX_LINE_BYTES:
                raise BadLine(path, number, _TOO_LONG)
            content = line.removeprefix(codecs.BOM_UTF8)  # On any line, since files get joined.
            if not content or content.isspace():
                continue
            try:
                fields = _fields_of(content)
                item = _item_of(fields)
            except ValueError as problem:
                raise BadLine(path, number, str(problem)) from None
            yield number, item, fields.keys()


def _fields_of(line: bytes) -> dict[str, Any]:
    try:
        fields = msgspec.json.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        fields = _as_the_host_reads(line, str(error))
    if not isinstance(fields, dict):
        raise ValueError(f"expected one JSON object on each line, {_AN_ITEM}.")
    return fields


def _as_the_host_reads(line: bytes, complaint: str) -> dict[str, Any]:
    """The host's JSON is laxer than the standard: it can write NaN."""
    try:
        fields = decode_json(line.decode())
    except UnicodeDecodeError:
        raise ValueError("expected text in UTF-8, as DeerFlow's results.jsonl is.") from None
    if not isinstance(fields, dict):
        raise ValueError(f"expected one whole JSON object on each line, {_AN_ITEM}. {complaint}.")
    return fields


def _item_of(fields: dict[str, Any]) -> ExportedItem:
    try:
        item = msgspec.convert(fields, ExportedItem)
    except msgspec.ValidationError as error:
        raise ValueError(f"expected {_AN_ITEM}. {error}.") from None
    if item.position > MAX_POSITION:
        raise ValueError(
            f"expected a position up to {MAX_POSITION:,}: a batch has at most {MAX_ITEMS:,} items."
        )
    return item
