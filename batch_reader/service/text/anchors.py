"""Regular expressions that find a few characters in every spelling that folds to them."""

import re
from collections import defaultdict
from functools import cache
from string import printable

from batch_reader.service.text.folding import folding_table
from batches.expressions import RAREST_FIRST

_INSIDE_A_WORD = "".join(map(chr, (0xAD, *range(0x300, 0x370))))  # A soft hyphen, or an accent.
ANCHOR_CHARS = 8  # An expression for a longer text would cost its length at every place.


@cache
def _sources() -> tuple[dict[str, str], dict[str, str]]:
    """For a folded character: those that fold to it, and those that fold to it and more (ß, ﬁ)."""
    exact: dict[str, str] = defaultdict(str)
    among_others: dict[str, str] = defaultdict(str)
    for code, folded in folding_table().items():
        for each in folded or "":
            (exact if folded == each else among_others)[each] += chr(code)
    return dict(exact), dict(among_others)


@cache
def _ignored() -> str:
    return "".join(chr(code) for code, folded in folding_table().items() if not folded)


def _one_of(*characters: str) -> str:
    return f"[{re.escape(''.join(characters))}]"


def start_of(folded: str) -> str:
    """A pattern that matches where every spelling of the text starts, and seldom elsewhere."""
    exact, among_others = _sources()
    first, pattern = folded[0], ""
    for each in reversed(folded[1:ANCHOR_CHARS]):
        spelled = each + exact.get(each, "")
        pattern = _one_of(spelled) + (f"{_one_of(spelled, _ignored())}*+" * (each == " ")) + pattern
        # A character that folds to several cannot be followed further, so it counts as a hit.
        several = among_others.get(each, "")
        pattern = f"(?:{pattern}|{_one_of(several)})" if several else pattern
        pattern = f"{_one_of(_ignored())}*+{pattern}"
    if several := among_others.get(first, ""):
        pattern = f"(?:{pattern}|(?<={_one_of(several)}))"
    return _one_of(first, exact.get(first, ""), several) + pattern


def inside(folded: str) -> re.Pattern[str]:
    """Matches inside every spelling of the text, from one of its rarer characters on."""
    return re.compile(start_of(_from_a_rare_character(folded)))


def other_spellings(folded: str) -> frozenset[str]:
    """The characters beyond ASCII by which a spelling of this text can differ from it."""
    exact, among_others = _sources()
    others = (exact.get(letter, "") + among_others.get(letter, "") for letter in folded)
    return frozenset("".join([*others, _INSIDE_A_WORD])) - frozenset(printable)


def _from_a_rare_character(folded: str) -> str:
    starts = [n for n, each in enumerate(folded) if each != " "]
    early = [n for n in starts if n <= len(folded) - ANCHOR_CHARS // 2] or starts[:1]
    return folded[min(early, key=lambda n: RAREST_FIRST.find(folded[n])) :]
