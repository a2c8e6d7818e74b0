"""What a read can raise. Each adapter maps these to its own protocol, in one place."""

import logging
from typing import ClassVar

logger = logging.getLogger("batch_reader")


class ReaderError(Exception):
    """The message is for the caller: it holds no database error, and nothing of another scope."""

    status: ClassVar[str]


class InvalidRequest(ReaderError):
    status = "invalid_request"

    def __init__(self, argument: str, accepts: str, why: str = "") -> None:
        """`accepts` completes "<argument> must be". `why` is a sentence about what was given."""
        super().__init__(argument, accepts, why)
        self.argument = argument
        self.accepts = f"{accepts}. {why}" if why else accepts
        self.why = why

    def __str__(self) -> str:
        return f"{self.argument} must be {self.accepts}"


class NotFound(ReaderError):
    """Missing, or somebody else's. The two are never told apart."""

    status = "not_found"

    def __str__(self) -> str:
        return "No such batch or item."


class NoSuchKey(NotFound):
    """In a batch that the caller may see."""

    def __init__(self, nearest: list[str]) -> None:
        super().__init__(nearest)
        self.nearest = nearest

    def __str__(self) -> str:
        nearest = f" The nearest are: {', '.join(self.nearest)}" if self.nearest else ""
        return f"The batch has no item with this key.{nearest}"


class RestartRequired(ReaderError):
    status = "restart_required"

    def __str__(self) -> str:
        return "The item has changed. Read it again from offset 0, without expected_revision."


class Unavailable(ReaderError):
    status = "unavailable"

    def __str__(self) -> str:
        return "DeerFlow's database cannot be read right now. The log has the cause."


class Busy(Unavailable):
    def __str__(self) -> str:
        return "Too many large reads are running right now. Try again in a few seconds."


class StillReading(Unavailable):
    """The reports take longer than one call may. What was read is remembered."""

    def __init__(self, done: int, total: int, *, is_remembered: bool = True) -> None:
        super().__init__(done, total)
        self.done, self.total, self.is_remembered = done, total, is_remembered

    def __str__(self) -> str:
        read = f"{self.done:,} of {self.total:,} reports are read so far."
        if self.is_remembered:
            return f"{read} The same call goes on from there."
        return f"{read} So many fields cannot be remembered: ask for fewer, or export the table."


class Explained(Unavailable):
    """Something other than the database failed, and the caller may be told what."""

    def __str__(self) -> str:
        return str(self.args[0])


def unavailable(cause: object, kind: type[Unavailable] = Unavailable) -> Unavailable:
    """Log the cause, which callers are not told."""
    logger.error("DeerFlow's database is unavailable: %r", cause)
    return kind()


class TableNote(UserWarning):
    """The notes of a table whose rows are read without them."""


class Unfit(Exception):
    """A value does not suit its column or operator. The table words it as an `InvalidRequest`."""
