"""Mistakes in the entries of DeerFlow's config that name us. One bad import fails every chat."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from django.core.exceptions import ImproperlyConfigured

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
    "middlewares": ("batch_reader.deerflow:Guidance",),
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


def our_entries(checkout: Checkout) -> list[ConfigEntry]:
    middlewares = _middlewares_in(checkout.config.get("extensions"))
    if middlewares is None:
        middlewares = _middlewares_of_the_file(checkout.extensions_path())
    entries = [ConfigEntry("middlewares", path) for path in middlewares]
    for section in ("tools", "plugins"):
        entries += [
            ConfigEntry(section, str(each.get("use")), each.get("name"))
            for each in _listed(checkout.config.get(section))
            if isinstance(each, dict)
        ]
    return [entry for entry in entries if _MEANS_US.match(entry.path)]


def mistakes_in(checkout: Checkout) -> Iterator[ConfigMistake]:
    yield from _repeated_sections(checkout.config_path)
    yield from _hidden_middlewares(checkout)
    entries = our_entries(checkout)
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
    if not tools:
        yield ConfigMistake(
            "tools has none of batch-reader's tools, so no agent gets them.",
            "Add the entries from docs/deerflow.md to the tools list that is there.",
        )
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


def _repeated_sections(path: Path) -> Iterator[ConfigMistake]:
    document = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    lines_by_name: dict[str, list[int]] = {}
    for name, _ in document.value if document else ():
        lines_by_name.setdefault(name.value, []).append(name.start_mark.line + 1)
    for name, lines in lines_by_name.items():
        if len(lines) > 1:
            yield ConfigMistake(
                f"{path.name} has `{name}:` on lines {lines[0]} and {lines[-1]}, "
                "and DeerFlow reads only the last.",
                f"Move all their entries under one `{name}:`.",
            )


def _hidden_middlewares(checkout: Checkout) -> Iterator[ConfigMistake]:
    """A list in `config.yaml`, even an empty one, replaces that of `extensions_config.json`."""
    running = _middlewares_in(checkout.config.get("extensions"))
    file = checkout.extensions_path()
    if running is None or file is None:
        return
    if hidden := [path for path in _middlewares_of_the_file(file) if path not in running]:
        yield ConfigMistake(
            f"extensions.middlewares in {checkout.config_path.name} turns off these middlewares "
            f"of {file.name}: {', '.join(hidden)}.",
            f"Move its entries to the list in {file}, and delete extensions.middlewares.",
        )


def _middlewares_of_the_file(file: Path | None) -> list[str]:
    if file is None:
        return []
    try:
        return _middlewares_in(json.loads(file.read_bytes())) or []
    except ValueError as error:
        raise ImproperlyConfigured(f"{file} is not JSON: {error}.") from None


def _middlewares_in(section: object) -> list[str] | None:
    if isinstance(section, dict) and "middlewares" in section:
        return [str(path) for path in _listed(section["middlewares"])]
    return None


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
