"""Whom DeerFlow keeps out, though their password or token is right. It is asked on each request.

Not through the models: a host may lack these columns, and `check` runs without this app.
"""

from collections.abc import Iterator

from django.core.exceptions import ImproperlyConfigured
from django.db import connections

from batch_reader import environment
from batch_reader.deerflow.roles import READING, role_may_read
from batch_reader.service.errors import logger
from batches.columns import readable_columns
from batches.router import host_alias

_OF_A_USER = ("id", "email", "password_hash", "token_version", "created_at")
_OF_A_TOKEN = ("id", "user_id", "token_digest", "scopes", "expires_at", "revoked_at")


def standing_of(user_id: str) -> dict[str, object]:
    """The user's `disabled` and `system_role`, as far as they decide anything."""
    columns = _deciding_columns()
    if not columns:
        return {}
    with connections[host_alias()].cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(columns)} FROM users WHERE id = %s", [user_id])  # noqa: S608
        row = cursor.fetchone()
    return dict(zip(columns, row, strict=True)) if row else {"disabled": True}


def refusal_for(standing: dict[str, object]) -> str | None:
    """Why not, in words for that user."""
    if standing.get("disabled"):
        return "DeerFlow has suspended this account."
    try:
        checkout = environment.deerflow_checkout()
        if checkout and not role_may_read(checkout, str(standing["system_role"] or "")):
            return f"DeerFlow denies {READING} to this account's role."
    except (ImproperlyConfigured, OSError) as error:
        logger.error("DeerFlow's accounts are refused. %s", error)
        return "This site cannot apply DeerFlow's rules on who may read. Its log has the cause."
    return None


def missing_grants() -> Iterator[str]:
    """What the database role lacks for signing in, if it is meant for that at all."""
    takes_tokens = environment.switch("HOST_TOKENS", default=False)
    takes_passwords = environment.switch("HOST_PASSWORDS", default=False)
    needed: dict[str, tuple[str, ...]] = {}
    if takes_tokens:
        needed["personal_access_tokens"] = _OF_A_TOKEN
    if takes_tokens or takes_passwords or _readable("users").get("password_hash"):
        needed["users"] = (*_OF_A_USER, *_deciding_columns())
    for table, columns in needed.items():
        readable = _readable(table)
        if forbidden := [column for column in columns if not readable.get(column, True)]:
            yield f"GRANT SELECT ({', '.join(forbidden)}) ON {table}"


def _deciding_columns() -> list[str]:
    # Not remembered, since DeerFlow adds the column while we run.
    columns = ["disabled"] if "disabled" in _readable("users") else []
    return [*columns, "system_role"] if environment.variable("DEERFLOW") else columns


def _readable(table: str) -> dict[str, bool]:
    return readable_columns(host_alias(), table)
