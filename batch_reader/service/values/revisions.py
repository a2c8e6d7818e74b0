"""Where a report gives a name twice, what its own words and layout say of which value holds."""

import re
from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from batch_reader.service.reports.entries import Entry, Place
from batch_reader.service.reports.headings import Section
from batch_reader.service.text.folding import loosely
from batch_reader.service.text.wrapping import TICKS
from batch_reader.service.values.mentions import Found, Mention

_A_FEW_WORDS = re.compile(r"\W{0,6}+[^\W\d][^\n:：.。]{0,50}+(?:\s++---)?")
_OUTDATES = re.compile(
    r"\( [^()]{0,30}? (?:\bfrom|\bwas|\bpreviously|原为?|之前|이전) [ :]?",
    re.VERBOSE | re.IGNORECASE,
)


def with_a_brief_section_as_a_label(entries: Sequence[Entry]) -> Sequence[Entry]:
    """`## Status` over `Done`, above all else of that name, is as good as `Status: Done`."""
    first, *later = entries
    is_brief = first.place is Place.HEADING and _A_FEW_WORDS.fullmatch(first.value)
    if not is_brief or any(0 < entry.level <= first.level for entry in later):
        return entries
    return [replace(first, place=Place.OWN), *later]


def without_the_outdated(
    found: list[Found], sections: list[Section]
) -> tuple[list[Found], list[Section]]:
    """`95/100 (up from 70/100)` says itself that an earlier `70/100` no longer holds."""
    kept, outdated = [], set[str]()
    for it, section in zip(reversed(found), reversed(sections), strict=True):
        if loosely(it.mention.choice.lstrip(f"{TICKS} ")) not in outdated:
            kept.append((it, section))
        if remark := _OUTDATES.search(it.mention.line):
            outdated.add(loosely(it.mention.line[remark.end() :].partition(")")[0]))
    return [it for it, _ in reversed(kept)], [section for _, section in reversed(kept)]


def with_only_true_finals(found: list[Found]) -> list[Found]:
    """A `### Final status` deep in another section is that section's, and not the `## Status`."""
    headings = [entry for entry, it in found if entry.level and not it.where.is_final]
    outermost = min(headings, key=attrgetter("level"), default=None)

    def is_anothers(entry: Entry, mention: Mention) -> bool:
        if outermost is None or mention.amount or mention.where.is_revised:
            return False
        is_deeper = entry.level > outermost.level and entry.start > outermost.end
        return mention.where.is_final and is_deeper

    return [it for it in found if not is_anothers(*it)]
