"""Where the value of a label ends: on its line, or with the paragraph after it."""

import re
from functools import lru_cache
from textwrap import dedent

from batch_reader.service.reports.entries import Span, span_of
from batch_reader.service.reports.layout import line_end
from batch_reader.service.text.emphasis import plain
from batch_reader.service.text.words import CURRENCY_SIGNS

COLON = re.compile("[:：]")
SOURCE = re.compile(r"\[\d{1,4}\]:? ?<?https?://")  # An entry in a list of sources.
BULLET = r"(?: [-*+•][ \t]++ | \d{1,3}[.)、](?!\d)[ \t]*+ )"
# In `>50`, the sign starts no quotation.
INDENT = rf"(?P<indent> (?: [ \t] | >(?!=?[{CURRENCY_SIGNS}]?\d) ){{0,24}}+ )"
LABEL = rf"\n {INDENT} (?P<bullet>{BULLET})?+ (?!\#) (?P<name> [^\n:：|\0]{{1,100}}+ ) [:：] (?!//)"
LABEL_PATTERN = re.compile(LABEL, re.VERBOSE)
LINE = re.compile(
    rf"\n (?P<indent> [ \t>]*+ ) (?P<bullet> {BULLET} | [(（]\d{{1,2}}[)）] )?+ (?P<text> .* )",
    re.VERBOSE,
)
_NO_PARAGRAPH = re.compile(r"#{1,6}\s|\0|```|[-*_=]{3,}\s*$|={2,6}+[^=]++={2,6}\s*$")
_ONE_FENCED_LINE = re.compile(r"\s{1,9}+```[a-z]*+[ \r]*+\n([^\n\0]++)\n[ \t]*+```")
_NEXT_ON_THE_LINE = re.compile(
    r"""(?: (?: \| | (?<=[^\s*]) (?:\ \ |[\t\u3000]) ) [^\n:：|\[\]]{1,40}+
          | \ [•·/]\  [^\n:：|\[\](（•·/]{1,30}+ )
    (?<!\d) [:：] (?!//)""",
    re.VERBOSE,
)
# Only after a short value, since a long one may have bold labels inside it.
_BEFORE_A_BOLD_LABEL = re.compile(
    r"(?:\*\*)? ?[^\W_][^*:：()（）]{0,40}+(?<= )(?=\*\*[^*:：]{1,30}+(?:[:：]\*\*|\*\*[:：]))"
)
_NOTHING_YET = ("", "**", "|", "|-", ">", ">-")  # The last four open a block in YAML.
_REMEMBERED_CHARS = 100
_MAX_NAME_WORDS = 3  # Of a label that ends a paragraph. More before a colon is a sentence.


def value_after(prose: str, name: str, start: int) -> Span | None:
    """The value of a label that ends at `start`.

    That is the rest of its line. If nothing stands there, it is the fenced line or the paragraph
    below. `name` is the label as written, since its `**` may close only after the value.
    """
    end_of_line = line_end(prose, start)
    rest = prose[start:end_of_line]
    is_below, value = (_remembered_rest if len(rest) <= _REMEMBERED_CHARS else _rest)(name, rest)
    if not is_below:
        return value and Span(value.value, start + value.start, start + value.end)
    if fenced := _ONE_FENCED_LINE.match(prose, end_of_line):
        return span_of(prose, *fenced.span(1))
    label = LINE.match(prose, prose.rfind("\n", 0, start))
    if label is None:
        return None
    first, last = _next_paragraph(prose, label, end_of_line)
    block = span_of(prose, first, last)
    return block and block._replace(value=plain(dedent(prose[first:last])))


def _rest(name: str, line: str) -> tuple[bool, Span | None]:
    """Whether the line leaves the value to the next, and else the value."""
    next_label = _NEXT_ON_THE_LINE.search(line)
    own = line[: next_label.start()] if next_label else line
    if short_value := _BEFORE_A_BOLD_LABEL.match(own):
        own = short_value[0].removesuffix(" - ")
    start, end = 0, len(own.rstrip())
    # Emphasis that opens before the name closes after the colon, or else after the value.
    name = name.strip()
    opening = name[: len(name) - len(name.lstrip("*_"))]
    if opening and not name.endswith(opening[::-1]):
        if line.startswith(opening[::-1]):
            start += len(opening)
        elif line.endswith(opening[::-1], 0, end):
            end -= len(opening)
    return line[start:end].strip() in _NOTHING_YET and not next_label, span_of(line, start, end)


_remembered_rest = lru_cache(maxsize=1_024)(_rest)  # Thousands of reports have the same few lines.


def _next_paragraph(prose: str, label: re.Match[str], start: int) -> tuple[int, int]:
    """The paragraph or list after a label that has nothing on its own line."""
    end = start
    in_list = after_a_gap = False
    for line in LINE.finditer(prose, start):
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
    label = LABEL_PATTERN.match(prose, line)
    name = label and label["name"]
    if not name or is_in_brackets(name):
        return False
    ends_in_a_digit = name[-1].isdigit()  # As in 10:30.
    return not ends_in_a_digit and len(name.split()) <= _MAX_NAME_WORDS


def is_in_brackets(name: str) -> bool:
    return name.rfind("[") > name.rfind("]") or name.rfind("(") > name.rfind(")")
