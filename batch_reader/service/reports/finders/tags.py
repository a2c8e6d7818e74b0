"""A tag: `<verdict>PASS</verdict>`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder, Place, stretch
from batch_reader.service.reports.layout import Layout
from batch_reader.service.reports.names import Name

_TAG = re.compile(
    r"<(?P<closes>/)?(?P<name>[^\W\d][\w -]{0,60}?)(?: [\w-]{1,40}=[^<>\n]{0,200}+)?>"
)
# These format a text, and name no part of it.
_HTML = re.compile(
    r"[abipsu]|br|em|strong|su[bp]|span|div|[ou]l|li|t[rdh]|table|t(?:head|body)|h\d"
)


class _Pair(NamedTuple):
    name: str
    start: int  # Of its inside.
    end: int
    parents: tuple[str, ...] = ()


def _pairs(layout: Layout) -> list[_Pair]:
    """The innermost ones of each name, in the order in which they close."""
    text = layout.prose_and_data
    if "</" not in text:
        return []
    pairs, opened = list[_Pair](), dict[str, int]()
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        if not tag["closes"]:
            opened[name] = tag.end()
        elif (start := opened.pop(name, None)) and not _HTML.fullmatch(name):
            is_a_fold = name == "summary" and "details" in opened
            if not is_a_fold:
                pairs.append(_Pair(tag["name"], start, tag.start()))
                _adopt(pairs)
    return pairs


def _adopt(pairs: list[_Pair]) -> None:
    """Makes the last pair the parent of those inside it that have none."""
    outer = pairs[-1]
    for index in range(len(pairs) - 2, max(len(pairs) - 2 - MAX_FINDS, -1), -1):
        if pairs[index].start < outer.start:
            return
        if not pairs[index].parents:
            pairs[index] = pairs[index]._replace(parents=(outer.name,))


def _finds(layout: Layout, name: Name) -> Iterator[Find]:
    named = [pair for pair in layout.once(_pairs) if name.is_spelled(pair.name)]
    for pair in named[: -MAX_FINDS - 1 : -1]:
        if inside := stretch(layout.text, pair.start, pair.end, as_written=True):
            yield Find(*inside, Place.OWN, pair.name, pair.parents)


TAG = Finder(_finds, lambda layout: (pair.name for pair in layout.once(_pairs)), needs="<")
