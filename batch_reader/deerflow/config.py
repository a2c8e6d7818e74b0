"""DeerFlow's own settings, from the process that we run in."""

import logging
import sys
from typing import Any, NamedTuple

from django.core.exceptions import ImproperlyConfigured

USUAL_FILE = "backend/.deer-flow/data/deerflow.db"

IN_MEMORY = (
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
        raise ImproperlyConfigured(IN_MEMORY) from None
