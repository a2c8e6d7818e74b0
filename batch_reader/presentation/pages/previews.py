"""The start of a report as a line of prose."""

import re

from batch_reader.service.causes.examples import cause_of
from batch_reader.service.items.listing import ItemRow
from batch_reader.service.reports.shortening import clipped

PREVIEW_CHARS = 160  # Two lines of a table.
FETCHED_CHARS = 400

_LINK = re.compile(r"!?\[(?:citation:)?([^\[\]\n]{0,200}+)\]\([^()\s]*+\)")
_MARKS = re.compile(
    r"^[ \t]*+(?:```.*|[-|: ]{3,}+$|#{1,6} |[-*+>] )|(?<=\s)#{2,6} |\*\*|`", re.MULTILINE
)
_LINE_ENDS = re.compile(r"(?<![.。:：!?！？,，{\[\s])[ \t|]*+\n\s*+(?=\S)")


def readable(markdown: str, length: int) -> str:
    text = _LINE_ENDS.sub(" · ", _MARKS.sub("", _LINK.sub(r"\1", markdown)).strip())
    return clipped(" ".join(text.replace("|", " ").split()), length)


def preview_of(item: ItemRow) -> str:
    if item.error and item.error.startswith(item.preview):
        return " ".join(cause_of(item.error, PREVIEW_CHARS).split())
    return readable(item.preview + "…" * (len(item.preview) >= FETCHED_CHARS), PREVIEW_CHARS)
