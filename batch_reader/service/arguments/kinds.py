"""The kinds of argument: what each accepts, and how people and models really spell it."""

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

import msgspec

from batch_reader.service.arguments.splitting import split
from batch_reader.service.errors import InvalidRequest, NotFound
from batches.stored import is_storable

MAX_SEARCH_CHARS = 500  # As long as a criterion can be.

MAX_ENTRY_CHARS = 1_000  # Of one column or condition.
MAX_QUESTION_CHARS = 2_000
MAX_STORED_INTEGER = 2**31 - 1

# 60 characters fit any file system's 255 bytes.
_FILE_NAME = re.compile(r"""(?![.-])[^/\\:*?"<>|#%]{1,60}\.([a-zA-Z]+)""")
_NOT_A_LIST = (msgspec.DecodeError, ValueError, TypeError, SyntaxError, RecursionError, MemoryError)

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

    @property
    def hint(self) -> str:
        """Its bounds and its value for "not given", which some providers drop from a schema."""
        return "" if self.required else 'Default "".'

    def refusal(self) -> InvalidRequest:
        return InvalidRequest(self.name, self.accepts)


def is_absent(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("", "null", "none")
    return value is None


@dataclass(frozen=True)
class Integer(Argument[int]):
    minimum: int
    maximum: int | None
    default: int
    # A larger value passes here, and is refused only if no row has it.
    open_ended: bool = False

    @property
    def accepts(self) -> str:
        if self.maximum is None:
            return f"a whole number, {self.minimum} or more"
        return f"a whole number from {self.minimum} to {self.maximum}"

    @property
    def schema(self) -> dict[str, Any]:
        ceiling = {} if self.maximum is None else {"maximum": self.maximum}
        return {"type": "integer", "minimum": self.minimum, **ceiling, "default": self.default}

    @property
    def hint(self) -> str:
        bounds = "up" if self.maximum is None else f"to {self.maximum}"
        return f"{self.minimum} {bounds}, default {self.default}."

    def parse(self, value: object) -> int:
        if is_absent(value):
            return self.default
        try:
            number = msgspec.convert(
                value.strip() if isinstance(value, str) else value, int, strict=False
            )
        except (msgspec.ValidationError, UnicodeError):
            raise self.refusal() from None
        ceiling = MAX_STORED_INTEGER if self.open_ended else self.maximum
        if number < self.minimum or (ceiling is not None and number > ceiling):
            raise self.refusal()
        return number

    @contextmanager
    def refused_if_not_found(self, number: int) -> Iterator[None]:
        """For an open-ended one: the host refuses a number past the maximum before it looks."""
        try:
            yield
        except NotFound:
            if self.maximum is not None and number > self.maximum:
                raise self.refusal() from None
            raise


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
class Flag(Argument[bool]):
    accepts = "true or false"
    hint = "Default false."

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}

    def parse(self, value: object) -> bool:
        text = "false" if is_absent(value) else str(value).strip().lower()
        if text not in ("true", "false", "1", "0"):
            raise self.refusal()
        return text in ("true", "1")


@dataclass(frozen=True)
class FileName(Argument[str | None]):
    endings: tuple[str, ...]

    @property
    def accepts(self) -> str:
        return f"a plain file name, such as high.xlsx, that ends in .{' or .'.join(self.endings)}"

    def parse(self, value: object) -> str | None:
        if is_absent(value):
            return None
        name = value.strip() if isinstance(value, str) else ""
        match = _FILE_NAME.fullmatch(name)
        if not (match and match[1].lower() in self.endings and name.isprintable()):
            raise self.refusal()
        return name


@dataclass(frozen=True)
class Token(Argument[str | None]):
    """An optional id or name, which an earlier answer gave."""

    description: str
    pattern: str = "[^\0\ud800-\udfff]+"
    verbatim: bool = False  # No model sends it, so "none" is meant as it stands.

    @property
    def accepts(self) -> str:
        return self.description

    def parse(self, value: object) -> str | None:
        if is_absent(value) and not (self.verbatim and str(value or "").strip()):
            return None
        if not isinstance(value, str) or not re.fullmatch(self.pattern, value.strip()):
            raise self.refusal()
        return value.strip()


