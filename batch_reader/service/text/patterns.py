"""A user's regular expression. Models write these in a shared process, so none may stall it."""

import time
from dataclasses import dataclass, field
from typing import Any, Self

import re2

from batch_reader.service.errors import Unfit

_MAX_INSTRUCTIONS = 5_000  # One search takes at worst the text's length times the pattern's size.
# One search is linear, but finding all matches of `a*b|a` is not. A usual text takes a millisecond.
_MAX_CPU_SECONDS = 0.5


@dataclass(frozen=True)
class Pattern:
    text: str
    _compiled: Any = field(compare=False, repr=False)

    @classmethod
    def compile(cls, text: str) -> Self:
        options = re2.Options()
        options.log_errors = False
        try:
            # As bytes, since for a text RE2 would count the characters before each match.
            compiled = re2.compile(text.encode(), options)
        except re2.error as error:
            cause = error.args[0].decode(errors="replace")[:100]
            raise Unfit(
                f"the pattern is invalid: {cause}. Its syntax is RE2's, which has no lookaround "
                "and no backreference"
            ) from None
        if compiled.programsize > _MAX_INSTRUCTIONS:
            raise Unfit("the pattern is too large. Lower its counts, or write * or + for them")
        return cls(text, compiled)

    def last_in(self, text: str) -> str | None:
        """Of the last match: the first group that took part, or all of it if there is no group."""
        found, give_up_at = b"", time.thread_time() + _MAX_CPU_SECONDS
        for match in self._compiled.finditer(text.encode()):
            parts = match.groups() or (match.group(),)
            found = next(filter(None, parts), found)
            if time.thread_time() > give_up_at:
                break
        if time.thread_time() > give_up_at:
            raise Unfit("the pattern takes too long on one text. Start it with fixed words")
        return found.decode(errors="replace").strip() or None
