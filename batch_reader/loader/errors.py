from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ImproperlyConfigured


class UnreadableExport(ImproperlyConfigured):
    """The files cannot be loaded. The message says where, and what was expected."""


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
