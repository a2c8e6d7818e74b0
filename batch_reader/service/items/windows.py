"""Reading a document in windows, without ever mixing two versions of it."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Self

from batch_reader.service import arguments
from batch_reader.service.db.lookup import fetch_item
from batch_reader.service.db.memory import Memory
from batch_reader.service.db.snapshot import snapshot_of
from batch_reader.service.db.visible import Visible
from batch_reader.service.errors import InvalidRequest, NoSuchKey, RestartRequired
from batch_reader.service.items.document import DOCUMENT_COLUMNS, Document, document_offsets
from batch_reader.service.query.columns import report_names
from batch_reader.service.reports.names import Name
from batch_reader.service.reports.scanner import Report
from batch_reader.service.table.nearest import nearest_keys

_STAMP_COLUMNS = ("id", "status", "attempt", "updated_at")
_ROW_COLUMNS = (*DOCUMENT_COLUMNS, "updated_at")
_HEADINGS_LISTED = 30
_HEADING_CHARS = 50

# Documents that are being read, so that a long read builds its document twice and no more.
documents = Memory[tuple[Document, tuple[object, ...]]]()


@dataclass(frozen=True, kw_only=True)
class Window:
    position: int
    revision: str
    offset: int
    total_chars: int
    content: str
    section_end: int | None = field(default=None, repr=False)

    @property
    def next_position(self) -> int:
        return self.position + 1

    @property
    def next_offset(self) -> int | None:
        end = self.offset + len(self.content)
        return end if end < (self.section_end or self.total_chars) else None

    def shortened(self, length: int) -> Self:
        return replace(self, content=self.content[:length])


@dataclass(frozen=True, kw_only=True)
class WindowRequest:
    position: int
    item_key: str | None
    section: tuple[Name, ...]
    offset: int
    max_chars: int
    expected_revision: str | None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        clean = arguments.parse_all(arguments.WINDOW, given)
        if clean["offset"] and clean["expected_revision"] is None:
            raise arguments.EXPECTED_REVISION.refusal()
        section = clean.pop("section")
        return cls(**clean, section=report_names(section, "section") if section else ())


def read_window(visible: Visible, batch_id: str, request: WindowRequest) -> Window:
    position, start, end = _position(visible, batch_id, request), request.offset, None
    with arguments.POSITION.refused_if_not_found(position):
        if request.section:
            item = fetch_item(visible, batch_id, position, DOCUMENT_COLUMNS)
            document = Document.of(item)
        else:
            document = _document(visible, batch_id, position, request)
    if request.expected_revision not in (None, document.revision):
        raise RestartRequired
    if request.section:
        start, end = _in_section(item, request)
    if start > len(document.text):
        raise InvalidRequest("offset", f"at most total_chars, which is {len(document.text)}")
    return Window(
        position=position,
        revision=document.revision,
        offset=start,
        total_chars=len(document.text),
        content=document.text[start : min(start + request.max_chars, end or len(document.text))],
        section_end=end,
    )


def _position(visible: Visible, batch_id: str, request: WindowRequest) -> int:
    key = request.item_key
    if key is None:
        return request.position
    items = visible.items(batch_id).filter(item_key__in=(key, key.strip())).order_by()
    positions = dict(items.values_list("item_key", "position"))
    position = positions.get(key, positions.get(key.strip()))
    if position is None:
        if arguments.is_absent(key):  # "none" is a key only if an item has it.
            return request.position
        with snapshot_of(visible, batch_id) as snapshot:
            raise NoSuchKey(nearest_keys(snapshot, key))
    if request.position not in (0, position):
        raise InvalidRequest("position", f"0 beside item_key, whose item is at {position}")
    return position


def _document(visible: Visible, batch_id: str, position: int, request: WindowRequest) -> Document:
    key = (visible.database, batch_id, position)
    end = request.offset + request.max_chars
    # The first and the last window always come from the row. So even an edit that leaves the
    # stamp alone is caught before a read completes.
    if request.offset and (kept := documents.get(key)):
        document, stamp = kept
        if (
            document.revision == request.expected_revision
            and end < len(document.text)
            and stamp == _stamp(fetch_item(visible, batch_id, position, _STAMP_COLUMNS))
        ):
            return document
    item = fetch_item(visible, batch_id, position, _ROW_COLUMNS)
    document = Document.of(item)
    if end < len(document.text):
        documents.put(key, (document, _stamp(item)), sys.getsizeof(document.text))
    return document


def _stamp(item: Mapping[str, Any]) -> tuple[object, ...]:
    return tuple(item[name] for name in _STAMP_COLUMNS)


def _in_section(item: Mapping[str, Any], request: WindowRequest) -> tuple[int, int]:
    """Where this window starts and where the section ends, in the document."""
    report = Report(item["result"] or "")
    found = report.likeliest(request.section)
    if found is None:
        headings = list(islice(report.headings(), _HEADINGS_LISTED))
        names = headings or list(dict.fromkeys(report.names()))[:_HEADINGS_LISTED]
        listed = "; ".join(name[:_HEADING_CHARS] for name in names)
        parts = f"It has: {listed}" if listed else "It has none, so read it without section"
        raise InvalidRequest("section", f"a key, label or heading of this report. {parts}")
    start, end = document_offsets(item, "result", (found.start - 1, found.end - 1))
    if request.offset and not start <= request.offset <= end:
        raise InvalidRequest("offset", f"0, or from {start} to {end} for this section")
    return request.offset or start, end
