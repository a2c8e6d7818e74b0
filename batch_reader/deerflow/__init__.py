"""What DeerFlow loads: the extension's entry point, and the `Guidance` middleware."""

from typing import Any


def install(registry: object, config: object) -> None:
    """`deerflow extensions install` needs an entry point. The tools belong in its `tools:`."""


def __getattr__(name: str) -> Any:
    if name != "Guidance":
        raise AttributeError(name)
    from batch_reader.deerflow.guidance import Guidance  # It needs `langchain`, which we do not.

    return Guidance
