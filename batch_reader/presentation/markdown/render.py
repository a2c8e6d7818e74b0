from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec
import nh3
from django.utils.safestring import SafeString, mark_safe

from batch_reader.presentation.markdown.marks import Hits, Piece, as_html
from batch_reader.presentation.markdown.source import ShieldedText
from batch_reader.presentation.markdown.writer import ContentsEntry, Writer
from batch_reader.service.reports.blocks import unwrapped
from batch_reader.service.text.folding import unescaped
from batch_reader.service.text.phrases import Phrase

_MAX_RENDERED_CHARS = 300_000  # Three times the host's default ceiling. The rest is plain text.
_CONTENTS_FROM_CHARS = 3_000
_CONTENTS_FROM_HEADINGS = 4
_MAX_CONTENTS = 300

_JSON = '<pre tabindex="0" class="br-text">'
_THE_REST = '<p class="br-note">From here on, the report is plain text.</p><p class="br-stored">'

# The writer escapes all text. This is the second lock.
_cleaner = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "blockquote", "pre", "code", "em", "strong", "s", "a", "sup", "mark"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "div", "span", "input"),
        *("table", "thead", "tbody", "tr", "th", "td"),
    },
    attributes={
        "*": {"class", "dir", "id", "tabindex"},
        "a": {"href", "aria-label"},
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
    contents: list[ContentsEntry]  # Empty for a short report.
    anchor_labels: dict[str, str]  # What the report calls each address of `anchors`.


def render_report(
    report: str,
    phrases: Sequence[Phrase] = (),
    hits: Hits | None = None,
    anchors: Mapping[str, str] | None = None,
) -> Rendered:
    """Without `hits` it shares its page with others, so it has no ids and no contents.

    `anchors` leads the report's links to elements of the page, by their address and id.
    """
    text, rest = unwrapped(report), ""
    contents: list[ContentsEntry] = []
    labels: dict[str, str] = {}
    if json := _indented_json(text):
        pieces = [Piece("", _JSON), Piece(unescaped(json)), Piece("", "</pre>")]
    else:
        if len(text) > _MAX_RENDERED_CHARS:
            end = text.rfind("\n", 0, _MAX_RENDERED_CHARS) + 1
            text, rest = text[:end], text[end:]
        writer = Writer(ShieldedText(text), with_ids=hits is not None, anchors=anchors or {})
        writer.write()
        pieces, labels = writer.pieces, writer.anchor_labels
        contents = [each for each in writer.headings.values() if each.level <= 3 and each.text]
    if rest:
        pieces += [Piece("", _THE_REST), Piece(rest), Piece("", "</p>")]
    html = _cleaner.clean(as_html(pieces, phrases, hits))
    is_long = len(text) >= _CONTENTS_FROM_CHARS and len(contents) >= _CONTENTS_FROM_HEADINGS
    return Rendered(mark_safe(html), contents[:_MAX_CONTENTS] if is_long else [], labels)  # noqa: S308


def _indented_json(text: str) -> str | None:
    if text.lstrip()[:1] not in ("{", "["):
        return None
    try:
        indented = msgspec.json.format(text, indent=2)
    except (msgspec.DecodeError, RecursionError):
        return None
    return indented if len(indented) <= len(text) + _MAX_RENDERED_CHARS else text
