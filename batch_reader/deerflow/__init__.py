"""What DeerFlow loads: the extension's entry point, a middleware, and the tools that can save."""

from importlib import import_module
from typing import Any

# Imported on first use, since they need `langchain` and LangGraph, which we do not.
_MODULES = {
    "Guidance": "guidance",
    "summarize_batch": "tools",
    "tabulate_batch": "tools",
    "ask_batch": "tools",
}


def install(registry: object, config: object) -> None:
    """`deerflow extensions install` needs an entry point. The tools belong in its `tools:`."""


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
