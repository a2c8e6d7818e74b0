from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from django.core.exceptions import ImproperlyConfigured

NOT_TEXT = "expected text in UTF-8 or UTF-16. Save it as UTF-8."


class UnreadableExport(ImproperlyConfigured):
    """The files cannot be loaded. The message says where, and what was expected."""


@dataclass
class Place:
    """Where a reader is in its file."""

    path: Path
    unit: str  # A line, a record or a row.
    number: int = 1

    @contextmanager
    def named_in_refusals(self) -> Iterator[None]:
        """Makes a refusal of a `ValueError`, which says what was expected there."""
        try:
            yield
        # In msgspec 0.19, its own errors are no `ValueError`.
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            problem = NOT_TEXT if isinstance(error, UnicodeError) else error
            raise UnreadableExport(f"{self.path}, {self.unit} {self.number}: {problem}") from None


class Problems:
    """Collects what is wrong with several files, so that one refusal names them all."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._messages)

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except UnreadableExport as problem:
            self._messages.append(str(problem))

    def raise_if_any(self) -> None:
        if self._messages:
            raise UnreadableExport("\n".join(dict.fromkeys(self._messages)))
