from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import nh3
from django.utils.safestring import SafeString, mark_safe

from batch_reader.presentation.markdown.marks import FIRST_MARK_ID, Piece, as_html
from batch_reader.presentation.markdown.source import ShieldedText
from batch_reader.presentation.markdown.writer import ContentsEntry, Writer
from batch_reader.service.reports.blocks import unwrapped
from batch_reader.service.reports.phrases import Phrase

MAX_RENDERED_CHARS = 100_000  # The host's default ceiling on a report.

_CONTENTS_FROM_CHARS = 3_000
_CONTENTS_FROM_HEADINGS = 4
_MAX_CONTENTS = 80

# The writer escapes all text. This is the second lock.
_cleaner = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "blockquote", "pre", "code", "em", "strong", "s", "a", "sup", "mark"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "div", "span", "input"),
        *("table", "thead", "tbody", "tr", "th", "td"),
    },
    attributes={
        "*": {"class", "dir", "id", "tabindex"},
        "a": {"href"},
        "input": {"type", "checked", "disabled", "aria-label"},
        "li": {"value"},
        "ol": {"start"},
    },
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
)


@dataclass(frozen=True)
class Rendered:
    html: SafeString
    contents: list[ContentsEntry]  # Empty for a short report or a fragment.

    @property
    def has_a_mark(self) -> bool:
        return f'<mark id="{FIRST_MARK_ID}">' in self.html


def render_report(
    report: str, phrases: Sequence[Phrase] = (), *, fragment: bool = False
) -> Rendered:
    """A fragment shares its page with others, so it has no ids, no links to any and no contents."""
    text = unwrapped(report[:MAX_RENDERED_CHARS])
    contents: list[ContentsEntry] = []
    if json := _indented_json(text):
        pieces = [Piece("", '<pre tabindex="0" class="br-text">'), Piece(json), Piece("", "</pre>")]
    else:
        writer = Writer(ShieldedText(text), with_ids=not fragment)
        writer.write()
        pieces = writer.pieces
        contents = [each for each in writer.headings.values() if each.level <= 3 and each.text]
    html = _cleaner.clean(as_html(pieces, phrases, "" if fragment else FIRST_MARK_ID))
    is_long = len(text) >= _CONTENTS_FROM_CHARS and len(contents) >= _CONTENTS_FROM_HEADINGS
    return Rendered(mark_safe(html), contents[:_MAX_CONTENTS] if is_long else [])  # noqa: S308


def _indented_json(text: str) -> str | None:
    if text.lstrip()[:1] not in ("{", "["):
        return None
    try:
        indented = msgspec.json.format(text, indent=2)
    except (msgspec.DecodeError, RecursionError):
        return None
    return indented if len(indented) <= 5 * MAX_RENDERED_CHARS else text
