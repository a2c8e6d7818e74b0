"""The part of a stack trace that tells its cause."""

import re
from functools import lru_cache

_FRAME_START = '  File "'
_UNINDENTED = re.compile(r"\n(?=\S)")
_FRAME = re.compile(rb'File "(.{1,500}+)\n')
_GROUP_MARGIN = re.compile(r"^ *+(?:\+[-+ \d]*+$|[|+] ?)", re.MULTILINE)
_AT_FRAMES = re.compile(r"\n[ \t]++(?:at |\.\.\. \d).*")


def is_traceback(error: str) -> bool:
    return "Traceback (most recent call last)" in error and _FRAME_START in error


def final_exception(error: str) -> str | None:
    """What follows a Python traceback's last frame. None if it was cut before that."""
    if not is_traceback(error):
        return None
    if "Exception Group Traceback" in error[:200]:
        error = _GROUP_MARGIN.sub("", error)
    last_frame = error.rfind(_FRAME_START)
    line = _UNINDENTED.search(error, max(last_frame, 0))
    exception = error[line.end() :].rstrip() if line else ""
    return exception if exception.strip(".…") else None


def frames(error: str) -> tuple[bytes, ...]:
    """Each whole frame once, without its digits, however deep the recursion."""
    return _frames_in(error.encode().translate(None, b"0123456789"))


@lru_cache(maxsize=128)  # Tracebacks of one cause seldom differ in more than digits.
def _frames_in(without_digits: bytes) -> tuple[bytes, ...]:
    return tuple(dict.fromkeys(_FRAME.findall(without_digits)))


def without_at_frames(error: str) -> str:
    """Java and JavaScript name the cause first, and then list frames that start with "at"."""
    return _AT_FRAMES.sub("", error) if "\tat " in error or "  at " in error else error
