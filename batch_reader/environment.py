"""Django settings from `BATCH_READER_*` variables, for processes that have no project."""

import os
from pathlib import Path
from typing import Any

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from batch_reader.conf import WHOLE_NUMBERS
from batch_reader.deerflow.checkout import Checkout
from batch_reader.deerflow.config import USUAL_FILE, Location, running_location
from batch_reader.loader.load import load
from batch_reader.loader.paths import holds_results
from batches.database import host_database
from batches.locations import parse_location
from batches.router import DEFAULT_HOST_ALIAS

PREFIX = "BATCH_READER_"
_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)


def variable(name: str) -> str:
    return os.environ.get(PREFIX + name, "").strip()


def switch(name: str, *, default: bool) -> bool:
    value = variable(name).lower()
    if value and value not in _SWITCHES:
        raise ImproperlyConfigured(f"{PREFIX}{name} must be true or false.")
    return _SWITCHES.get(value, default)


def deerflow_checkout() -> Checkout | None:
    """As it stands now, if `--deerflow` or our variable names one."""
    folder = variable("DEERFLOW")
    return Checkout.read(Path(folder)) if folder else None


def host_location() -> Location:
    """Our variables, or else the config of the DeerFlow that this process is."""
    if url := variable("DATABASE_URL"):
        return Location(url, variable("DATABASE_SCHEMA"))
    if found := running_location():
        return Location(found.url, variable("DATABASE_SCHEMA") or found.schema)
    raise ImproperlyConfigured(
        f"{PREFIX}DATABASE_URL is not set. Set it to DeerFlow's PostgreSQL URL, or to the path of "
        f"its SQLite file ({USUAL_FILE}). A command also takes --deerflow FOLDER, "
        "or the path of a batch's results: a file, or a folder of reports. The variable may name "
        "those too."
    )


def configured_exports() -> list[Path]:
    """The file or the folder that our variable names. Empty if it names a database, or nothing."""
    url = variable("DATABASE_URL")
    location = parse_location(url) if url else None
    return [location] if isinstance(location, Path) and holds_results(location) else []


def host_database_entry() -> dict[str, Any]:
    """Where our variable names exports, this loads them."""
    if paths := configured_exports():
        return load(paths, key=variable("KEY")).entry
    url, schema = host_location()
    return host_database(url, schema=schema)


def reader_settings() -> dict[str, Any]:
    """The `BATCH_READER` dict."""
    values: dict[str, Any] = {"ANONYMOUS_USER_ID": variable("ANONYMOUS_USER_ID") or None}
    for name in WHOLE_NUMBERS:
        if number := variable(name):
            if not number.isdecimal() or int(number) < 1:
                raise ImproperlyConfigured(f"{PREFIX}{name} must be a positive whole number.")
            values[name] = int(number)
    return values


def set_up_django(host: dict[str, Any] | None, reader: dict[str, Any]) -> None:
    """Set up just enough of Django to read. With no `host`, every read is unavailable."""
    # Not a settings module, which would set the process's TZ and close its log handlers.
    settings.configure(
        INSTALLED_APPS=["batches"],
        DATABASES={"default": {}} | ({DEFAULT_HOST_ALIAS: host} if host else {}),
        DATABASE_ROUTERS=["batches.router.HostRouter"],
        BATCH_READER=reader,
        LOGGING_CONFIG=None,
        TIME_ZONE="UTC",
        USE_I18N=False,
    )
    django.setup(set_prefix=False)
