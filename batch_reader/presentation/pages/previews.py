"""The start of a report as a line of prose."""

import re

from batch_reader.presentation.markdown.link_texts import keeps_its_brackets
from batch_reader.service.causes.problems import cause_of
from batch_reader.service.items.listing import ItemRow
from batch_reader.service.text.folding import as_shown
from batch_reader.service.text.shortening import clipped

PREVIEW_CHARS = 160  # Two lines of a table.
FETCHED_CHARS = 400

_MARKS = re.compile(
    r"^[ \t]*+(?:```.*|[-|: ]{3,}+$|#{1,6} |[-*+>] )|(?<=\s)#{2,6} |\*\*|`", re.MULTILINE
)
_LINK_TEXT = re.compile(
    r"\[(?P<cites>citation:)?(?P<text>[^\[\]\n]{1,300}+)\](?=(?P<address>\([^()\s]{0,2000}+\)))"
)
_CUT_ADDRESS = re.compile(r"(?<=\]\()[^\s)]*…$")
_LINE_ENDS = re.compile(r"(?<![.。:：!?！？,，{\[\s])[ \t|]*+\n\s*+(?=\S)")


def readable(markdown: str, length: int) -> str:
    text = _CUT_ADDRESS.sub(")…", markdown).replace("![", "[")
    text = as_shown(_LINK_TEXT.sub(_with_brackets_if_needed, text))
    text = _LINE_ENDS.sub(" · ", _MARKS.sub("", text).strip())
    return clipped(" ".join(text.replace("|", " ").split()), length)


def _with_brackets_if_needed(link: re.Match[str]) -> str:
    """Plain text has no badge for a citation, so that always keeps its brackets."""
    start, end = link.start(), link.end("address")
    before, after = link.string[start - 1 : start], link.string[end : end + 1]
    if link["cites"] or keeps_its_brackets(before, link["text"], after):
        return f"[[{link['text']}]]"
    return link[0]


def preview_of(item: ItemRow) -> str:
    if not item.has_a_report:
        error = " ".join(cause_of(item.error or "", PREVIEW_CHARS).split())
        return error or ("No error was recorded." if item.status == "failed" else "")
    return readable(item.preview + "…" * (len(item.preview) >= FETCHED_CHARS), PREVIEW_CHARS)
