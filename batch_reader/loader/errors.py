from pathlib import Path

from django.core.exceptions import ImproperlyConfigured


class UnreadableExport(ImproperlyConfigured):
    """The files cannot be loaded. The message says where, and what was expected."""


class BadLine(UnreadableExport):
    def __init__(self, path: Path, number: int, problem: str) -> None:
        super().__init__(f"{path}, line {number}: {problem}")
