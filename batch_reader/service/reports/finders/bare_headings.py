"""A line that stands as a heading: `**Risks**` or `[Risks]` alone, or a word before a list."""

import re

from batch_reader.service.reports.finders.finder import Place, Stretch, on_lines, stretch
from batch_reader.service.reports.finders.sections import without_trailer
from batch_reader.service.reports.layout import Layout, line_end

_NUMBERING = r"(?: (?:\d{1,2}|[一二三四五六七八九十]{1,3}) [.、)] \ ? )?"
_BOLD_LINE = rf"\n {_NUMBERING} \*\* [^\n*]{{1,80}}+ \*\* [:：]? [ \t\r]*+ (?![^\n])"
_NEXT_HEADING = re.compile(rf"{_BOLD_LINE} | \n \#{{1,6}} \ ", re.VERBOSE)
_NEXT_IN_BRACKETS = re.compile(r"\n\[[^\W\d][^\n\[\]]{0,60}+\][ \t\r]*+(?![^\n])")
_LIST = re.compile(r"\s*+(?:[-*+•] |\d{1,3}[.)、]|\[\^?\d{1,4}\])")
_AFTER_A_LIST = re.compile(r"\n[ \t\r]*+\n(?![-*+•\s]|\d{1,3}[.)、]|\[\^?\d)")


def _is_a_heading(match: re.Match[str]) -> bool:
    return bool(match["bold"] or match["bracket"] or _LIST.match(match.string, match.end()))


def _section(layout: Layout, match: re.Match[str]) -> Stretch | None:
    start, prose = match.end(), layout.prose
    if not _is_a_heading(match) or prose[match.start("name")] == "\0":
        return None
    # The first line is the section's even if it is bold, as a verdict often is.
    first = line_end(prose, len(prose) - len(prose[start:].lstrip()))
    if prose[start:first].lstrip().startswith("#"):
        return None
    if match["bracket"]:
        following = _NEXT_IN_BRACKETS.search(prose, start)
    else:
        following = (_NEXT_HEADING if match["bold"] else _AFTER_A_LIST).search(prose, first)
    body = without_trailer(layout.text[start : following.start() if following else len(prose)])
    return stretch(layout.text, start, start + len(body), as_written=True)


BARE_HEADING = on_lines(
    Place.BARE_HEADING,
    rf"""\n (?: {_NUMBERING} (?P<bold>\*\*) {_NUMBERING} | (?P<bracket>\[) | (?=[^\W\d]) )
    (?P<name> [^\n*:：.。\#|\0\[\]]{{1,60}}+ )
    (?(bold)\*\*) (?(bracket)\]) [ \t\r]*+ (?![^\n])""",
    _section,
    is_offered=_is_a_heading,
)
