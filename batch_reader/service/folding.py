"""What two errors or criteria have in common once that which varies by item is folded away."""

import hashlib
import re
import string
from functools import lru_cache

_SLOT = "\0"
_WORD = frozenset(string.ascii_letters + string.digits)
_VARYING = re.compile(
    r"""
    (?<![a-z0-9])(?:
        # HTTP 429 and HTTP 503 are different causes.
        (?P<kept> (?:http(?:/[\d.]+)?|status|code|error)["':=\ ]{1,4}[45]\d\d )
      | request[ _-]?id ["':=\ ]{1,4} [\w-]+
      | req[_-][a-z0-9]{6,}
      | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
      | [a-z]*+\d[a-z0-9]*+   # numbers, with their units, and ids that have a digit
      | [a-f]{6,}+            # hex ids that happen to have none
    )(?![a-z0-9])
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_ADJOINING_SLOTS = re.compile(r"-?\0(?:[-.,:_]?\0)*")  # 1,024.5 and dates are one value.
_MAX_REMEMBERED_CHARS = 600


def group_id(kind: str, text: str, item_key: str) -> str:
    """The same id for texts of one kind that differ only in item key, numbers and ids."""
    if item_key and item_key in text:
        text = _without_key(text, item_key)
    return (_remembered_id if len(text) <= _MAX_REMEMBERED_CHARS else _folded_id)(kind, text)


def _without_key(text: str, key: str) -> str:
    # Only where it stands alone: the key "a" is no part of "rate". A regex for each item's key
    # would take longer to compile than all the rest of a summary.
    folded, *pieces = text.split(key)
    for piece in pieces:
        inside_word = folded[-1:] in _WORD or piece[:1] in _WORD
        folded += (key if inside_word else _SLOT) + piece
    return folded


def _folded_id(kind: str, text: str) -> str:
    folded = _VARYING.sub(lambda match: match["kept"] or _SLOT, text)
    folded = _ADJOINING_SLOTS.sub(_SLOT, folded).strip()
    return hashlib.blake2b(f"{kind}\n{folded}".encode(), digest_size=8).hexdigest()


_remembered_id = lru_cache(maxsize=2_048)(_folded_id)
