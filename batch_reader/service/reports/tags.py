"""Tags: `<verdict>PASS</verdict>`."""

import re
from collections.abc import Iterator
from functools import partial

from batch_reader.service.reports.entries import Entry, Label, Place, span_of
from batch_reader.service.reports.layout import Layout

_TAG = re.compile(
    r"<(?P<closes>/)?(?P<name>[^\W\d][\w -]{0,60}?)(?: [\w-]{1,40}=[^<>\n]{0,200}+)?>"
)
# These format a text, and name no part of it.
_HTML = re.compile(
    r"[abipsu]|br|em|strong|su[bp]|span|div|[ou]l|li|t[rdh]|table|t(?:head|body)|h\d"
)


def labels_in(layout: Layout) -> Iterator[Label]:
    pairs: list[Entry] = []  # The innermost of each name, in the order in which they close.
    without_a_parent: list[Entry] = []
    opened: dict[str, int] = {}
    for tag in _TAG.finditer(layout.prose_and_data):
        name = tag["name"].lower()
        if not tag["closes"]:
            opened[name] = tag.end()
            continue
        start, is_a_fold = opened.pop(name, None), name == "summary" and "details" in opened
        if start is None or is_a_fold or _HTML.fullmatch(name):
            continue
        while without_a_parent and without_a_parent[-1].start >= start:
            without_a_parent.pop().parents = (tag["name"],)
        pairs.append(Entry("", start, tag.start(), Place.OWN, tag["name"]))
        without_a_parent.append(pairs[-1])
    return (Label(pair.name, partial(_entries, layout.text, pair)) for pair in pairs)


def _entries(text: str, pair: Entry) -> list[Entry]:
    inside = span_of(text, pair.start, pair.end, as_written=True)
    return [Entry(*inside, Place.OWN, pair.name, pair.parents)] if inside else []
