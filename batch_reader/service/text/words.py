"""The words of a folded text."""

import re

from batch_reader.service.text.folding import UNSPACED, UNSPACED_CHARACTER

CURRENCY_SIGNS = "$€£¥￥₹₩₽₺฿₫₪₱₴"  # For patterns. `values/numbers/units.py` says what each means.

# A condition or a negation changes whatever it stands beside, so it is never dropped.
CONDITION = re.compile(
    r"""\b (?: if | unless | provided | assuming | when | once | until | after | before | pending
      | subject | conditional(?:ly)? | except | but | not | no | never | without | n't
      | wenn | falls | aber | nicht | ohne | si | mais | sans | sous | pero | sin | mas | sem | não
      | maar | niet | mits | если | но | не | без ) \b
    | 如果 | 若 | 除非 | 前提 | 但 | 条件 | 조건 | [不未非]""",
    re.VERBOSE,
)

_WORD = re.compile(rf"[{UNSPACED}]++|[^\W_{UNSPACED}]++")


def words_of(text: str) -> list[str]:
    """In a script without spaces, a whole run of characters counts as one word."""
    return _WORD.findall(text)


def is_among(word: str, text: str) -> bool:
    if word not in text:
        return False
    return word in words_of(text) or bool(UNSPACED_CHARACTER.match(word))
