"""Marking the passages that a reader looked for."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from batch_reader.service.reports.phrases import Phrase

FIRST_MARK_ID = "hit"

_MAX_MARKS = 200  # Of one phrase.


class Piece(NamedTuple):
    """Text, or else markup with the white space that it stands for when the text is searched."""

    text: str
    markup: str | None = None


def marked(text: str, phrases: Sequence[Phrase]) -> SafeString:
    return mark_safe(as_html([Piece(text)], phrases))  # noqa: S308 - all text is escaped


def as_html(pieces: Sequence[Piece], phrases: Sequence[Phrase], first_id: str = "") -> str:
    """A passage may run across markup, so each piece of text gets its share of it."""
    spans = _spans("".join(piece.text for piece in pieces), phrases)
    html, offset = [], 0
    span = next(spans, None)
    for text, markup in pieces:
        done = 0
        while span and span[0] < offset + len(text):
            start, end = max(span[0] - offset, 0), span[1] - offset
            if markup is None:
                opening = f'<mark id="{first_id}">' if first_id else "<mark>"
                html += [escape(text[done:start]), opening, escape(text[start:end]), "</mark>"]
                done, first_id = end, ""
            if end > len(text):
                break
            span = next(spans, None)
        html.append(escape(text[done:]) if markup is None else markup)
        offset += len(text)
    return "".join(html)


def _spans(text: str, phrases: Iterable[Phrase]) -> Iterator[tuple[int, int]]:
    done = 0
    for start, end in sorted(it for each in phrases for it in islice(each.spans(text), _MAX_MARKS)):
        if start >= done:
            done = end
            yield start, end
