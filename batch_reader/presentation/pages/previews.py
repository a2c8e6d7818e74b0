"""The start of a report as a line of prose."""

import re

from batch_reader.presentation.markdown.link_texts import keeps_its_brackets
from batch_reader.presentation.run_wording import cut_at_the_limit
from batch_reader.service.causes.problems import cause_of
from batch_reader.service.items.listing import ItemRow
from batch_reader.service.text.folding import as_shown
from batch_reader.service.text.shortening import clipped
from batches.statuses import LENGTH_LIMIT, ItemStatus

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
    """Returns the start of the item's report or error, or else says why it has neither."""
    if item.has_a_report and item.preview.strip():
        is_cut = len(item.preview) >= FETCHED_CHARS
        return readable(f"{item.preview}…" if is_cut else item.preview, PREVIEW_CHARS)
    if error := " ".join(cause_of(item.error or "", PREVIEW_CHARS).split()):
        return error
    if item.status == ItemStatus.FAILED:
        return "No error was recorded."
    if item.status != ItemStatus.SUCCEEDED:
        return ""
    if item.stop_reason == LENGTH_LIMIT:
        return cut_at_the_limit(has_text=False)
    return f"No report: stopped early ({item.stop_reason})." if item.stop_reason else _blank(item)


def _blank(item: ItemRow) -> str:
    return "…" if len(item.preview) >= FETCHED_CHARS else "The report is empty."
