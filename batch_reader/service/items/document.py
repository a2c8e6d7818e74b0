"""An item's document and its revision, byte for byte as the host builds them."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import msgspec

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

# It escapes text exactly as the host's `json` does, and ten times faster.
_serialize = msgspec.json.Encoder(order="sorted").encode
# The criteria can hold floats, which the two spell differently.
_as_the_host = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode


@dataclass(frozen=True)
class Document:
    text: str
    revision: str

    @classmethod
    def of(cls, item: Mapping[str, Any]) -> Self:
        utf8 = _serialize(_content(item))
        return cls(utf8.decode(), hashlib.sha256(utf8).hexdigest())


def document_offsets(
    item: Mapping[str, Any], column: str, indexes: Iterable[int]
) -> tuple[int, ...]:
    """Where the characters at `indexes` of a text column stand in the item's document."""
    earlier = {name: value for name, value in _content(item).items() if name < column}
    return tuple(
        len(_serialize(earlier | {column: item[column][:index]}).decode()) - len('"}')
        for index in indexes
    )


def _content(item: Mapping[str, Any]) -> dict[str, Any]:
    content = {name: item[name] for name in DOCUMENT_COLUMNS}
    return content | {
        "acceptance_criteria": msgspec.Raw(_as_the_host(item["acceptance_criteria"]).encode()),
        "acceptance_verdict": verdict_as_json(item["acceptance_verdict"]),
    }
