"""Looking people up in the host's account tables."""

import hashlib
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeVar

from django.db.models.functions import Length
from django.db.models.lookups import Exact

from batch_reader.accounts import access
from batch_reader.accounts.models import HostAccount, HostToken, HostUser
from batch_reader.service.db.calls import perform
from batch_reader.service.db.connections import with_connection
from batches.expressions import MayContain
from batches.router import host_alias
from batches.stored import is_storable

_T = TypeVar("_T")


def _ask_the_host(read: Callable[[], _T]) -> _T:
    return perform(lambda: with_connection(host_alias(), read))


def user_by_id(user_id: str) -> HostUser | None:
    return _ask_the_host(HostUser.objects.filter(id=user_id).first)


def user_by_email(email: str) -> HostUser | None:
    """Without regard to case. Among several, the oldest."""
    if not is_storable(email):
        return None
    alike = HostUser.objects.filter(MayContain("email", email), Exact(Length("email"), len(email)))
    users = _ask_the_host(lambda: list(alike.order_by("created_at", "id")))
    return next((user for user in users if user.email.lower() == email.lower()), None)


def refusal_of(user: HostUser) -> str | None:
    """Why DeerFlow would not let this user read, if so. A suspension also ends their sessions."""
    standing = _ask_the_host(lambda: access.standing_of(user.id))
    if standing.get("disabled"):
        # Every session points to this row, and the next sign-in makes one with a new id.
        HostAccount.objects.filter(host_user_id=user.id).delete()
    return access.refusal_for(standing)


def live_token(secret: bytes) -> HostToken | None:
    tokens = HostToken.objects.filter(
        token_digest=hashlib.sha256(secret).hexdigest(), revoked_at=None
    ).exclude(expires_at__lte=datetime.now(UTC))
    return _ask_the_host(tokens.first)
