"""DeerFlow's settings as they stand in its folder, for a command that runs beside it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import dotenv
import yaml
from django.core.exceptions import ImproperlyConfigured

from batch_reader.deerflow.config import IN_MEMORY, Location

_CONFIG_VARIABLE = "DEER_FLOW_CONFIG_PATH"
_EXTENSIONS_VARIABLE = "DEER_FLOW_EXTENSIONS_CONFIG_PATH"
_EXTENSIONS_NAMES = ("extensions_config.json", "mcp_config.json")


@dataclass(frozen=True, kw_only=True)
class Checkout:
    backend: Path  # Where the gateway runs, and so where its relative paths start.
    config_path: Path
    env_files: tuple[Path, ...]
    config: Mapping[str, Any]
    variables: Mapping[str, str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """From DeerFlow's folder, or from its `backend`."""
        folder = folder.expanduser().resolve()
        root = folder.parent if folder.name == "backend" else folder
        backend = root / "backend"
        env_files = (root / ".env", backend / ".env")
        # DeerFlow's start script exports the root's file, and the backend's overrides nothing.
        variables = _variables_in(backend / ".env") | os.environ | _variables_in(root / ".env")
        path = _file_in_use(backend, variables, _CONFIG_VARIABLE, ["config.yaml"])
        if path is None:
            raise ImproperlyConfigured(
                f"{folder} has no config.yaml. --deerflow takes DeerFlow's folder."
            )
        return cls(
            backend=backend,
            config_path=path,
            env_files=env_files,
            config=_parsed(path, path.read_bytes()),
            variables=variables,
        )

    def extensions_path(self) -> Path | None:
        """The `extensions_config.json` that DeerFlow reads, if it has one."""
        return _file_in_use(self.backend, self.variables, _EXTENSIONS_VARIABLE, _EXTENSIONS_NAMES)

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
        if value[1:] not in self.variables:
            raise ImproperlyConfigured(
                f"{name} in {self.config_path} is {value}, which is not set, in .env or here."
            )
        return self.variables[value[1:]]

    def _database_setting(self, name: str, default: str = "") -> str:
        return str(self.resolved(f"database.{name}", self.config["database"].get(name) or default))


def _variables_in(file: Path) -> dict[str, str]:
    return {name: value for name, value in dotenv.dotenv_values(file).items() if value is not None}


def _file_in_use(
    backend: Path, variables: Mapping[str, str], variable: str, names: Sequence[str]
) -> Path | None:
    """The file that the variable names, or else the first of these names that DeerFlow finds."""
    if named := variables.get(variable):
        if not (backend / named).is_file():
            raise ImproperlyConfigured(f"{variable} names {backend / named}, which is no file.")
        return backend / named
    project = backend / (variables.get("DEER_FLOW_PROJECT_ROOT") or backend.parent)
    paths = (folder / name for folder in (project, backend, backend.parent) for name in names)
    return next((path for path in paths if path.is_file()), None)


@lru_cache(maxsize=1)  # The site reads the file on each request, and parsing it is slow.
def _parsed(path: Path, content: bytes) -> dict[str, Any]:
    try:
        config = yaml.safe_load(content)
        if not config:  # DeerFlow rejects it too, so it does not mean "no rules".
            raise ImproperlyConfigured(f"{path} is empty.")
        return {**config, "database": dict(config.get("database") or {})}
    except (yaml.YAMLError, AttributeError, TypeError, ValueError):  # Its text may hold a password.
        raise ImproperlyConfigured(f"{path} is not YAML with a database section.") from None
