"""The part of an error that stands for its cause."""

from batch_reader.service.causes.tracebacks import final_exception
from batch_reader.service.text.shortening import abridge

MAX_EXAMPLE_CHARS = 500  # As long as a criterion can be.

_SHORT_TRACEBACK_CHARS = 200


def cause_of(error: str, length: int = MAX_EXAMPLE_CHARS) -> str:
    """The error, or of a long traceback only its end."""
    if len(error) > _SHORT_TRACEBACK_CHARS and (exception := final_exception(error)):
        error = f"…{exception}"
    return abridge(error, length)
