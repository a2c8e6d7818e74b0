"""The one grammar of lines: each form in which a name can stand on a line of Markdown."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from batch_reader.service.reports import headings, html, labels, tables
from batch_reader.service.reports.entries import Label, Place
from batch_reader.service.reports.label_values import BULLET, LABEL
from batch_reader.service.reports.layout import Layout
from batch_reader.service.text.wrapping import MARK


class Form(NamedTuple):
    needs: re.Pattern[str]  # A quick test, which spares most lines the pattern.
    pattern: re.Pattern[str]
    labels: Callable[[Layout, re.Match[str]], Iterable[Label]]


def form(
    needs: str, pattern: str, labels: Callable[[Layout, re.Match[str]], Iterable[Label]]
) -> Form:
    """`pattern` is verbose, and a line starts with the line break before it."""
    return Form(re.compile(needs), re.compile(pattern, re.VERBOSE), labels)


FORMS = [
    # **Risk:** high
    form("[:：]", LABEL, labels.at_the_start),
    # ## Risk, or ## Risk: high
    form(r"^\n(?: {0,3}#|==|\\s)", r"\n", headings.on_this_line),
    # | Risk | high |
    form(r"^\n[ \t>]*+\|", tables.ROW, tables.in_this_row),
    # 【Risk】high, or [Risk: high]
    form(
        r"[\[【]",
        r"""(?<!\[) [\[【] (?!citation:|r?\d{1,4}[\] ]|\^)
        (?P<name> [^\[\]【】\n:：]{1,60}+ )
        (?: [:：] (?P<inside> [^\[\]【】\n]{1,200}+ ) )?
        [\]】] (?![(\]]) (?:\*\*)? (?P<colon>\ ?[:：])?""",
        labels.in_brackets,
    ),
    # Cost: 5 | Risk: high
    form(
        "[:：]",
        rf"""[:：] [^:：]*+ \Z |  # No label follows the last colon, so that is skipped at once.
        (?: (?: [.!?] ["”’)*]*+ (?=[ \t\[]) | [。！？] [”」）*]*+ ) (?:\ ?{MARK}){{0,5}}+
            | [;；|] | [:：](?!//)(?:\*\*)? | <br/?> | (?<=\S)(?=\ \*\*)
            | (?P<in_a_run> [,，] | (?<=\S) (?:\ \ |[\t\u3000]|\ [-•·/]\ ) ) )
        [ \t]{{0,9}}+ (?= (?P<name> [^\n:：|.!?。！？;；,，\[\]"\0]{{1,60}}+ )
            [:：] (?! // | (?<=\ :)\d ) )""",
        labels.in_mid_line,
    ),
    # **Risk** - high, or a bold bullet over a nested list
    form(
        r"[-–—=>→] |[–—]|\*\*\s*$",
        rf"""\n [ \t>]{{0,24}}+ (?P<bullet>{BULLET})?+ (?P<name> [^\n:：|\#\0]{{1,60}}? )
        (?: \ (?:[-–—=→]|--|->)\ | (?<=\*\*)\ ?[–—] | ——
          | (?(bullet) (?<=\*\*) [ \t\r]*+ (?![^\n]) | (?!) ) )""",
        partial(labels.before_its_value, Place.DASHED),
    ),
    # **Risk** High, if little follows
    form(
        r"\*\* ",
        r"""(?: \n (?:[-*+]\ )? | \|\ ) (?P<name> \*\* [^\n*:：|.。]{1,40}+ \*\* ) \ ++
        (?P<value> [^\s|a-z(（] [^\n|。:：]{0,30}+ ) (?<!\.) (?![^\n|])""",
        labels.with_its_value,
    ),
    # \textbf{Risk:} high
    form(
        r"\\textbf",
        r"\\textbf\{ (?P<name> [^{}:\n]{1,60}+ ) (?: :\} | \}: )",
        partial(labels.before_its_value, Place.BRACKETED),
    ),
    # <td>Risk</td><td>high</td>
    form("</", html.NAME, html.in_an_element),
    # **Risk** or [Risk] alone, or any line over its value or a line of dashes
    form(r"^\n.{0,130}+$", r"\n", headings.standing_alone),
]


def labels_on(layout: Layout, start: int, end: int) -> Iterator[Label]:
    text = layout.prose_and_data
    line = text[start:end]
    for needs, pattern, labels_of in FORMS:
        if needs.search(line):
            for match in pattern.finditer(text, start, end):
                yield from labels_of(layout, match)
