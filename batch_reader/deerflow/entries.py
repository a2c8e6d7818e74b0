"""Mistakes in the entries of DeerFlow's config that name us. One bad import fails every chat."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from batch_reader.deerflow.checkout import Checkout
from batch_reader.specs import SPECS

_TOOLS = (
    *(f"batch_reader.standalone:{name}" for name in SPECS),
    "batch_reader.deerflow:summarize_batch",
    "batch_reader.deerflow:tabulate_batch",
    "batch_reader.deerflow:ask_batch",
)
_RIGHT_PATHS = {
    "tools": _TOOLS,
    "extensions.middlewares": ("batch_reader.deerflow:Guidance",),
    "plugins": ("batch_reader.deerflow:install",),
}
_MEANS_US = re.compile(r"\s*batch[-_]?reader\b", re.IGNORECASE)


class ConfigMistake(NamedTuple):
    cause: str
    fix: str


class ConfigEntry(NamedTuple):
    section: str
    path: str  # As `module:variable`.
    name: object = None

    @property
    def variable(self) -> str:
        return self.path.rpartition(":")[2]


def our_entries(config: Mapping[str, Any]) -> list[ConfigEntry]:
    extensions = config.get("extensions")
    middlewares = extensions.get("middlewares") if isinstance(extensions, dict) else None
    entries = [ConfigEntry("extensions.middlewares", str(path)) for path in _listed(middlewares)]
    for section in ("tools", "plugins"):
        entries += [
            ConfigEntry(section, str(each.get("use")), each.get("name"))
            for each in _listed(config.get(section))
            if isinstance(each, dict)
        ]
    return [entry for entry in entries if _MEANS_US.match(entry.path)]


def mistakes_in(checkout: Checkout) -> Iterator[ConfigMistake]:
    entries = our_entries(checkout.config)
    for entry in entries:
        if entry.path not in _RIGHT_PATHS[entry.section]:
            yield ConfigMistake(
                f"{entry.section} names {entry.path}, which does not work there.",
                f"Write {_what_was_meant(entry)}, or delete the entry.",
            )
        elif entry.section == "tools" and entry.name != entry.variable:
            yield ConfigMistake(
                f"tools gives {entry.path} the name {entry.name}, which DeerFlow ignores.",
                f"Write name: {entry.variable}.",
            )
    tools = Counter(entry.variable for entry in entries if entry.section == "tools")
    for name in (name for name, count in tools.items() if count > 1):
        yield ConfigMistake(
            f"tools has {name} more than once, and DeerFlow uses only the first.", "Keep one."
        )
    if entries and _lacks_our_package(checkout):
        yield ConfigMistake(
            "The config names batch-reader, which DeerFlow has not installed.",
            f"In {checkout.backend}, run `uv run deerflow extensions install PATH`. "
            "Or delete each entry that names batch_reader.",
        )


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _what_was_meant(entry: ConfigEntry) -> str:
    right = _RIGHT_PATHS[entry.section]
    same_variable = [path for path in right if path.endswith(f":{entry.variable}")]
    return get_close_matches(entry.path, same_variable or right, n=1, cutoff=0)[0]


def _lacks_our_package(checkout: Checkout) -> bool:
    """Docker builds from the lock file. `pip install` reaches only the virtual environment."""
    lock = checkout.backend / "uv.lock"
    if not lock.is_file() or b'name = "batch-reader"' in lock.read_bytes():
        return False
    return not any(checkout.backend.glob(".venv/lib/*/site-packages/batch_reader-*.dist-info"))
