"""The part of a value that is compared: its first line, without marks and wrapping.

Marks are the receipts, citations and source numbers that DeerFlow's prompts ask for.
"""

import re

from batch_reader.service.text.emphasis import plain
from batch_reader.service.text.words import CURRENCY_SIGNS

MAX_COMPARED_CHARS = 2_000  # Of a first line. It bounds the memory of a sort or a grouping.

# For a verbose pattern. `[8]/10` is a score.
MARK = r"""(?: \[citation: [^\[\]\n]{0,300}+ \]
      (?: \( (?:[^()\s]|\([^()\s]{0,200}+\)){0,2000}+ \) )?
    | \[r\d{1,4} (?:[ ,][\w ,.-]{1,80}+)? \]
    | \[\[?\^?\d{1,3} (?:[,–-]\ ?\d{1,3}){0,20}+ \]\]? (?: \([^()\s]{1,2000}+\) )? (?!\ ?/) )"""

# In `> 0.05`, the first character is no quotation.
_FIRST_LINE = re.compile(
    r'\s*+(?:(?:\\\[|\$\$|""")[ \t\r]*+\n\s*+'  # A formula or a quotation may open on its own line.
    r"|```[a-z]*+[ \t\r]*+\n(?=[^\n]++\n[ \t]*+```))?"  # So does a fence, and one line is no code.
    rf"(?:(?:[-*+•]|>(?![ \t]*+[{CURRENCY_SIGNS}]?[.\d]))[ \t]++(?=\S))?([^\r\n]*)"
)
_MARK = re.compile(rf"\ ?{MARK}", re.VERBOSE)
_DOUBLE_BRACKETS = re.compile(r"\[\[([^\[\]]{1,200}+)\]\](?!\()")
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]{0,200}+\}){1,200}+)\}")
_LATEX_TEXT = re.compile(
    r"\\(?:text|math)[a-z]{0,2}\{([^{}]*+)\}|\{(,)\}|\\([$%])|\\(?:[!,]|noindent\b)"
)
_FORMULA = re.compile(r"\\\((.{1,300}?)\\\)|\\\[(.{1,300}?)\\\]")
_FORMATTING = re.compile(  # HTML's, a name for an emoji, and what is struck out.
    r"</?(?:[biup]|strong|em|span|font|mark|code)(?: \w++=[^<>]{0,200}+)?>|^:[a-z_]{3,30}+: "
    r"|~~[^~]{1,200}+~~"
)
_LINK = re.compile(r"\[([^\[\]\n]{1,300}+)\]\((?:[^()\s]|\([^()\s]{0,200}+\)){1,2000}+\)")
TICKS = "✅✔✓☑❌✖✗✘❎☐⚠🚫⛔"  # These say something, as do stars, arrows and triangles.
_EMOJI = re.compile(
    f"(?:(?![{TICKS}★☆⭐🌟])"
    "[\u2300-\u23ff\u2600-\u27bf\u2b1b-\u2b55\U0001f000-\U0001faff\ufe0f\u200d ])++"
)
_REMARK = re.compile(
    rf"""(?=\W)  # Each starts so, and letters are then passed over quickly.
    (?: (?P<in_mid_sentence> [(\[（【] [^()（）\[\]【】]{{0,200}}+ [)）\]】] (?=[ '’]?[^\W\d]) )
    | (?<=[ ])[(\[] | (?<=[^\x00-\x7f])\( | [（【]
    | <br\ ?/?> | </\w | <\| | \ ?--> | \ [→⇒]\ (?=[\w.-]*+/[\w.-]++/) | (?<=^[A-J])\)
    | \ [-–|·]{{1,2}}\  | (?:\ |(?<=["']))\ \#\  | — | [;；。！？] | [!?](?=\ |$)
    # The next label, as in `Ann, Job title: cook`.
    | [,，]\ ? (?= [^\W\d]{{1,20}}+ (?:\ [^\W\d]{{1,20}}+)? (?::\ |：) )
    # A colon, unless a value of its own follows, as in `Probability: 70%` or `Evidence: NONE`.
    | (?: :\ ++ | ：\ *+ ) (?! ~?[{CURRENCY_SIGNS}]?\d | [A-Z][-A-Z]++\.?$ )
    # A full stop, but not that of an abbreviation.
    | (?<!\.[A-Za-z]) (?<!\ [A-Z]) (?<!\b(?:St|Dr|Mr|Ms|Co|vs|Rs))
      (?<!\b(?:Inc|Ltd|Mrs)) \.(?=\ |$) )""",
    re.VERBOSE,
)
_IN_BRACKETS = re.compile(
    r"(?!\[[xX]\] )"  # A ticked box.
    r"[(（\[]([^\W\d][^()（）\[\]]{0,40}+)[)）\]](?! ?(?:and|or|/|,) ?[(（\[])"
    r"(?!(?<=[a-z]{2}[)\]]) [a-z])"  # Not in `(Partly) correct`.
)
_LETTER = r"[(（\[][A-J][)）\]]"
_SEVERAL_LETTERS = re.compile(rf"{_LETTER}(?:[ ,，、/]*+(?:and|or|和|或)? ?{_LETTER})++")
_UNSTATED = re.compile(
    r"""(?: n/a | n\.a\. | na | tbd | tba | unknown | unclear | undisclosed | unavailable | unrated
      | not\ (?:yet\ |publicly\ )? (?: available | applicable | disclosed | published | stated
          | rated | given | found | reported | specified | provided | mentioned | known | assessed
          | scored | determined | listed )
      | (?:no|insufficient)\ (?:data|information|way) | cannot | unable ) (?![\w-])
    | 未知 | 不详 | 不明 | 不适用 | 暂无 | 无法 | 无数据
    | 未(?:披露|提供|提及|说明|公开|给出|评)""",
    re.VERBOSE | re.IGNORECASE,
)
_PAIRS = ("$$", '""', "''", "“”", "‘’", "「」", "()", "（）", "[]", "【】")
_LOSS = re.compile(
    rf"\([A-Z]{{0,3}} ?[{CURRENCY_SIGNS}]|\([\d.,]++%\)"
)  # As accountants write one.


