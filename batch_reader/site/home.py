"""The site's own state: its database and its secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from batch_reader.environment import PREFIX, variable
from batches.database import postgres_database
from batches.locations import parse_location


def secret_key() -> str:
    if given := variable("SECRET_KEY"):
        return given
    path = home() / "secret_key"
    if not path.exists():
        # Private from the start, and whole before it has its name, should two processes race.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()


def our_database() -> dict[str, Any]:
    if url := variable("SITE_DATABASE_URL"):
        location = parse_location(url)
        if isinstance(location, Path):
            raise ImproperlyConfigured(
                f"{PREFIX}SITE_DATABASE_URL must be a PostgreSQL URL. "
                f"Leave it out for a SQLite file in {PREFIX}HOME."
            )
        return postgres_database(location) | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
    path = home() / "site.sqlite3"
    if not path.exists():
        path.touch(mode=0o600)  # It holds sessions.
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 15},
    }


def home() -> Path:
    folder = Path(variable("HOME") or "~/.batch-reader").expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
