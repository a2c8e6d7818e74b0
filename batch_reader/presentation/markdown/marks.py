"""Marking the passages that a reader looked for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import islice
from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from batch_reader.service.text.phrases import Phrase

FIRST_MARK_ID = "hit-1"

_MAX_MARKS = 1_000  # In one text.


class Piece(NamedTuple):
    """Text, or else markup with the white space that it stands for when the text is searched."""

    text: str
    markup: str | None = None


@dataclass
class Hits:
    """Numbers the marks of one page. Each is followed by a link to the next."""

    count: int = 0
    has_more: bool = False  # Than are marked.

    def link_to_the_next(self) -> str:
        self.count += 1
        return (
            f'<a class="br-hit" id="hit-{self.count}" href="#hit-{self.count + 1}" '
            f'aria-label="Hit {self.count}. Next hit"></a>'
        )


def marked(text: str, phrases: Sequence[Phrase], hits: Hits | None = None) -> SafeString:
    return mark_safe(as_html([Piece(text)], phrases, hits))  # noqa: S308 - all text is escaped


def as_html(pieces: Sequence[Piece], phrases: Sequence[Phrase], hits: Hits | None) -> str:
    """A passage may run across markup, so each piece of text gets its share of it."""
    spans = _spans("".join(piece.text for piece in pieces), phrases)
    html, waiting, offset, open_links = list[str](), list[str](), 0, 0
    marks = islice(spans, _MAX_MARKS)
    span = next(marks, None)
    for text, markup in pieces:
        done = 0
        while span and span[0] < offset + len(text):
            start, end = max(span[0] - offset, 0), span[1] - offset
            if markup is None:
                html += [escape(text[done:start]), "<mark>", escape(text[start:end]), "</mark>"]
                done = end
            if end > len(text):
                break
            if hits:  # HTML has no link inside a link.
                (waiting if open_links else html).append(hits.link_to_the_next())
            span = next(marks, None)
        html.append(escape(text[done:]) if markup is None else markup)
        open_links += markup.count("<a ") - markup.count("</a>") if markup else 0
        if waiting and not open_links:
            html += waiting
            waiting = []
        offset += len(text)
    if hits and next(spans, None):
        hits.has_more = True
    return "".join(html)


def _spans(text: str, phrases: Iterable[Phrase]) -> Iterator[tuple[int, int]]:
    done = 0
    for start, end in merge(*(phrase.spans(text) for phrase in phrases)):
        if start >= done:
            done = end
            yield start, end
