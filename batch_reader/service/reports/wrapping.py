"""The part of a value that is compared: its first line, without marks and wrapping.

Marks are the receipts, citations and source numbers that DeerFlow's prompts ask for.
"""

import re

from batch_reader.service.reports.emphasis import plain

MAX_COMPARED_CHARS = 2_000  # Of a first line. It bounds the memory of a sort or a grouping.

# For a verbose pattern. `[8]/10` is a score.
MARK = r"""(?: \[citation: [^\[\]\n]{0,300}+ \]
      (?: \( (?:[^()\s]|\([^()\s]{0,200}+\)){0,2000}+ \) )?
    | \[r\d{1,4} (?:[ ,][\w ,.-]{1,80}+)? \]
    | \[\[?\^?\d{1,3} (?:[,–-]\ ?\d{1,3}){0,20}+ \]\]? (?: \([^()\s]{1,2000}+\) )? (?!\ ?/) )"""

# In `> 0.05`, the first character is no quotation.
_FIRST_LINE = re.compile(
    r"\s*+(?:(?:\\\[|\$\$)[ \t\r]*+\n\s*+)?"  # A formula may open on a line of its own.
    r"(?:(?:[-*+•]|>(?![ \t]*+[$€£¥]?[.\d]))[ \t]++(?=\S))?([^\r\n]*)"
)
_MARK = re.compile(rf"\ ?{MARK}", re.VERBOSE)
_DOUBLE_BRACKETS = re.compile(r"\[\[([^\[\]]{1,200}+)\]\](?!\()")
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]{0,200}+\}){1,200}+)\}")
_LATEX_TEXT = re.compile(r"\\(?:text|math)[a-z]{0,2}\{([^{}]*+)\}|\{(,)\}|\\([$%])|\\[!,]")
# Without the arrows and triangles, which give a number its direction.
_EMOJI = re.compile("[\u2300-\u23ff\u2600-\u27bf\u2b1b-\u2b55\U0001f000-\U0001faff\ufe0f\u200d ]++")
_PAIRS = ('""', "''", "“”", "‘’", "「」", "()", "（）", "[]", "【】")
_LOSS = re.compile(r"\([A-Z]{0,3} ?[$€£¥]")  # As accountants write one.


def first_line(text: str) -> str:
    """Without the bullet, if the text is a list."""
    line = _FIRST_LINE.match(text)
    return line[1][:MAX_COMPARED_CHARS].rstrip() if line else ""


def singled_out(line: str) -> str | None:
    """The x of a line's one `[[x]]` or `\\boxed{x}`."""
    found = {*_DOUBLE_BRACKETS.findall(line), *_BOXED.findall(line)}
    if len(found) != 1:
        return None
    return _LATEX_TEXT.sub(lambda it: "".join(it.groups("")), found.pop()).strip() or None


def without_marks(line: str) -> str:
    return _MARK.sub("", line).strip() if "[" in line else line


def bare(line: str) -> str:
    """A line that is nothing but a mark or an emoji stays as it is."""
    if "[[" in line or "\\boxed" in line:
        line = singled_out(line) or line
    unmarked = without_marks(line)
    if not unmarked.strip(" .,;。"):
        return line
    line = plain(unmarked) or unmarked
    if emoji := _EMOJI.match(line):
        line = line[emoji.end() :] or line
    return _unwrapped(_unwrapped(line))


def _unwrapped(line: str) -> str:
    whole = line.rstrip(".。")
    pair, inside = whole[:1] + whole[-1:], whole[1:-1].strip()
    if pair in _PAIRS and inside and pair[1] not in inside and not _LOSS.match(whole):
        return inside
    return line
