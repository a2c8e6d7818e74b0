"""Labels: a line `Name: value`, or a row of a two-column table.

A line is given as the offset of the line break before it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from textwrap import dedent

from batch_reader.service.reports.finders import sections, tables
from batch_reader.service.reports.finders.finder import (
    MAX_FINDS,
    Find,
    Finder,
    Place,
    Stretch,
    on_lines,
    stretch,
)
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import Name, spelling_of, without_numbering
from batch_reader.service.text.emphasis import plain
from batch_reader.service.text.folding import loosely
from batch_reader.service.text.wrapping import first_line

BULLET = r"(?: [-*+•][ \t]++ | \d{1,3}[.)、](?!\d)[ \t]*+ )"
_LABEL = re.compile(
    rf"""\n (?P<indent> [ \t>]{{0,24}}+ )
    (?: (?P<bullet> {BULLET} )?+ (?!\#) (?P<name> [^\n:：|\0]{{1,100}}+ ) [:：] (?!//)
      | \| (?P<head> [^\n|]{{1,100}}+ ) \| (?P<cell> (?:[^\n|\\]|\\.)*+ ) \|? [ \t\r]*+ (?![^\n])
        (?! \n [ \t>|:]*+ -++ [ :]*+ \| )  # That would make this row the table's header.
    )""",
    re.VERBOSE,
)
_LABEL_OR_TITLE = re.compile(
    rf"{_LABEL.pattern} | \n\ {{0,3}}+\#{{1,6}}+\ * (?P<title> [^\n:：]{{1,100}}+ ) [:：]",
    re.VERBOSE,
)
_LINE = re.compile(
    rf"\n (?P<indent> [ \t>]*+ ) (?P<bullet> {BULLET} | [(（]\d{{1,2}}[)）] )?+ (?P<text> .* )",
    re.VERBOSE,
)
_NO_PARAGRAPH = re.compile(r"#{1,6}\s|\0|```|[-*_=]{3,}\s*$|={2,6}+[^=]++={2,6}\s*$")
_CODE_INDENT = re.compile(r" {4}|\t")
_BAR_AND_LABEL = re.compile(r"\|[^\n:：|\[\]]{1,40}+(?<!\d)[:：](?!//)")
_TITLE = re.compile(
    r"\n(?:\d{1,2}\. )?(\*\*)?(?P<name>(?:[^\s:：*#]{1,20}+ ?){1,4}+)"
    r"(?(1)[:：]?\*\*[:：]?|[:：])[ \r]*+\n"
)
_BLANK = re.compile(r"\n[ \t\r]*+\n")
_YAML_STRING = re.compile(r""""[^"\n]++"|'[^'\n]++'""")
_COLON = re.compile("[:：]")
_REMEMBERED_CHARS = 100
_MAX_LINES_UP = 60
_PARENT_CHARS = 100
_MAX_DEPTH = 12
_NOTHING_YET = ("", "**", "|", "|-", ">", ">-")  # The last four open a block in YAML.
_MAX_NAME_WORDS = 3  # Of a label that ends a paragraph. More before a colon is a sentence.
_PARTS = 3  # So many list items with one name and differing values are about parts.


def _is_a_label(layout: Layout, match: re.Match[str]) -> bool:
    """Not indented code, and not a colon in brackets such as `[citation:Title](…)`."""
    if not (name := match["name"]):
        return True
    if _is_in_brackets(name):
        return False
    is_indented = (
        not match["bullet"] and name[0] not in "*_" and _CODE_INDENT.match(match["indent"])
    )
    return not is_indented or bool(_parents(layout, match))


def _is_in_brackets(name: str) -> bool:
    return name.rfind("[") > name.rfind("]") or name.rfind("(") > name.rfind(")")


def _parents(layout: Layout, label: re.Match[str]) -> tuple[str, ...]:
    """The less indented lines that it hangs from, as in YAML or a nested list."""
    return layout.once(_parents_by_line).get(label.start(), ()) if label["indent"] else ()


def _parents_by_line(layout: Layout) -> dict[int, tuple[str, ...]]:
    parents: dict[int, tuple[str, ...]] = {}
    above: list[
        tuple[int, tuple[str, ...]]
    ] = []  # Each indent, and the parents of a line below it.
    for line in _LINE.finditer(layout.prose_and_data):
        if not line["text"].strip():
            continue
        indent = len(line["indent"])
        while above and above[-1][0] >= indent:
            above.pop()
        own = parents[line.start()] = above[-1][1] if above else ()
        name, *rest = _COLON.split(line["text"][:_PARENT_CHARS], maxsplit=1)
        is_a_parent = line["bullet"] or (rest and not rest[0].strip(" \t\r*_"))
        above.append((indent, (*own[-_MAX_DEPTH:], name) if is_a_parent else ()))
    return parents


def title_over(prose: str, offset: int) -> str:
    """The short line, bold or with a bare colon, that heads the run of labels at this offset."""
    end = prose.rfind("\n", 0, offset)
    for _ in range(_MAX_LINES_UP):
        if (end := prose.rfind("\n", 0, max(end, 0))) < 0:
            break
        if title := _TITLE.match(prose, end):
            return title["name"]
        if not (_LABEL.match(prose, end) or _BLANK.match(prose, end)):
            break
    return ""


