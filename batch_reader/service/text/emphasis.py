"""A value without its Markdown emphasis."""

import re

# Bounded, so that a mark which never closes is not searched for to the end each time.
_MARKED = re.compile(
    r"""`++ (?P<code> [^`\n]{1,300}+ ) `++
      | (?<![\w*]) \*{1,3}+ (?P<starred> [^*\s] [^*\n]{0,300}+ ) (?<!\s) \*{1,3}+ (?![A-Za-z0-9])
      | (?<![\w/]) _{1,3}+ (?P<underscored> [^_\s] [^_\n]{0,300}+ ) _{1,3}+ (?![\w/])
      | \*{2,}+ | `++""",
    re.VERBOSE,
)


# The opening marks may stand before the label, as in `**Advice: Buy** on any dip`.
_OPENS_IN_BOLD = re.compile(r"(?:[^\w*\n]{0,4}?\*\*)?([^*\n]{1,100}+)(?<!\s)\*\*(?![A-Za-z0-9])")


def opening_in_bold(text: str) -> str:
    """The bold words with which a text starts, or nothing."""
    bold = _OPENS_IN_BOLD.match(text) if "**" in text else None
    return bold[1].strip() if bold else ""


def plain(text: str) -> str:
    """`2*3`, `a_b` and what stands in backticks keep their characters."""
    has_marks = "*" in text or "_" in text or "`" in text
    return (_MARKED.sub(_inside, text) if has_marks else text).strip()


def _inside(match: re.Match[str]) -> str:
    return match["code"] or (match["starred"] or match["underscored"] or "").replace("`", "")
