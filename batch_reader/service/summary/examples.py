"""Shortening a stored text for display."""

from batch_reader.service.summary.tracebacks import final_exception

MAX_EXAMPLE_CHARS = 500  # As long as a criterion can be.

_SHORT_TRACEBACK_CHARS = 200


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def abridge(text: str, length: int) -> str:
    """Cut from the middle, since an error often names its cause at the end."""
    if len(text) <= length:
        return text
    if length < 1:
        return ""
    tail = (length - 1) // 3
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"


def cause_of(error: str, length: int = MAX_EXAMPLE_CHARS) -> str:
    """The error, or of a long traceback only its end."""
    if len(error) > _SHORT_TRACEBACK_CHARS and (exception := final_exception(error)):
        error = f"…{exception}"
    return abridge(error, length)
