"""From the parser's events to pieces of HTML."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from django.utils.html import escape
from django.utils.text import slugify

from batch_reader.presentation.markdown.addresses import split_at_addresses
from batch_reader.presentation.markdown.link_texts import keeps_its_brackets
from batch_reader.presentation.markdown.marks import Piece
from batch_reader.presentation.markdown.source import Event, ShieldedText, unpacked
from batch_reader.service.text.folding import unescaped

_MAX_DEPTH = 40
_CITATION = "citation:"
# Any other address is shown as text, since the cleaner would drop a malformed one.
_WEB = re.compile(r"https?://[\w.-]+(?::\d{1,5})?(?:[/?#]|$)|mailto:", re.IGNORECASE)
_ITEM_NUMBER = re.compile(r"[\s>]*([0-9]{1,9})[.)]")
_ITEM_MARKER_BYTES = 20  # Enough for its indentation and the longest number.
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_INLINE = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "s"}
_BLOCKS = {
    "Paragraph": ('<p dir="auto">', "</p>"),
    "HtmlBlock": ('<p dir="auto" class="br-stored">', "</p>"),
    "CodeBlock": ('<pre tabindex="0"><code>', "</code></pre>"),
    "Table": ('<div class="br-scrolls" tabindex="0"><table>', "</table></div>"),
    "TableHead": ("<thead><tr>", "</tr></thead>"),
    "TableRow": ("<tr>", "</tr>"),
    "BlockQuote": ("<blockquote>", "</blockquote>"),
}


@dataclass(frozen=True)
class ContentsEntry:
    level: int
    id: str
    text: str


@dataclass(frozen=True)
class _Open:
    name: str
    data: Any
    start: int  # The index of the piece that is kept for its opening tag.
    span: slice


class Writer:
    """Each element's tags are settled at its end, when its text is known."""

    def __init__(self, source: ShieldedText, *, with_ids: bool, anchors: Mapping[str, str]) -> None:
        """`anchors` has the id of an element on the page for some of the report's addresses."""
        self.pieces: list[Piece] = []
        self.anchor_labels: dict[str, str] = {}  # The text of the first link to each of those.
        self.headings: dict[str, ContentsEntry] = {}
        self._source = source
        self._with_ids = with_ids
        self._anchors = anchors
        self._open: list[_Open] = []
        self._text: list[str] = []
        self._inner_links: list[tuple[int, int, str]] = []
        self._alignments: tuple[str, ...] = ()
        self._cell = 0

    def write(self) -> None:
        events = self._source.events()
        for kind, data, span in events:
            if kind in ("Text", "Html") or (
                kind == "InlineHtml" and not _LINE_BREAK.fullmatch(data)
            ):
                self._text.append(data)  # An address or a formula may run across several.
                continue
            self._flush_text()
            if kind == "Start" and len(self._open) == _MAX_DEPTH:
                self._text.append(self._source.at(span))
                _skip_to_the_end_of_an_element(events)
            elif kind == "Start":
                self._start(*unpacked(data), span)
            elif kind == "End":
                self._end()
            else:
                self._leaf(kind, data)
        for start, end, target in self._inner_links:  # The heading may come after its link.
            if target in self.headings:
                self.pieces[start] = Piece("", f'<a href="#{escape(target)}">')
                self.pieces[end] = Piece("", "</a>")

    def _inside(self, *names: str) -> bool:
        return any(each.name in names for each in self._open)

    def _flush_text(self) -> None:
        if not self._text:
            return
        text, self._text = "".join(self._text), []
        if text.startswith(_CITATION) and self._open and self._open[-1].name == "Link":
            self._open[-1].data["cites"] = True
            text = text.removeprefix(_CITATION)
        if self._open and self._open[-1].data == {"Fenced": "json"}:
            text = unescaped(text)
        if self._inside("CodeBlock", "Link", "Image"):
            self.pieces.append(Piece(self._source.restored(text)))
            return
        for part, is_a_formula in self._source.parts(text):
            if is_a_formula:
                self._wrap('<code class="br-formula">', part, "</code>")
                continue
            for each, is_an_address in split_at_addresses(part):
                if is_an_address:
                    self._wrap(f'<a href="{escape(each)}">', each, "</a>")
                else:
                    self.pieces.append(Piece(each))

    def _wrap(self, opening: str, text: str, closing: str) -> None:
        self.pieces += [Piece("", opening), Piece(text), Piece("", closing)]

    def _leaf(self, kind: str, data: Any) -> None:
        if kind == "Code":
            self._wrap("<code>", self._source.restored(data), "</code>")
        elif kind == "FootnoteReference":
            self._footnote_reference(self._source.restored(data))
        elif kind == "TaskListMarker":
            state = 'checked aria-label="done"' if data else 'aria-label="not done"'
            self.pieces.append(Piece("", f'<input type="checkbox" disabled {state}> '))
        else:  # Models mean a line break where they write one.
            self.pieces.append(Piece("\n", "<hr>" if kind == "Rule" else "<br>\n"))

    def _footnote_reference(self, label: str) -> None:
        if self._with_ids:
            self._wrap(f'<sup><a href="#{_note_id(label)}">', f"[{label}]", "</a></sup>")
        else:
            self._wrap("<sup>", f"[{label}]", "</sup>")

    def _start(self, name: str, data: Any, span: slice) -> None:
        if name == "Table":
            self._alignments = data
        elif name in ("TableHead", "TableRow"):
            self._cell = 0
        elif name == "CodeBlock" and (info := unpacked(data)[1]):
            self._wrap('<div class="br-code-label">', self._source.restored(info), "</div>")
        self._open.append(_Open(name, data, len(self.pieces), span))
        self.pieces.append(Piece("", ""))

    def _end(self) -> None:
        element = self._open.pop()
        is_inline = element.name in (*_INLINE, "Link", "Image")
        opening, closing = self._inline_tags(element) if is_inline else self._block_tags(element)
        space = "" if is_inline else "\n"
        self.pieces[element.start] = Piece(space, opening)
        self.pieces.append(Piece(space, closing))
        if element.name in ("Link", "Image") and element.data["title"]:
            self.pieces.append(Piece(f" ({self._source.restored(element.data['title'])})"))

    def _block_tags(self, element: _Open) -> tuple[str, str]:
        name, data = element.name, element.data
        if name == "Heading":
            return self._heading(element)
        if name == "List":
            return ("<ul>", "</ul>") if data is None else (f'<ol start="{data}">', "</ol>")
        if name == "Item":
            return self._item(element)
        if name == "TableCell":
            tag = "th" if self._inside("TableHead") else "td"
            alignment = self._alignments[self._cell]
            self._cell += 1
            style = "" if alignment in (None, "None") else f' class="br-{alignment.lower()}"'
            return f"<{tag}{style}>", f"</{tag}>"
        if name == "FootnoteDefinition":
            label = self._source.restored(data)
            anchor = f' id="{_note_id(label)}"' if self._with_ids else ""
            return f'<div class="br-footnote"{anchor}><sup>[{escape(label)}]</sup>', "</div>"
        if name == "BlockQuote" and data:  # An alert, such as `> [!NOTE]`.
            return f"<blockquote><strong>{escape(data)}</strong>", "</blockquote>"
        return _BLOCKS.get(name, ("", ""))

    def _item(self, element: _Open) -> tuple[str, str]:
        """An item keeps its own number, which may be a rank, a year or what the text cites."""
        start = element.span.start
        number = _ITEM_NUMBER.match(self._source.at(slice(start, start + _ITEM_MARKER_BYTES)))
        value = f' value="{number[1]}"' if number else ""
        return f'<li dir="auto"{value}>', "</li>"

    def _heading(self, element: _Open) -> tuple[str, str]:
        level = int(element.data["level"][1])
        if not self._with_ids:
            return f'<h{level} dir="auto">', f"</h{level}>"
        text = self._text_of(element)
        anchor = _heading_id(text)
        if anchor in self.headings:
            anchor += f"-{len(self.headings)}"
        self.headings[anchor] = ContentsEntry(level, anchor, text)
        return f'<h{level} id="{anchor}" dir="auto">', f"</h{level}>"

    def _inline_tags(self, element: _Open) -> tuple[str, str]:
        if tag := _INLINE.get(element.name):
            return f"<{tag}>", f"</{tag}>"
        if element.name == "Link":
            self._bracket_if_it_would_blend_in(element)
        opening, closing = self._link(element)
        if element.name == "Image":  # Merely fetching it would tell its server who read what.
            return f"{opening}[image: ", f"]{closing}"
        if element.data["link_type"] == "ShortcutUnknown":  # Or `[1][2]` would read as 12.
            return f"{opening}[", f"]{closing}"
        if element.data.get("cites"):
            return f'<span class="br-citation">{opening}', f"{closing}</span>"
        return opening, closing

    def _bracket_if_it_would_blend_in(self, link: _Open) -> None:
        if link.data["link_type"] not in ("Inline", "Reference", "ReferenceUnknown"):
            return
        start, end = link.span.start, link.span.stop
        before = self._source.at(slice(max(start - 1, 0), start))
        after = self._source.at(slice(end, end + 1))
        if keeps_its_brackets(before, self._text_of(link), after):
            self.pieces.insert(link.start + 1, Piece("["))
            self.pieces.append(Piece("]"))

    def _link(self, element: _Open) -> tuple[str, str]:
        url = self._source.restored(element.data["dest_url"])
        url = f"mailto:{url}" if element.data["link_type"] == "Email" else url
        if not url:
            return "", ""
        is_nested = self._inside("Link", "Image")  # HTML has no link inside a link.
        if _WEB.match(url) and not is_nested:
            if element.name == "Link" and not self._text_of(element):
                self.pieces.append(Piece(url))
            return f'<a href="{escape(url)}">', "</a>"
        if url in self._anchors and not is_nested:
            self.anchor_labels.setdefault(url, self._text_of(element).strip("[]"))
            return f'<a href="#{self._anchors[url]}">', "</a>"
        if not url.startswith("#"):  # A path is DeerFlow's, and would lead into our site.
            return "", f" <code>{escape(url)}</code>"
        if element.name == "Link" and not is_nested and not element.data.get("cites"):
            self._inner_links.append((element.start, len(self.pieces), _heading_id(unquote(url))))
        return "", ""

    def _text_of(self, element: _Open) -> str:
        return "".join(piece.text for piece in self.pieces[element.start :]).strip()


def _skip_to_the_end_of_an_element(events: Iterator[Event]) -> None:
    depth = 1
    while depth:
        kind = next(events).kind
        if kind == "Start":
            depth += 1
        elif kind == "End":
            depth -= 1


def _heading_id(text: str) -> str:
    return f"report-{slugify(text[:200], allow_unicode=True)}"


def _note_id(label: str) -> str:
    return f"note-{slugify(label[:200], allow_unicode=True)}"
