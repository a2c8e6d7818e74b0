"""DeerFlow's own settings: from the process that we run in, or from its folder."""

import logging
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from django.core.exceptions import ImproperlyConfigured

USUAL_FILE = "backend/.deer-flow/data/deerflow.db"

_IN_MEMORY = (
    "DeerFlow's database.backend is memory, so it stores no batches. Choose sqlite or postgres."
)


class Location(NamedTuple):
    url: str
    schema: str = ""


def running_config() -> Any:
    """None outside DeerFlow. Nothing of it is ever imported from here."""
    get_app_config = getattr(sys.modules.get("deerflow.config"), "get_app_config", None)
    try:
        return get_app_config() if get_app_config else None
    except Exception as error:  # It raises many kinds, and none may cost DeerFlow its tools.
        logging.getLogger("batch_reader").error("DeerFlow's config cannot be read: %s", type(error))
        return None


def running_location() -> Location | None:
    if (database := getattr(running_config(), "database", None)) is None:
        return None
    try:
        return Location(database.app_sqlalchemy_url, database.postgres_schema or "")
    except ValueError:
        raise ImproperlyConfigured(_IN_MEMORY) from None


def location_in(folder: Path) -> Location:
    """From the `config.yaml` and `.env` of a DeerFlow checkout, or of its `backend`."""
    import dotenv
    import yaml

    folder = folder.expanduser().resolve()
    root = folder.parent if folder.name == "backend" else folder
    backend = root / "backend"
    path = next(
        filter(
            Path.is_file, (folder / "config.yaml", root / "config.yaml", backend / "config.yaml")
        ),
        None,
    )
    if path is None:
        raise ImproperlyConfigured(
            f"{folder} has no config.yaml. --deerflow takes DeerFlow's folder."
        )
    try:
        database = dict((yaml.safe_load(path.read_bytes()) or {}).get("database") or {})
    except (yaml.YAMLError, AttributeError, TypeError, ValueError):  # Its text may hold a password.
        raise ImproperlyConfigured(f"{path} is not YAML with a database section.") from None
    variables = {
        **dotenv.dotenv_values(root / ".env"),
        **dotenv.dotenv_values(backend / ".env"),
        **os.environ,
    }

    def setting(name: str, default: str = "") -> str:
        value = str(database.get(name) or default)
        found = variables.get(value[1:]) if value.startswith("$") else value
        if found is None:
            raise ImproperlyConfigured(
                f"database.{name} in {path} is {value}, which is not set, in .env or here."
            )
        return found

    kind = setting("backend", "sqlite")
    if kind == "postgres":
        return Location(setting("postgres_url", "$DATABASE_URL"), setting("postgres_schema"))
    if kind != "sqlite":
        raise ImproperlyConfigured(_IN_MEMORY)
    return Location(str(backend / setting("sqlite_dir", ".deer-flow/data") / "deerflow.db"))