def first_line(text: str, most_chars: int = MAX_COMPARED_CHARS) -> str:
    """Without the bullet, if the text is a list."""
    line = _FIRST_LINE.match(text)
    return line[1][:most_chars].rstrip() if line else ""


def boxed_or_bracketed(line: str) -> str | None:
    """The x of a line's one `[[x]]` or `\\boxed{x}`."""
    found = {*_DOUBLE_BRACKETS.findall(line), *_BOXED.findall(line)}
    if len(found) != 1:
        return None
    return _without_latex(found.pop()) or None


def _without_latex(line: str) -> str:
    for marks in (_FORMULA, _LATEX_TEXT):
        line = marks.sub(lambda it: "".join(it.groups("")), line)
    return line.strip()


def without_marks(line: str) -> str:
    return _MARK.sub("", line).strip() if "[" in line else line


def bare(line: str) -> str:
    """A line that is nothing but a mark or an emoji stays as it is."""
    if "[[" in line or "\\boxed" in line:
        line = boxed_or_bracketed(line) or line
    if "\\" in line:
        line = _without_latex(line) or line
    if "<" in line or "~~" in line or line.startswith(":"):
        line = _FORMATTING.sub("", line).strip() or line
    unmarked = without_marks(line)
    if not unmarked.strip(" .,;。"):
        return line
    line = _LINK.sub(r"\1", unmarked) if "](" in unmarked else unmarked
    line = plain(line) or unmarked
    if emoji := _EMOJI.match(line):
        line = line[emoji.end() :] or line
    return _unwrapped(_unwrapped(line))


def without_remark(line: str) -> str:
    """A remark follows a spaced dash, a colon, a semicolon, a bracket or a sentence's end."""
    if several := _SEVERAL_LETTERS.match(line):
        return several[0]
    if bracketed := _IN_BRACKETS.match(line):
        return bracketed[1]
    for mark in _REMARK.finditer(line, 1):
        if not mark["in_mid_sentence"]:
            return line[: mark.start()].rstrip()
    return line


def is_unstated(line: str) -> bool:
    """Whether it says that there is no value."""
    return bool(_UNSTATED.match(line))


def _unwrapped(line: str) -> str:
    whole = line.rstrip(".。,")
    pair, inside = whole[:1] + whole[-1:], whole[1:-1].strip()
    if pair in _PAIRS and inside and pair[1] not in inside and not _LOSS.match(whole):
        return inside
    return line
