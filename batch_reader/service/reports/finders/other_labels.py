"""Labels that are no plain `Name: value` line: in brackets, in mid-line, or with a dash."""

import re

from batch_reader.service.reports.finders.finder import Place, Stretch, on_lines, stretch
from batch_reader.service.reports.finders.labels import BULLET, spelled, value_after
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.text.wrapping import MARK

_LINE_START = re.compile(rf"\n [ \t>\#]*+ {BULLET}?+ [*_]*+", re.VERBOSE)
_NEXT_IN_BRACKETS = re.compile(r"【[^【】\n]{1,40}+】|\[[^\[\]\n]{1,40}+\][:：]|</?\w{1,20}>")
_NEXT_IN_A_RUN = re.compile(r"[,;，；] ?[^\n:：,;，；.。\[\]()]{1,30}+(?<!\d)[:：](?!//)")
_A_SOURCE = re.compile(r"\[\d{1,4}\]:? ?<?https?://")
_LINE_END = re.compile(r"[ \t\r]*+(?![^\n])")
_NEAR = 400  # Characters that are looked at before a label.


def _starts_its_line(match: re.Match[str], offset: int) -> bool:
    line = match.string.rfind("\n", max(0, offset - _NEAR), offset)
    return line >= 0 and bool(_LINE_START.fullmatch(match.string, line, offset))


def _cut_at(pattern: re.Pattern[str], text: str, found: Stretch | None) -> Stretch | None:
    if found and (following := pattern.search(text, found.start, found.end)):
        return stretch(text, found.start, following.start())
    return found


def _is_a_bracketed_label(match: re.Match[str]) -> bool:
    """In a sentence, `[note]` may be anything. Alone on its line it is a heading."""
    if match[0][0] == "【" or match["colon"] or match["inside"]:
        return True
    text = match.string
    if text[match.start() - 1] == "\n" and _LINE_END.match(text, match.end()):
        return False
    return match["name"].isupper() or _starts_its_line(match, match.start())


def _after_brackets(layout: Layout, match: re.Match[str]) -> Stretch | None:
    if match["inside"]:
        return stretch(match.string, *match.span("inside"))
    if not _is_a_bracketed_label(match):
        return None
    return _cut_at(_NEXT_IN_BRACKETS, match.string, value_after(match.string, "", match.end()))


def _is_in_mid_line(match: re.Match[str]) -> bool:
    text, start = match.string, match.start("name")
    if _starts_its_line(match, start):
        return False
    before = text[max(0, start - _NEAR) : start].rpartition("\n")[2]
    if _A_SOURCE.match(before):  # The rest of its line is a title.
        return False
    return not match["comma"] or ":" in before or "：" in before


def _in_mid_line(layout: Layout, match: re.Match[str]) -> Stretch | None:
    if not _is_in_mid_line(match):
        return None
    text, start = match.string, match.end("name") + 1
    is_in_a_table = text.startswith("\n|", text.rfind("\n", 0, start))
    if is_in_a_table and (bar := text.find("|", start, line_end(text, start))) >= 0:
        return stretch(text, start, bar)
    return _cut_at(_NEXT_IN_A_RUN, text, value_after(text, match["name"], start))


BRACKETED_LABEL = on_lines(
    Place.BRACKETED,
    r"""(?<!\[) [\[【] (?!citation:|r?\d{1,4}[\] ]|\^)
    (?P<name> [^\[\]【】\n:：]{1,60}+ )
    (?: [:：] (?P<inside> [^\[\]【】\n]{1,200}+ ) )?
    [\]】] (?![(\]]) (?:\*\*)? (?P<colon>\ ?[:：])?""",
    _after_brackets,
    needs_one_of="[【",
    is_offered=_is_a_bracketed_label,
)
LABEL_IN_MID_LINE = on_lines(
    Place.MID_LINE,
    rf"""(?: (?: [.!?] ["”’)*]*+ (?=[ \t\[]) | [。！？] [”」）*]*+ ) (?:\ ?{MARK}){{0,5}}+
        | [;；|] | [:：](?!//)(?:\*\*)? | <br/?> | (?P<comma>[,，]) | (?<=\S)(?=\ \*\*) )
    [ \t]{{0,9}}+ (?= (?P<name> [^\n:：|.!?。！？;；,，\[\]"\0]{{1,60}}+ ) [:：] (?!//) )""",
    _in_mid_line,
    needs_one_of=":：",
    is_offered=_is_in_mid_line,
)
DASHED_LABEL = spelled(
    Place.DASHED,
    rf"""\n [ \t>]{{0,24}}+ (?P<bullet>{BULLET})?+ (?P<name> [^\n:：|\#\0]{{1,60}}? )
    (?: \ (?:[-–—=]|--)\ | (?<=\*\*)\ ?[–—] | ——
      | (?(bullet) (?<=\*\*) [ \t\r]*+ (?![^\n]) | (?!) ) )  # A bold bullet, over a nested list.
    """,
    is_offered=lambda match: match["name"].startswith("**"),
)
