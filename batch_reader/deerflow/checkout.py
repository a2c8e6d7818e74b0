"""DeerFlow's settings as they stand in its folder, for a command that runs beside it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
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
    env_files: tuple[Path, ...]
    config: Mapping[str, Any]
    variables: Mapping[str, str | None]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """From DeerFlow's folder, or from its `backend`."""
        folder = folder.expanduser().resolve()
        root = folder.parent if folder.name == "backend" else folder
        backend = root / "backend"
        env_files = (root / ".env", backend / ".env")
        variables: dict[str, str | None] = {}
        for file in env_files:
            variables |= dotenv.dotenv_values(file)
        variables |= os.environ
        if named := variables.get(_CONFIG_VARIABLE):
            path = _named_config(backend / named)
        else:
            path = _usual_config(folder, root, backend)
        return cls(
            backend=backend,
            config_path=path,
            env_files=env_files,
            config=_parsed(path, path.read_bytes()),
            variables=variables,
        )

    def location(self) -> Location:
        kind = self._database_setting("backend", "sqlite")
        if kind == "postgres":
            url = self._database_setting("postgres_url", "$DATABASE_URL")
            return Location(url, self._database_setting("postgres_schema"))
        if kind != "sqlite":
            raise ImproperlyConfigured(IN_MEMORY)
        folder = self._database_setting("sqlite_dir", ".deer-flow/data")
        return Location(str(self.backend / folder / "deerflow.db"))

    def resolved(self, name: str, value: Any) -> Any:
        """The value of a setting, with each `$VARIABLE` in it replaced."""
        if isinstance(value, dict):
            return {key: self.resolved(f"{name}.{key}", inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.resolved(name, inner) for inner in value]
        if not (isinstance(value, str) and value.startswith("$")):
            return value
        if self.variables.get(value[1:]) is None:
            raise ImproperlyConfigured(
                f"{name} in {self.config_path} is {value}, which is not set, in .env or here."
            )
        return self.variables[value[1:]]

    def _database_setting(self, name: str, default: str = "") -> str:
        return str(self.resolved(f"database.{name}", self.config["database"].get(name) or default))


def _named_config(path: Path) -> Path:
    if not path.is_file():
        raise ImproperlyConfigured(f"{_CONFIG_VARIABLE} names {path}, which is no file.")
    return path


def _usual_config(folder: Path, root: Path, backend: Path) -> Path:
    for place in (folder, root, backend):
        if (path := place / "config.yaml").is_file():
            return path
    raise ImproperlyConfigured(f"{folder} has no config.yaml. --deerflow takes DeerFlow's folder.")


@lru_cache(maxsize=1)  # The site reads the file on each request, and parsing it is slow.
def _parsed(path: Path, content: bytes) -> dict[str, Any]:
    try:
        config = yaml.safe_load(content) or {}
        return {**config, "database": dict(config.get("database") or {})}
    except (yaml.YAMLError, AttributeError, TypeError, ValueError):  # Its text may hold a password.
        raise ImproperlyConfigured(f"{path} is not YAML with a database section.") from None
