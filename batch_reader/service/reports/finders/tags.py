"""A tag: `<verdict>PASS</verdict>`."""

import re
from collections.abc import Iterator

from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder, stretch
from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.names import Name

_TAG = re.compile(
    r"<(?P<closes>/)?(?P<name>[^\W\d][\w -]{0,60}?)(?: [\w-]{1,40}=[^<>\n]{0,200}+)?>"
)
# These format a text, and name no part of it.
_HTML = re.compile(
    r"[abipsu]|br|em|strong|su[bp]|span|div|[ou]l|li|t[rdh]|table|t(?:head|body)|h\d"
)


def _pairs(layout: Layout) -> list[tuple[str, int, int]]:
    """The name and the inside of each innermost pair."""
    text = layout.prose_and_data
    if "<" not in text or "</" not in text:
        return []
    pairs, opened = [], dict[str, int]()
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        if not tag["closes"]:
            opened[name] = tag.end()
        elif (start := opened.pop(name, None)) and not _HTML.fullmatch(name):
            is_a_fold = name == "summary" and "details" in opened
            if not is_a_fold:
                pairs.append((tag["name"], start, tag.start()))
    return pairs


def _finds(layout: Layout, name: Name) -> Iterator[Find | None]:
    named = [each for each in layout.once(_pairs) if name.is_spelled(each[0])]
    for _, start, end in named[: -MAX_FINDS - 1 : -1]:
        yield stretch(layout.text, start, end, as_written=True)


TAG = Finder(
    _finds,
    lambda layout: (name for name, _, _ in layout.once(_pairs)),
    applies=lambda layout: "<" in layout.text,
)