def _by_name(layout: Layout) -> dict[str, list[re.Match[str]]]:
    """One pass serves every name."""
    text, lines = layout.prose_and_data, layout.lines_holding(":：|")
    if lines is None:
        matches: Iterable[re.Match[str] | None] = _LABEL_OR_TITLE.finditer(text)
    else:
        matches = [_LABEL_OR_TITLE.match(text, start) for start, _ in lines]
    labels: dict[str, list[re.Match[str]]] = {}
    for label in filter(None, matches):
        spelled = label["name"] or label["head"] or without_numbering(label["title"])
        labels.setdefault(spelling_of(spelled).core, []).append(label)
    return labels


def _finds(layout: Layout, name: Name) -> list[Find]:
    finds, listed, has_a_title = [], [], False
    for label in layout.once(_by_name).get(name.spelling.core, [])[: -MAX_FINDS - 1 : -1]:
        if label["title"]:
            has_a_title = True
        elif name.is_spelled(label["name"] or label["head"]) and (find := _find(layout, label)):
            finds.append(find)
            if label["bullet"] and find.place is Place.OWN:
                listed.append(find)
    if len(finds) == 1 and not has_a_title:
        return finds
    titled = list(sections.titled(layout, name)) if has_a_title else []
    finds += titled
    for alike in (listed, titled):
        if len(alike) >= _PARTS and len({loosely(first_line(find.value)) for find in alike}) > 1:
            finds = [find._replace(place=Place.PART) if find in alike else find for find in finds]
    return finds


def _find(layout: Layout, label: re.Match[str]) -> Find | None:
    if not _is_a_label(layout, label):
        return None
    text, header = label.string, ""
    if label["head"]:
        value = tables.cell_at(text, *label.span("cell"))
        header = tables.header_over(text, label.start(), 1)
    else:
        value = value_after(text, label["name"], label.end())
        if value and label["name"].islower() and _YAML_STRING.fullmatch(value.value):
            value = Stretch(value.value[1:-1], value.start + 1, value.end - 1)
    if value is None or tables.is_beside_the_point(header):
        return None
    parents = _parents(layout, label)
    if layout.prose[label.start() + 1] == "\0":
        place = Place.FENCED
    elif ">" in label["indent"]:
        place = Place.QUOTED
    else:
        place = Place.NESTED if parents else Place.OWN
    return Find(*value, place, label["name"] or label["head"], parents, header)


def _names(layout: Layout) -> Iterator[str]:
    """A key in YAML also goes by its path, since its name may recur."""
    for label in _LABEL.finditer(layout.prose_and_data):
        if not _is_a_label(layout, label):
            continue
        name = label["name"] or label["head"]
        yield name
        if label["indent"] and not label["bullet"] and name.islower():
            yield ".".join([*_parents(layout, label)[-1:], name])


def value_after(prose: str, name: str, start: int) -> Stretch | None:
    """The value of a label that ends at `start`: the rest of its line, or the next paragraph."""
    end_of_line = line_end(prose, start)
    rest = prose[start:end_of_line]
    is_open, value = (_remembered_rest if len(rest) <= _REMEMBERED_CHARS else _rest)(name, rest)
    if not is_open:
        return value and Stretch(value.value, start + value.start, start + value.end)
    label = _LINE.match(prose, prose.rfind("\n", 0, start))
    start, end = _next_paragraph(prose, label, end_of_line) if label else (start, start)
    block = stretch(prose, start, end)
    return block and block._replace(value=plain(dedent(prose[start:end])))


def _rest(name: str, line: str) -> tuple[bool, Stretch | None]:
    """Whether the line leaves the value to the next, and else the value."""
    next_label = _BAR_AND_LABEL.search(line)
    start, end = 0, len(line[: next_label.start() if next_label else None].rstrip())
    # Emphasis that opens before the name closes after the colon, or else after the value.
    name = name.strip()
    opening = name[: len(name) - len(name.lstrip("*_"))]
    if opening and not name.endswith(opening[::-1]):
        if line.startswith(opening[::-1]):
            start += len(opening)
        elif line.endswith(opening[::-1], 0, end):
            end -= len(opening)
    return line[start:end].strip() in _NOTHING_YET and not next_label, stretch(line, start, end)


_remembered_rest = lru_cache(maxsize=1_024)(_rest)  # Thousands of reports have the same few lines.


def _next_paragraph(prose: str, label: re.Match[str], start: int) -> tuple[int, int]:
    """The paragraph or list after a label that has nothing on its own line."""
    end = start
    in_list = after_a_gap = False
    for line in _LINE.finditer(prose, start):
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
    label = _LABEL.match(prose, line)
    name = label and label["name"]
    if not name or _is_in_brackets(name):
        return False
    is_a_clock_time = name[-1].isdigit()
    return not is_a_clock_time and len(name.split()) <= _MAX_NAME_WORDS


def spelled(
    place: Place, pattern: str, is_offered: Callable[[re.Match[str]], bool] = lambda match: True
) -> Finder:
    """A finder for labels of another spelling. The pattern ends where the value starts."""
    return on_lines(
        place,
        pattern,
        lambda layout, match: value_after(match.string, match["name"], match.end()),
        is_offered=is_offered,
    )


LABEL = Finder(_finds, _names)
