"""Literal search in any letter case, in linear time."""

import operator
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from typing import Any

from django.db.models import Value

from batch_reader.service.db.lookup import fetch_item
from batch_reader.service.db.scan import Source
from batch_reader.service.db.visible import Visible
from batch_reader.service.items.document import DOCUMENT_COLUMNS, Document, document_offsets
from batch_reader.service.items.matches import Matches, matches_of
from batch_reader.service.query.query import Query
from batch_reader.service.text.passages import PASSAGE_CHARS_AFTER, PASSAGE_CHARS_BEFORE
from batches.expressions import MayContain, spellings

MAX_OFFSETS = 5

_SEARCHED = ("result", "error", "item_key")
_NARROWING_CHARS = 16  # Of the text, what SQL looks for.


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
    hint: str | None = None


class Literal:
    """Finds what `re.IGNORECASE` would, which is quadratic on repetitive text."""

    def __init__(self, text: str) -> None:
        self.length = len(text)
        cases = {spellings(character) for character in text}
        # Lowering settles all but a few letters, such as the two small sigmas.
        lowered = (sorted(set(_lower(each))) for each in cases)
        self._alike = [(other, first) for first, *others in lowered for other in others]
        self._folded = self._fold(text)

    def starts(self, text: str) -> Iterator[int]:
        folded, start = self._fold(text), 0
        while (start := folded.find(self._folded, start)) >= 0:
            yield start
            start += self.length

    def _fold(self, text: str) -> str:
        text = _lower(text)
        for other, first in self._alike:
            text = text.replace(other, first)
        return text


def _lower(text: str) -> str:
    """Character for character: `lower` alone makes two of İ, and looks at a sigma's neighbours."""
    return text.replace("İ", "i").replace("Σ", "σ").lower()


def search(
    visible: Visible, batch_id: str, query: Query, text: str, *, after: int, limit: int
) -> MatchPage:
    with matches_of(visible, batch_id, query, after) as candidates:
        page = _search(candidates, text, limit)
        is_empty = not page.matches and page.next_after_position is None
        return replace(page, hint=candidates.hint()) if is_empty else page


def _search(candidates: Matches, text: str, limit: int) -> MatchPage:
    snapshot, literal = candidates.snapshot, Literal(text)
    matches, done_to = list[Match](), None
    for position, may_match in _narrowed(candidates, text):
        if len(matches) == limit:
            return MatchPage(tuple(matches), done_to)
        if may_match:
            item = fetch_item(snapshot.visible, snapshot.batch.id, position, DOCUMENT_COLUMNS)
            matches += filter(None, [_match(snapshot.batch.id, item, literal)])
        done_to = position
    return MatchPage(tuple(matches), candidates.stopped_at)


def _narrowed(candidates: Matches, text: str) -> Iterator[tuple[int, bool]]:
    """Each position, and whether SQL thinks that its item may hold the text."""
    snapshot, scan = candidates.snapshot, candidates.snapshot.scan
    may_match = Source(_may_contain(text), texts=_SEARCHED)
    for positions in candidates:
        while positions:
            scan.wait_if_overdue()
            rest: Sequence[int] = ()
            for chunk in scan.chunks(snapshot.items_at(positions), [may_match]):
                yield from zip(chunk.positions, chunk.columns[may_match], strict=True)
                if scan.is_spent:
                    candidates.stopped_at = chunk.positions[-1]
                    return
                if scan.call.is_overdue:
                    rest = positions[bisect_right(positions, chunk.positions[-1]) :]
                    break
            positions = rest


def _may_contain(text: str) -> Any:
    # A byte that is no UTF-8 reads as U+FFFD, which SQL does not know.
    pieces = (each[:_NARROWING_CHARS] for each in text.split("\ufffd"))
    if not (piece := max(pieces, key=len)):
        return Value(True)
    return reduce(operator.or_, (MayContain(column, piece) for column in _SEARCHED))


def _match(batch_id: str, item: dict[str, Any], literal: Literal) -> Match | None:
    for column in _SEARCHED:
        text = item[column] or ""
        starts = literal.starts(text)
        if first := list(islice(starts, MAX_OFFSETS)):
            start, end = first[0], first[0] + literal.length
            return Match(
                batch_id=batch_id,
                position=item["position"],
                item_key=item["item_key"],
                field=column,
                count=len(first) + sum(1 for _ in starts),
                offsets=document_offsets(item, column, first),
                revision=Document.of(item).revision,
                before=text[max(0, start - PASSAGE_CHARS_BEFORE) : start],
                matched=text[start:end],
                after=text[end : end + PASSAGE_CHARS_AFTER],
            )
    return None
