"""What a label hangs from, and which labels stand beside it."""

import re

from batch_reader.service.reports.label_values import COLON, LABEL_PATTERN, LINE
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import name_key

_BLANK = re.compile(r"\n[ \t\r]*+(?=\n)")
_SPACE = re.compile(r"\s*+")
_TITLE = re.compile(
    r"\n(?:\d{1,2}\. )?(\*\*)?(?P<name>(?:[^\s:：*#]{1,20}+ ?){1,4}+)"
    r"(?(1)[:：]?\*\*[:：]?|[:：])[ \r]*+\n"
)
_MAX_LINES_UP = 60  # That are searched for a title.
_PARENT_CHARS = 100
_MAX_DEPTH = 12


def parents_of(layout: Layout, start: int) -> tuple[str, ...]:
    """The less indented bullets and bare labels that this line hangs from, the outermost first."""
    text, known = layout.prose_and_data, layout.parents_by_line
    lines = []  # Up to one that is not indented, or whose parents are known.
    at = start
    while at >= 0:
        line = LINE.match(text, at)
        if line and line["text"].strip():
            lines.append(line)
            if at in known or not line["indent"]:
                break
        at = text.rfind("\n", 0, at)
    for line in reversed(lines):
        if line.start() not in known:
            known[line.start()] = _below(known.get(at, ()), line)
        at = line.start()
    indent = len(lines[0]["indent"]) if lines else 0
    return tuple(name for outer, name in known.get(start, ()) if outer < indent)


def _below(above: tuple[tuple[int, str], ...], line: re.Match[str]) -> tuple[tuple[int, str], ...]:
    """The indent and the name of each line that the next one could hang from."""
    indent = len(line["indent"])
    outer = tuple(parent for parent in above[-_MAX_DEPTH:] if parent[0] < indent)
    name, *rest = COLON.split(line["text"][:_PARENT_CHARS], maxsplit=1)
    has_no_value = rest and not rest[0].strip(" \t\r*_")
    return (*outer, (indent, name)) if line["bullet"] or has_no_value else outer


def title_over(prose: str, offset: int) -> str:
    """The short line, bold or with a bare colon, that heads the run of labels at this offset."""
    end = prose.rfind("\n", 0, offset)
    for _ in range(_MAX_LINES_UP):
        if (end := prose.rfind("\n", 0, max(end, 0))) < 0:
            break
        if title := _TITLE.match(prose, end):
            return title["name"]
        if not (LABEL_PATTERN.match(prose, end) or _BLANK.match(prose, end)):
            break
    return ""


def neighbours_of(text: str, start: int, end: int) -> set[tuple[str, str]]:
    """The side and the name of the labels just above and just below this value."""
    own = text.rfind("\n", 0, start)
    above = own - 1 if text[own - 1 : own] == "\n" else own  # Over one blank line.
    below = _SPACE.match(text, line_end(text, end))
    lines = {
        "above": text.rfind("\n", 0, max(above, 0)),
        "below": text.rfind("\n", 0, below.end() if below else end),
    }
    labels = {side: LABEL_PATTERN.match(text, at) for side, at in lines.items() if 0 <= at != own}
    return {(side, name_key(label["name"])) for side, label in labels.items() if label}
