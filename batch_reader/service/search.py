"""Literal, case-insensitive search. SQL narrows the rows, and Python decides."""

import operator
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import Any

from batch_reader.service.catalogue import get_batch
from batch_reader.service.documents import DOCUMENT_COLUMNS, Document, document_offsets
from batch_reader.service.errors import NotFound
from batch_reader.service.filters import ItemFilter
from batch_reader.service.lookups import fetch_item
from batch_reader.service.scopes import Visible
from batches.expressions import ByteLength, MayContain

# Of UTF-8, in one call: 5,000 reports of 10,000 characters, in any script.
MAX_SCAN_BYTES = 256_000_000
MAX_OFFSETS = 5
SNIPPET_CHARS_BEFORE = 60
SNIPPET_CHARS_AFTER = 140

_SEARCHED = ("result", "error", "item_key")
_ROWS_PER_FETCH = 100  # The database scans this many reports ahead of us.


@dataclass(frozen=True, kw_only=True)
class Match:
    batch_id: str
    position: int
    item_key: str
    field: str
    count: int
    offsets: tuple[int, ...]
    revision: str
    before: str
    matched: str
    after: str

    @property
    def snippet(self) -> str:
        return self.before + self.matched + self.after


@dataclass(frozen=True)
class MatchPage:
    matches: tuple[Match, ...]
    next_after_position: int | None


def search(
    visible: Visible, batch_id: str, text: str, only: ItemFilter, after: int, limit: int
) -> MatchPage:
    pattern = re.compile(re.escape(text), re.IGNORECASE)
    size = reduce(operator.add, map(ByteLength, _SEARCHED))
    candidate = reduce(operator.or_, (MayContain(column, text) for column in _SEARCHED))
    items = only.narrow(visible, batch_id, after)
    matches: list[Match] = []
    scanned_bytes = 0
    resume_after = None
    with only.scan(items, "position", size, candidate, per_fetch=_ROWS_PER_FETCH) as rows:
        for admitted, (position, item_bytes, may_match) in rows:
            if len(matches) == limit or scanned_bytes >= MAX_SCAN_BYTES:
                resume_after = after
                break
            if admitted and may_match:
                with suppress(NotFound):  # Deleted since the scan began.
                    item = fetch_item(visible, batch_id, position, DOCUMENT_COLUMNS)
                    if match := _match(batch_id, item, pattern):
                        matches.append(match)
            scanned_bytes += item_bytes
            after = position
    get_batch(visible, batch_id)
    return MatchPage(tuple(matches), resume_after)


def _match(batch_id: str, item: dict[str, Any], pattern: re.Pattern[str]) -> Match | None:
    for column in _SEARCHED:
        text = item[column] or ""
        occurrences = pattern.finditer(text)
        if first := list(islice(occurrences, MAX_OFFSETS)):
            start, end = first[0].span()
            return Match(
                batch_id=batch_id,
                position=item["position"],
                item_key=item["item_key"],
                field=column,
                count=len(first) + sum(1 for _ in occurrences),
                offsets=document_offsets(item, column, [each.start() for each in first]),
                revision=Document.of(item).revision,
                before=text[max(0, start - SNIPPET_CHARS_BEFORE) : start],
                matched=text[start:end],
                after=text[end : end + SNIPPET_CHARS_AFTER],
            )
    return None
