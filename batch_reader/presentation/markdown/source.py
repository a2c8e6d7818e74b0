"""What models write and CommonMark misreads: formulas, and bold text in Chinese.

Private-use characters carry both through the parser.
"""

import re

_OPEN, _CLOSE, _FILLER = "\ue000", "\ue001", "\ue002"
# Also as character references, with which a report could repeat one long formula without end.
_OURS = re.compile(f"[{_OPEN}-{_FILLER}]|&#(?:0*5734[4-6]|[xX]0*[eE]00[0-2]);")
_PLACEHOLDER = re.compile(f"{_OPEN}([0-9]+){_CLOSE}")
_INSIDE = r"(?:[^`$\\\n]|\\[^`()\[\]\n]|\n(?![ \t]*\n)){1,2000}+"
_FORMULA = re.compile(
    rf"""\$\$ {_INSIDE} \$\$ | \\\( {_INSIDE} \\\)
    # These may as well be an escaped bracket or two prices, so they need a sign of mathematics.
    | (?P<doubtful> \\\[ {_INSIDE} \\\]
        | (?<![\w$]) \$ (?![\s\d]) (?:[^`$\n|*]|\*(?!\*)){{1,200}}+ (?<!\s) \$ (?!\d) )""",
    re.VERBOSE,
)
_MATHEMATICS = re.compile(r"[\^_=]|\\[a-z]{2}")
_BOLD = re.compile(r"(?<!\*)\*\*([^*\s][^*\n]{0,500}+)(?<!\s)\*\*(?!\*)")


class ShieldedText:
    def __init__(self, report: str) -> None:
        self._formulas: dict[str, str] = {}
        text = _FORMULA.sub(self._set_aside, _OURS.sub("\ufffd", report))
        # Emphasis must open and close beside a letter or a space, and Chinese has no spaces.
        self.text = text if text.isascii() else _BOLD.sub(rf"**{_FILLER}\1{_FILLER}**", text)

    def parts(self, text: str) -> list[tuple[str, bool]]:
        """Parsed text as it was written, in parts that are formulas or not."""
        parts = _PLACEHOLDER.split(text.replace(_FILLER, ""))
        return [
            (self._formulas.get(part, ""), True) if index % 2 else (part, False)
            for index, part in enumerate(parts)
        ]

    def restored(self, text: str) -> str:
        return "".join(part for part, _ in self.parts(text))

    def _set_aside(self, match: re.Match[str]) -> str:
        if match["doubtful"] and not _MATHEMATICS.search(match[0]):
            return match[0]
        self._formulas[number := str(len(self._formulas))] = match[0]
        return f"{_OPEN}{number}{_CLOSE}"
