"""Labels: a line `Name: value`, or a row of a two-column table.

A line is given as the offset of the line break before it.
"""

import re
from collections.abc import Iterator

from batch_reader.service.reports.emphasis import plain
from batch_reader.service.reports.names import Name, name_key

_BULLET = r"(?: [-*+•][ \t]++ | \d{1,3}[.)、](?!\d)[ \t]*+ )"
_LABEL = re.compile(
    rf"""\n (?P<indent> [ \t>]{{0,24}}+ )
    (?: (?P<bullet> {_BULLET} )?+ (?!\#) (?P<name> [^\n:：|\0]{{1,100}}+ ) [:：] (?!//)
      | \| (?P<head> [^\n|]{{1,100}}+ ) \| (?P<cell> (?:[^\n|\\]|\\.)*+ ) \|? [ \t\r]*+ (?![^\n])
        (?! \n [ \t>|:]*+ -++ [ :]*+ \| )  # That would make this row the table's header.
    )""",
    re.VERBOSE,
)
_LINE = re.compile(
    rf"\n (?P<indent> [ \t>]*+ ) (?P<bullet> {_BULLET} )?+ (?P<text> .* )", re.VERBOSE
)
_NO_PARAGRAPH = re.compile(r"#{1,6}\s|\0|[-*_=]{3,}\s*$")
_CODE_INDENT = re.compile(r" {4}|\t")
_MAX_NAME_WORDS = 6  # More than this before a colon is a sentence.


def _label_at(prose: str, line: int) -> re.Match[str] | None:
    label = _LABEL.match(prose, line)
    return label if label and _is_a_label(label) else None


def _is_a_label(match: re.Match[str]) -> bool:
    """Not indented code, and not a colon in brackets such as `[citation:Title](…)`."""
    if not (name := match["name"]):
        return True
    is_code = not match["bullet"] and name[0] not in "*_" and _CODE_INDENT.match(match["indent"])
    return not is_code and name.rfind("[") <= name.rfind("]") and name.rfind("(") <= name.rfind(")")


def values(prose: str, name: Name) -> Iterator[tuple[str, int, int] | None]:
    """Of each label with this name, the last first."""
    for line in reversed([match.start() for match in name.line_start.finditer(prose)]):
        label = _label_at(prose, line)
        if label and name_key(label["name"] or label["head"]) == name.key:
            yield _value(prose, label)


def names(prose: str) -> Iterator[str]:
    for label in _LABEL.finditer(prose):
        name = label["name"] or label["head"]
        if name.count(" ") <= _MAX_NAME_WORDS + 1 and _is_a_label(label):
            yield name.strip(" \t*_`:：")


def _value(prose: str, label: re.Match[str]) -> tuple[str, int, int] | None:
    if label["head"]:
        start, end = label.span("cell")
        text = label["cell"].replace("\\|", "|")
    else:
        start, end, text = _after_the_colon(prose, label)
    stretch = prose[start:end]
    start, end = end - len(stretch.lstrip()), start + len(stretch.rstrip())
    return (shown, start, end) if (shown := plain(text)) else None


def _after_the_colon(prose: str, label: re.Match[str]) -> tuple[int, int, str]:
    start, line_end = label.end(), prose.find("\n", label.end())
    line_end = len(prose) if line_end < 0 else line_end
    end = start + len(prose[start:line_end].rstrip())
    # Emphasis that opens before the name closes after the colon, or else after the value.
    name = label["name"].strip()
    opening = name[: len(name) - len(name.lstrip("*_"))]
    if opening and not name.endswith(opening[::-1]):
        if prose.startswith(opening[::-1], start):
            start += len(opening)
        elif prose.endswith(opening[::-1], start, end):
            end -= len(opening)
    if not prose[start:end].strip():
        start, end = _next_paragraph(prose, label, line_end)
    return start, end, prose[start:end]


def _next_paragraph(prose: str, label: re.Match[str], line_end: int) -> tuple[int, int]:
    """The paragraph or list after a label that has nothing on its own line."""
    start = end = line_end
    in_list = after_a_gap = False
    for line in _LINE.finditer(prose, line_end):
        if not line["text"].strip():
            after_a_gap = True
            continue
        nested = len(line["indent"]) > len(label["indent"])
        listed = bool(line["bullet"]) or (nested and in_list)
        if (
            _NO_PARAGRAPH.match(line["text"])
            or (label["bullet"] and not nested and (listed or after_a_gap))
            or (end > start and after_a_gap and not (in_list and listed))
            or (not listed and not nested and _is_another_label(prose, line.start()))
        ):
            break
        if end == start:
            start, in_list = line.start(), listed
        end, after_a_gap = line.end(), False
    return start, end


def _is_another_label(prose: str, line: int) -> bool:
    label = _label_at(prose, line)
    name = label and label["name"]
    is_a_clock_time = name and name[-1].isdigit()
    return bool(name and not is_a_clock_time and len(name.split()) <= _MAX_NAME_WORDS // 2)
