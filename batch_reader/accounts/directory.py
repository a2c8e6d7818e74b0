"""Looking people up in the host's account tables."""

import hashlib
from datetime import UTC, datetime

from django.db.models.functions import Length
from django.db.models.lookups import Exact

from batch_reader.accounts.models import HostToken, HostUser
from batch_reader.service.connections import with_connection
from batches.expressions import MayContain
from batches.router import host_alias
from batches.stored import is_storable


def user_by_id(user_id: str) -> HostUser | None:
    return with_connection(host_alias(), HostUser.objects.filter(id=user_id).first)


def user_by_email(email: str) -> HostUser | None:
    """Without regard to case. Among several, the oldest."""
    if not is_storable(email):
        return None
    alike = HostUser.objects.filter(MayContain("email", email), Exact(Length("email"), len(email)))
    users = with_connection(host_alias(), lambda: list(alike.order_by("created_at", "id")))
    return next((user for user in users if user.email.lower() == email.lower()), None)


def live_token(secret: bytes) -> HostToken | None:
    tokens = HostToken.objects.filter(
        token_digest=hashlib.sha256(secret).hexdigest(), revoked_at=None
    ).exclude(expires_at__lte=datetime.now(UTC))
    return with_connection(host_alias(), tokens.first)
