"""Text that models write on the line that closes a code fence."""

import re

_FENCE_LINE = re.compile(
    r"^(?P<indent>[ \t>]*+)(?:(?:[-*+]|\d+\.) +)?(?P<mark>```++|~~~++)(?P<rest>.*)", re.MULTILINE
)
_CITATIONS = re.compile(r"(?:(?:\[[^\[\]]++\](?:\(\S+?\))?|【[^【】]++】)[\s,.;，。]*+)++")


def with_fences_closed(text: str) -> str:
    """Moves citations off a closing mark's line, or all that follows would be read as code."""
    opening = ""

    def closed(line: re.Match[str]) -> str:
        nonlocal opening
        indent, mark, rest = line["indent"], line["mark"], line["rest"].strip()
        if not opening:
            opening = "" if "`" in rest else mark  # A second mark on the line makes inline code.
        elif mark.startswith(opening) and not rest:
            opening = ""
        elif mark.startswith(opening) and _CITATIONS.fullmatch(rest):
            opening = ""
            return f"{indent}{mark}\n{indent}{rest}\n{indent}"
        return line[0]

    return _FENCE_LINE.sub(closed, text)
