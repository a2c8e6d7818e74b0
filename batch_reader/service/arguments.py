"""Every argument of a read: what it accepts, and how people and models really spell it.

The service, the tools' schemas, the API and the admin all take their rules from here.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

import msgspec

from batch_reader.service.errors import InvalidRequest
from batches.statuses import BatchStatus, ItemStatus
from batches.stored import is_storable
from batches.verdicts import Outcome

# The host's highest *possible* batch size, so lowering its configured cap hides no stored item.
MAX_POSITION = 99_999
MAX_WINDOW_CHARS = 8_192  # The host's.
MAX_PREVIEW_CHARS = 2_000  # As long as the host's own previews.
MAX_SEARCH_CHARS = 500  # As long as a criterion can be.

_T = TypeVar("_T")


@dataclass(frozen=True)
class Argument(ABC, Generic[_T]):
    name: str

    required = False

    @property
    @abstractmethod
    def accepts(self) -> str:
        """Completes the sentence "<name> must be ..."."""

    @abstractmethod
    def parse(self, value: object) -> _T:
        """The clean value, or the default if `value` stands for none."""

    @property
    def schema(self) -> dict[str, Any]:
        """JSON Schema with one plain type, which every model provider takes."""
        return {"type": "string"}

    def refusal(self) -> InvalidRequest:
        return InvalidRequest(self.name, self.accepts)


def _is_absent(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("", "null", "none")
    return value is None


@dataclass(frozen=True)
class Integer(Argument[int]):
    minimum: int
    maximum: int | None
    default: int

    @property
    def accepts(self) -> str:
        if self.maximum is None:
            return f"a whole number, {self.minimum} or more"
        return f"a whole number from {self.minimum} to {self.maximum}"

    @property
    def schema(self) -> dict[str, Any]:
        ceiling = {} if self.maximum is None else {"maximum": self.maximum}
        return {"type": "integer", "minimum": self.minimum, **ceiling, "default": self.default}

    def parse(self, value: object) -> int:
        if _is_absent(value):
            return self.default
        try:
            number = msgspec.convert(
                value.strip() if isinstance(value, str) else value, int, strict=False
            )
        except (msgspec.ValidationError, UnicodeError):
            raise self.refusal() from None
        if number < self.minimum or (self.maximum is not None and number > self.maximum):
            raise self.refusal()
        return number


@dataclass(frozen=True)
class BatchId(Argument[str]):
    required = True
    accepts = "a batch id, as a string"

    def parse(self, value: object) -> str:
        if not isinstance(value, str):
            raise self.refusal()
        return value  # Ids match exactly, as the host's do.


@dataclass(frozen=True)
class SearchText(Argument[str]):
    required = True
    accepts = f"1 to {MAX_SEARCH_CHARS} characters, without a NUL or a lone surrogate"

    def parse(self, value: object) -> str:
        text = str(value) if type(value) is int else value  # A model looking for 429.
        if isinstance(text, str) and 0 < len(text) <= MAX_SEARCH_CHARS and is_storable(text):
            return text
        raise self.refusal()


@dataclass(frozen=True)
class Token(Argument[str | None]):
    """An optional id or name, which an earlier answer gave."""

    description: str
    pattern: str = "[^\0\ud800-\udfff]+"

    @property
    def accepts(self) -> str:
        return self.description

    def parse(self, value: object) -> str | None:
        if _is_absent(value):
            return None
        if not isinstance(value, str) or not re.fullmatch(self.pattern, value.strip()):
            raise self.refusal()
        return value.strip()


@dataclass(frozen=True)
class Choice(Argument[str | None]):
    values: tuple[str, ...]
    # A later host's statuses pass here, and are refused only if no row has them.
    open_ended: bool = False

    @classmethod
    def of(cls, name: str, values: type[StrEnum], *, open_ended: bool = False) -> "Choice":
        return cls(name, tuple(map(str, values)), open_ended)

    @property
    def accepts(self) -> str:
        return f"one of {', '.join(self.values)}"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string"} | ({} if self.open_ended else {"enum": list(self.values)})

    def parse(self, value: object) -> str | None:
        if _is_absent(value):
            return None
        if isinstance(value, str):
            if (known := re.sub("[ -]", "_", value.strip().lower())) in self.values:
                return known
            if self.open_ended and is_storable(value):
                return value.strip()
        raise self.refusal()


BATCH_ID = BatchId("batch_id")
POSITION = Integer("position", 0, MAX_POSITION, default=0)
OFFSET = Integer("offset", 0, None, default=0)
MAX_CHARS = Integer("max_chars", 1, MAX_WINDOW_CHARS, default=4_000)
EXPECTED_REVISION = Token(
    "expected_revision",
    "the revision of the previous window (64 lower-case hex digits); any offset above 0 needs it",
    "[0-9a-f]{64}",
)

AFTER_POSITION = Integer("after_position", -1, MAX_POSITION, default=-1)
BEFORE = Token("before", "the next_before of the previous page")
PAGE_SIZE = Integer("limit", 1, 200, default=50)
PREVIEW_CHARS = Integer("preview_chars", 0, MAX_PREVIEW_CHARS, default=0)
TEXT = SearchText("text")

THREAD = Token("thread", "a thread id")
BATCH_STATUS = Choice.of("status", BatchStatus, open_ended=True)
STATUS = Choice.of("status", ItemStatus, open_ended=True)
ACCEPTANCE = Choice.of("acceptance", Outcome)
TRUNCATED = Choice("truncated", ("true", "false"))
GROUP = Token("group", "the id of a group in the batch's summary", "[0-9a-f]{16}")
