"""An untrusted report as HTML that can run nothing and load nothing."""

from collections.abc import Sequence
from typing import Any

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

# The host's default ceiling on a report. Rendering ten times that would take many seconds.
MAX_RENDERED_CHARS = 100_000

_MAX_CELLS = 50_000  # Short rows are padded, so a little text can make millions of table cells.

_TAGS = {
    *("p", "br", "hr", "blockquote", "pre", "code", "em", "strong", "s", "a"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li"),
    *("table", "thead", "tbody", "tr", "th", "td"),
}


def _image_as_link(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    # Merely fetching an image would tell its server who read what.
    image = tokens[index]
    return format_html('<a href="{}">[image: {}]</a>', image.attrGet("src"), image.content)


def _parser(*extensions: str) -> MarkdownIt:
    # No link references: one long address, cited thousands of times, would make gigabytes.
    parser = MarkdownIt("commonmark", {"html": False}).enable(extensions).disable("reference")
    parser.add_render_rule("image", _image_as_link)
    return parser


_with_tables, _without_tables = _parser("strikethrough", "table"), _parser("strikethrough")

_cleaner = nh3.Cleaner(
    tags=_TAGS,
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
)


def render_report(report: str) -> SafeString:
    text = report[:MAX_RENDERED_CHARS]
    html = (_with_tables if _most_cells(text) <= _MAX_CELLS else _without_tables).render(text)
    return mark_safe(_cleaner.clean(html))  # noqa: S308 - sanitized on this line


def _most_cells(text: str) -> int:
    blocks = (block.splitlines() for block in text.replace("\r\n", "\n").split("\n\n"))
    return sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks if lines)
