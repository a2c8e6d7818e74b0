"""DeerFlow's three kinds of password hash."""

import base64
import hashlib
from functools import cache

import bcrypt


def matches(password: str, stored: str | None) -> bool:
    """With no hash (no such user, or single sign-on) it takes as long, and is false."""
    if stored is None:
        matches(password, _decoy())
        return False
    if stored.startswith("$dfv2$"):
        secret, hashed = _digest(password), stored.removeprefix("$dfv2$")
    else:
        secret, hashed = password.encode(), stored.removeprefix("$dfv1$")
    try:
        return bcrypt.checkpw(secret, hashed.encode())
    except ValueError:  # More than 72 bytes, or no bcrypt hash.
        return False


def hash_as_host(password: str) -> str:
    return "$dfv2$" + bcrypt.hashpw(_digest(password), bcrypt.gensalt()).decode()


def _digest(password: str) -> bytes:
    return base64.b64encode(hashlib.sha256(password.encode()).digest())


@cache
def _decoy() -> str:
    return hash_as_host("")
