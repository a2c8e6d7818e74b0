"""Reading a document in windows, without ever mixing two versions of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from batch_reader.service import cache
from batch_reader.service.documents import DOCUMENT_COLUMNS, Document
from batch_reader.service.errors import InvalidRequest, RestartRequired
from batch_reader.service.lookups import fetch_item
from batch_reader.service.scopes import Visible

_STAMP_COLUMNS = ("id", "status", "attempt", "updated_at")
_ROW_COLUMNS = (*DOCUMENT_COLUMNS, "updated_at")


@dataclass(frozen=True, kw_only=True)
class Window:
    position: int
    revision: str
    offset: int
    total_chars: int
    content: str

    @property
    def next_position(self) -> int:
        return self.position + 1

    @property
    def next_offset(self) -> int | None:
        end = self.offset + len(self.content)
        return end if end < self.total_chars else None

    def shortened(self, length: int) -> Self:
        return replace(self, content=self.content[:length])


def read_window(
    visible: Visible, batch_id: str, position: int, offset: int, length: int, revision: str | None
) -> Window:
    key = (visible.database, batch_id, position)
    cached = cache.documents.get(key)
    # The first and the last window always come from the row. So even an edit that leaves the
    # stamp alone is caught before a read completes.
    if (
        cached
        and cached.document.revision == revision
        and 0 < offset < len(cached.document.text) - length
        and cached.stamp == _stamp(fetch_item(visible, batch_id, position, _STAMP_COLUMNS))
    ):
        document = cached.document
    else:
        item = fetch_item(visible, batch_id, position, _ROW_COLUMNS)
        document = Document.of(item)
        if offset + length < len(document.text):
            cache.documents.put(key, cache.CachedDocument(document, _stamp(item)))
    if revision not in (None, document.revision):
        raise RestartRequired
    if offset > len(document.text):
        raise InvalidRequest("offset", f"at most total_chars, which is {len(document.text)}")
    return Window(
        position=position,
        revision=document.revision,
        offset=offset,
        total_chars=len(document.text),
        content=document.text[offset : offset + length],
    )


def _stamp(item: Mapping[str, Any]) -> tuple[object, ...]:
    return tuple(item[name] for name in _STAMP_COLUMNS)
