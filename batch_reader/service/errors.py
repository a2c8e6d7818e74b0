"""What a read can raise. Each adapter maps these to its own protocol, in one place."""

from typing import ClassVar


class ReaderError(Exception):
    """The message is safe to show: it holds no stored text and no database error."""

    status: ClassVar[str]


class InvalidRequest(ReaderError):
    status = "invalid_request"

    def __init__(self, argument: str, accepts: str) -> None:
        super().__init__(argument, accepts)
        self.argument = argument
        self.accepts = accepts

    def __str__(self) -> str:
        return f"{self.argument} must be {self.accepts}"


class NotFound(ReaderError):
    """Missing, or somebody else's. The two are never told apart."""

    status = "not_found"

    def __str__(self) -> str:
        return "No such batch or item."


class RestartRequired(ReaderError):
    status = "restart_required"

    def __str__(self) -> str:
        return "The item has changed. Read it again from offset 0, without expected_revision."


class Unavailable(ReaderError):
    status = "unavailable"

    def __str__(self) -> str:
        return "DeerFlow's database cannot be read right now. The log has the cause."
