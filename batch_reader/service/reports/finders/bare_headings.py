"""A line that stands as a heading: `**Conclusion**` alone, or a bare word before a list."""

import re

from batch_reader.service.reports.finders.finder import Find, on_lines, stretch
from batch_reader.service.reports.finders.sections import without_trailer
from batch_reader.service.reports.layout import Layout, line_end

_NUMBERING = r"(?: (?:\d{1,2}|[一二三四五六七八九十]{1,3}) [.、)] \ ? )?"
_BOLD_LINE = rf"\n {_NUMBERING} \*\* [^\n*]{{1,80}}+ \*\* [:：]? [ \t\r]*+ (?![^\n])"
_NEXT_HEADING = re.compile(rf"{_BOLD_LINE} | \n \#{{1,6}} \ ", re.VERBOSE)
_LIST = re.compile(r"\s*+(?:[-*+•] |\d{1,3}[.)、]|\[\^?\d{1,4}\])")
_AFTER_A_LIST = re.compile(r"\n[ \t\r]*+\n(?![-*+•\s]|\d{1,3}[.)、]|\[\^?\d)")


def _is_a_heading(match: re.Match[str]) -> bool:
    return bool(match["bold"] or _LIST.match(match.string, match.end()))


def _section(layout: Layout, match: re.Match[str]) -> Find | None:
    start, prose = match.end(), layout.prose
    if not _is_a_heading(match) or prose[match.start("name")] == "\0":
        return None
    # The first line is the section's even if it is bold, as a verdict often is.
    first = line_end(prose, len(prose) - len(prose[start:].lstrip()))
    if prose[start:first].lstrip().startswith("#"):
        return None
    following = (_NEXT_HEADING if match["bold"] else _AFTER_A_LIST).search(prose, first)
    body = without_trailer(layout.text[start : following.start() if following else len(prose)])
    return stretch(layout.text, start, start + len(body), as_written=True)


BARE_HEADING = on_lines(
    rf"""\n (?: {_NUMBERING} (?P<bold>\*\*) {_NUMBERING} | (?=[^\W\d]) )
    (?P<name> [^\n*:：.。\#|\0]{{1,60}}+ )
    (?(bold)\*\*) [ \t\r]*+ (?![^\n])""",
    _section,
    reads_sections=True,
    is_offered=_is_a_heading,
)
