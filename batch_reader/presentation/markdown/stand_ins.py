"""Private-use characters that carry a report's text through the parser unchanged."""

import re

OPEN, CLOSE = "\ue000", "\ue001"  # Around the number of a text that was set aside.
FILLER = "\ue002"  # A letter to the parser, and nothing on the page.

_STAND_INS = {"*": "\ue003", "_": "\ue004", "~": "\ue005", "$": "\ue006", "|": "\ue007"}
_ORIGINALS = str.maketrans({FILLER: ""} | {ours: sign for sign, ours in _STAND_INS.items()})
_UNESCAPED_SIGN = re.compile(r"(?<!\\)[*_~$|]")
# Also as character references, with which a report could repeat one long formula without end.
_OURS = re.compile("[\ue000-\ue007]|&#(?:0*573(?:4[4-9]|5[01])|[xX]0*[eE]00[0-7]);")


def without_stand_ins(report: str) -> str:
    return _OURS.sub("\ufffd", report)


def literal(text: str) -> str:
    """Text whose signs the parser will not take for emphasis, a formula or the end of a cell."""
    return _UNESCAPED_SIGN.sub(lambda sign: _STAND_INS[sign[0]], text)


def as_written(text: str) -> str:
    return text.translate(_ORIGINALS)
