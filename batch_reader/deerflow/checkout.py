"""DeerFlow's settings as they stand in its folder, for a command that runs beside it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import dotenv
import yaml
from django.core.exceptions import ImproperlyConfigured

from batch_reader.deerflow.config import IN_MEMORY, Location

_CONFIG_VARIABLE = "DEER_FLOW_CONFIG_PATH"


@dataclass(frozen=True, kw_only=True)
class Checkout:
    backend: Path  # Where the gateway runs, and so where its relative paths start.
    config_path: Path
    config: Mapping[str, Any]
    variables: Mapping[str, str | None]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """From DeerFlow's folder, or from its `backend`."""
        folder = folder.expanduser().resolve()
        root = folder.parent if folder.name == "backend" else folder
        backend = root / "backend"
        variables = {
            **dotenv.dotenv_values(root / ".env"),
            **dotenv.dotenv_values(backend / ".env"),
            **os.environ,
        }
        if named := variables.get(_CONFIG_VARIABLE):
            path = _named_config(backend / named)
        else:
            path = _usual_config(folder, root, backend)
        return cls(backend=backend, config_path=path, config=_parsed(path), variables=variables)

    def location(self) -> Location:
        kind = self._database_setting("backend", "sqlite")
        if kind == "postgres":
            url = self._database_setting("postgres_url", "$DATABASE_URL")
            return Location(url, self._database_setting("postgres_schema"))
        if kind != "sqlite":
            raise ImproperlyConfigured(IN_MEMORY)
        folder = self._database_setting("sqlite_dir", ".deer-flow/data")
        return Location(str(self.backend / folder / "deerflow.db"))

    def _database_setting(self, name: str, default: str = "") -> str:
        value = str(self.config["database"].get(name) or default)
        found = self.variables.get(value[1:]) if value.startswith("$") else value
        if found is None:
            raise ImproperlyConfigured(
                f"database.{name} in {self.config_path} is {value}, "
                "which is not set, in .env or here."
            )
        return found


def _named_config(path: Path) -> Path:
    if not path.is_file():
        raise ImproperlyConfigured(f"{_CONFIG_VARIABLE} names {path}, which is no file.")
    return path


def _usual_config(folder: Path, root: Path, backend: Path) -> Path:
    for place in (folder, root, backend):
        if (path := place / "config.yaml").is_file():
            return path
    raise ImproperlyConfigured(f"{folder} has no config.yaml. --deerflow takes DeerFlow's folder.")


def _parsed(path: Path) -> dict[str, Any]:
    try:
        config = yaml.safe_load(path.read_bytes()) or {}
        return {**config, "database": dict(config.get("database") or {})}
    except (yaml.YAMLError, AttributeError, TypeError, ValueError):  # Its text may hold a password.
        raise ImproperlyConfigured(f"{path} is not YAML with a database section.") from None