@dataclass(frozen=True)
class Words(Argument[str | None]):
    """Optional free text, which may be a number to the model that sends it."""

    verbatim: bool = False  # "none" may be meant as it stands, and so may the spaces around it.
    most_chars: int = MAX_SEARCH_CHARS

    @property
    def accepts(self) -> str:
        return f"text of up to {self.most_chars} characters, without a NUL or a lone surrogate"

    def parse(self, value: object) -> str | None:
        text = str(value) if type(value) is int else value
        if text in (None, "") or (is_absent(text) and not self.verbatim):
            return None
        if isinstance(text, str) and len(text) <= self.most_chars and is_storable(text):
            return text if self.verbatim else text.strip()
        raise self.refusal()


@dataclass(frozen=True)
class Filter(Words):
    """Text that a person looks for. No model sends it, so "none" is meant as it stands."""

    verbatim: bool = True

    def parse(self, value: object) -> str | None:
        return (super().parse(value) or "").strip() or None


@dataclass(frozen=True)
class Sort(Words):
    most_chars: int = MAX_ENTRY_CHARS

    accepts = "one column, with - before it for descending, such as -total_tokens"

    def parse(self, value: object) -> str | None:
        is_a_short_list = isinstance(value, list | tuple) and len(value) <= 1
        return super().parse(next(iter(value), None) if is_a_short_list else value)  # type: ignore[call-overload]


@dataclass(frozen=True)
class Entries(Argument[tuple[str, ...]]):
    """A list of texts, which may come as one text or as JSON text."""

    most: int
    example: str
    splits_at_commas: bool = False
    keeps_none: bool = False  # Beside other entries, "none" is one too.
    spare: int = 0  # More pass here, since the parser of a query does not count some.

    @property
    def accepts(self) -> str:
        return (
            f"a list of at most {self.most} texts of up to {MAX_ENTRY_CHARS} characters, "
            f"such as {self.example}"
        )

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "string"}}

    @property
    def hint(self) -> str:
        return f"Up to {self.most}, default []."

    def parse(self, value: object) -> tuple[str, ...]:
        given = list(value) if isinstance(value, list | tuple) else [value]
        if len(given) == 1 and isinstance(given[0], str):
            given = self._written_as_a_list(given[0].strip())
        entries: list[str] = []
        for each in given:
            if self.keeps_none and isinstance(each, bool | int | float):
                each = str(each).lower()
            if is_absent(each) and not (self.keeps_none and each and len(given) > 1):
                continue
            if not isinstance(each, str) or len(each) > MAX_ENTRY_CHARS or not is_storable(each):
                raise self.refusal()
            entries += split(each, ",") if self.splits_at_commas else [each]
        if len(entries := list(filter(None, map(str.strip, entries)))) > self.most + self.spare:
            raise self.refusal()
        return tuple(entries)

    def _written_as_a_list(self, text: str) -> list[Any]:
        if text[:1] + text[-1:] != "[]" or len(text) > 2 * self.most * MAX_ENTRY_CHARS:
            return [text]
        for read in (msgspec.json.decode, ast.literal_eval):
            with suppress(*_NOT_A_LIST):
                return list(read(text))
        if '"' in text or "'" in text:
            raise self.refusal()
        return [text[1:-1]]  # As in [item_key, status].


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
        return {"type": "string"} | ({} if self.open_ended else {"enum": [*self.values, "any"]})

    @property
    def hint(self) -> str:
        return 'Default "any".'

    def parse(self, value: object) -> str | None:
        if is_absent(value) or str(value).strip().lower() == "any":
            return None
        value = str(value) if isinstance(value, bool) else value
        if isinstance(value, str):
            if (known := re.sub("[ -]", "_", value.strip().lower())) in self.values:
                return known
            if self.open_ended and is_storable(value):
                return value.strip()
        raise self.refusal()
