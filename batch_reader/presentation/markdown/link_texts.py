"""Which links keep their brackets, so that `40[1](#a)[2](#b)` is not read as 4012."""

import re

# With no space between, the reader would take such a character for a part of the link's text.
_TOUCHES_THE_START = re.compile(r"[A-Za-z0-9)\]]")
_TOUCHES_THE_END = re.compile(r"[A-Za-z0-9\[]")


def keeps_its_brackets(before: str, text: str, after: str) -> bool:
    """Decides from a link's text, and the characters just before and just after the link."""
    if not text or (text.startswith("[") and text.endswith("]")):
        return False
    is_a_reference_number = not any(map(str.isalpha, text))
    return is_a_reference_number or bool(
        _TOUCHES_THE_START.match(before) or _TOUCHES_THE_END.match(after)
    )
