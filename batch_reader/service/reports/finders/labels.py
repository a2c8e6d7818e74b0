"""Labels: a line `Name: value`, or a row of a two-column table.

A line is given as the offset of the line break before it.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder, on_lines, stretch
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import Name
from batch_reader.service.reports.values import identity
from batch_reader.service.reports.wrapping import first_line

BULLET = r"(?: [-*+•][ \t]++ | \d{1,3}[.)、](?!\d)[ \t]*+ )"
_LABEL = re.compile(
    rf"""\n (?P<indent> [ \t>]{{0,24}}+ )
    (?: (?P<bullet> {BULLET} )?+ (?!\#) (?P<name> [^\n:：|\0]{{1,100}}+ ) [:：] (?!//)
      | \| (?P<head> [^\n|]{{1,100}}+ ) \| (?P<cell> (?:[^\n|\\]|\\.)*+ ) \|? [ \t\r]*+ (?![^\n])
        (?! \n [ \t>|:]*+ -++ [ :]*+ \| )  # That would make this row the table's header.
    )""",
    re.VERBOSE,
)
_LINE = re.compile(
    rf"\n (?P<indent> [ \t>]*+ ) (?P<bullet> {BULLET} | [(（]\d{{1,2}}[)）] )?+ (?P<text> .* )",
    re.VERBOSE,
)
_NO_PARAGRAPH = re.compile(r"#{1,6}\s|\0|```|[-*_=]{3,}\s*$")
_CODE_INDENT = re.compile(r" {4}|\t")
_BAR_AND_LABEL = re.compile(r"\|[^\n:：|\[\]]{1,40}+(?<!\d)[:：](?!//)")
_NOTHING_YET = ("", "**", "|", "|-", ">", ">-")  # The last four open a block in YAML.
_MAX_NAME_WORDS = 3  # Of a label that ends a paragraph. More before a colon is a sentence.
_PARTS = 3  # So many list items with one name and differing values are about parts.


def _label_at(prose: str, line: int) -> re.Match[str] | None:
    label = _LABEL.match(prose, line)
    return label if label and _is_a_label(label) else None


def _is_a_label(match: re.Match[str]) -> bool:
    """Not indented code, and not a colon in brackets such as `[citation:Title](…)`."""
    if not (name := match["name"]):
        return True
    is_code = not match["bullet"] and name[0] not in "*_" and _CODE_INDENT.match(match["indent"])
    return not is_code and name.rfind("[") <= name.rfind("]") and name.rfind("(") <= name.rfind(")")


def _named(layout: Layout, prose: str, name: Name) -> list[re.Match[str]]:
    """The labels with this name, the last first."""
    lines = reversed(layout.starts_of(name, prose))
    labels = filter(None, (_label_at(prose, line) for line in lines))
    named = (each for each in labels if name.is_spelled(each["name"] or each["head"]))
    return list(islice(named, MAX_FINDS))


def _sorted_by_kind(layout: Layout, name: Name) -> tuple[list[Find], list[Find]]:
    """The labels that speak of the whole, and the list items that speak of its parts."""
    finds = [(it, find) for it in _named(layout, layout.prose, name) if (find := _value(it))]
    if len(finds) < 2:
        return [find for _, find in finds], []
    listed = [find for label, find in finds if label["bullet"]]
    are_parts = len(listed) >= _PARTS and len({identity(first_line(it.value)) for it in listed}) > 1
    whole = [(label, find) for label, find in finds if not (are_parts and label["bullet"])]
    own = [find for label, find in whole if ">" not in label["indent"]]
    return own or [find for _, find in whole], listed if are_parts else []


def _in_fences(layout: Layout, name: Name) -> Iterator[Find | None]:
    if layout.prose_and_data is not layout.prose:
        labels = _named(layout, layout.prose_and_data, name)
        yield from (_value(it) for it in labels if layout.prose[it.start() + 1] == "\0")


def _names(layout: Layout) -> Iterator[str]:
    labels = filter(_is_a_label, _LABEL.finditer(layout.prose_and_data))
    return (label["name"] or label["head"] for label in labels)


def _value(label: re.Match[str]) -> Find | None:
    if not label["head"]:
        return value_after(label.string, label["name"], label.end())
    cell = stretch(label.string, *label.span("cell"))
    return cell and cell._replace(value=cell.value.replace("\\|", "|"))


def value_after(prose: str, name: str, start: int) -> Find | None:
    """The value of a label that ends at `start`: the rest of its line, or the next paragraph."""
    end_of_line = line_end(prose, start)
    next_label = _BAR_AND_LABEL.search(prose, start, end_of_line)
    end = start + len(prose[start : next_label.start() if next_label else end_of_line].rstrip())
    # Emphasis that opens before the name closes after the colon, or else after the value.
    name = name.strip()
    opening = name[: len(name) - len(name.lstrip("*_"))]
    if opening and not name.endswith(opening[::-1]):
        if prose.startswith(opening[::-1], start):
            start += len(opening)
        elif prose.endswith(opening[::-1], start, end):
            end -= len(opening)
    if prose[start:end].strip() in _NOTHING_YET and not next_label:
        label = _LINE.match(prose, prose.rfind("\n", 0, start))
        start, end = _next_paragraph(prose, label, end_of_line) if label else (start, start)
    return stretch(prose, start, end)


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
    label = _label_at(prose, line)
    name = label and label["name"]
    is_a_clock_time = name and name[-1].isdigit()
    return bool(name and not is_a_clock_time and len(name.split()) <= _MAX_NAME_WORDS)


def spelled(
    pattern: str, is_offered: Callable[[re.Match[str]], bool] = lambda match: True
) -> Finder:
    """A finder for labels of another spelling. The pattern ends where the value starts."""
    return on_lines(
        pattern,
        lambda layout, it: value_after(it.string, it["name"], it.end()),
        is_offered=is_offered,
    )


LABEL = Finder(lambda layout, name: layout.once(_sorted_by_kind, name)[0], _names)
LABEL_OF_A_PART = Finder(lambda layout, name: layout.once(_sorted_by_kind, name)[1])
LABEL_IN_A_FENCE = Finder(_in_fences)
