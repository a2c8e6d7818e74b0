"""Where a database is: the operator's URL or path, as a file or as libpq parameters.

No message here quotes the URL or a library's complaint about it, which could hold the password.
"""

import re
from pathlib import Path
from urllib.parse import parse_qsl, unquote

import psycopg
from django.core.exceptions import ImproperlyConfigured
from psycopg.conninfo import conninfo_to_dict

_URL = re.compile(r"(?P<dialect>\w+)(?:\+\w+)?://(?P<rest>.*)", re.DOTALL)
_POSTGRES_PARTS = re.compile(r"(?P<login>[^@/]*@)?(?P<place>[^?]*)\??(?P<query>.*)", re.DOTALL)

_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_SSL_SWITCHES = {"true": "require", "1": "require", "false": "disable", "0": "disable"}
_ASYNCPG_NAMES = {"ssl": "sslmode", "timeout": "connect_timeout", "database": "dbname"}
# These tune a driver that we do not use.
_DRIVER_TUNING = {
    "command_timeout",
    "prepare_threshold",
    "prepared_statement_cache_size",
    "statement_cache_size",
}
_UNREADABLE = (
    "The database URL cannot be read. Write it as postgresql://user:password@host:5432/name, "
    "with any @, / or % in the password percent-encoded."
)


def parse_location(url: str | Path) -> Path | dict[str, str]:
    """The path of a SQLite file, or the connection parameters of a PostgreSQL database."""
    text = str(url).strip()
    match = _URL.fullmatch(text)
    if match is None:
        if "://" in text or "password=" in text:
            raise ImproperlyConfigured(_UNREADABLE)
        return _file(text)
    dialect = match["dialect"].lower()
    if dialect in ("postgres", "postgresql"):
        return _postgres_parameters(match["rest"])
    if dialect != "sqlite":
        raise ImproperlyConfigured(
            f"{dialect}:// is not supported. Use postgresql://, sqlite:/// or a file's path."
        )
    if not match["rest"].startswith("/"):
        raise ImproperlyConfigured("Write sqlite:///relative/path or sqlite:////absolute/path.")
    return _file(unquote(match["rest"][1:].partition("?")[0]))


def _file(path: str) -> Path:
    if path in ("", ":memory:"):
        raise ImproperlyConfigured("The database URL names no file.")
    return Path(path).expanduser().absolute()


def _postgres_parameters(rest: str) -> dict[str, str]:
    parts = _POSTGRES_PARTS.fullmatch(rest)
    if parts is None or "@" in parts["place"]:
        raise ImproperlyConfigured(_UNREADABLE)
    try:
        address = conninfo_to_dict(f"postgresql://{parts['login'] or ''}{parts['place']}")
    except (psycopg.ProgrammingError, UnicodeError):
        raise ImproperlyConfigured(_UNREADABLE) from None
    parameters = {name: str(value) for name, value in address.items()}
    if not re.fullmatch(r"[\d,]*", parameters.get("port", "")):
        raise ImproperlyConfigured(_UNREADABLE)
    parameters |= _query_options(parts["query"])
    if not parameters.keys() & {"dbname", "service"}:
        raise ImproperlyConfigured("The database URL names no database: add /name after the host.")
    return parameters


def _query_options(query: str) -> dict[str, str]:
    # Not left to libpq, which rejects asyncpg's names and lets the last of two TLS options win.
    known = {option.keyword.decode() for option in psycopg.pq.Conninfo.parse(b"")}
    options: dict[str, str] = {}
    for given, value in parse_qsl(query, keep_blank_values=True):
        name = _ASYNCPG_NAMES.get(given, given)
        if name in _DRIVER_TUNING:
            continue
        if name not in known:
            raise ImproperlyConfigured(f"The database URL has an unknown option, {given!r}.")
        if name == "sslmode":
            value = _SSL_SWITCHES.get(value.lower(), value.lower().replace("_", "-"))
            if value not in _SSL_MODES:
                raise ImproperlyConfigured(f"{given} must be one of {', '.join(_SSL_MODES)}.")
        if options.setdefault(name, value) != value:
            subject = "TLS options (ssl, sslmode)" if name == "sslmode" else f"values for {name}"
            raise ImproperlyConfigured(f"The database URL has conflicting {subject}. Keep one.")
    return options
