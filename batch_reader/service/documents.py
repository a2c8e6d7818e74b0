"""An item's document and its revision, byte for byte as the host builds them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from batches.verdicts import verdict_as_json

DOCUMENT_COLUMNS = (
    "id",
    "item_key",
    "position",
    "status",
    "attempt",
    "result",
    "result_truncated",
    "error",
    "stop_reason",
    "acceptance_criteria",
    "acceptance_verdict",
)

_serialize = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode


@dataclass(frozen=True)
class Document:
    text: str
    revision: str

    @classmethod
    def of(cls, item: Mapping[str, Any]) -> Self:
        text = _serialize(_content(item))
        return cls(text, hashlib.sha256(text.encode()).hexdigest())


def document_offsets(item: Mapping[str, Any], column: str, indexes: list[int]) -> tuple[int, ...]:
    """Where the characters at `indexes` of a text column stand in the item's document."""
    earlier = {name: value for name, value in _content(item).items() if name < column}
    return tuple(
        len(_serialize(earlier | {column: item[column][:index]})) - len('"}') for index in indexes
    )


def _content(item: Mapping[str, Any]) -> dict[str, Any]:
    content = {name: item[name] for name in DOCUMENT_COLUMNS}
    return content | {"acceptance_verdict": verdict_as_json(item["acceptance_verdict"])}
