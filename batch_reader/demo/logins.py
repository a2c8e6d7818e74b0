"""The demo site's logins. They live and die with its temporary databases."""

import hashlib
from datetime import UTC, datetime

from django.contrib.auth import get_user_model

from batch_reader.demo.host import Host
from batch_reader.demo.research import USER_ID

OWNER_EMAIL = "owner@example.com"
ADMIN_NAME = "admin"
PASSWORD = "night-buses"  # noqa: S105 - printed on start
TOKEN = "dfp_demo"  # noqa: S105


def write_owner(host: Host, password_hash: str, user_id: str = USER_ID) -> None:
    now = datetime.now(UTC)
    user = {
        "id": user_id,
        "email": OWNER_EMAIL,
        "password_hash": password_hash,
        "system_role": "user",
        "created_at": now,
        "needs_setup": False,
        "token_version": 0,
    }
    token = {
        "id": "demo",
        "user_id": user_id,
        "name": "demo",
        "token_digest": hashlib.sha256(TOKEN.encode()).hexdigest(),
        "scopes": ["threads:read"],
        "created_at": now,
    }
    host.insert("users", [user])
    host.insert("personal_access_tokens", [token])


def create_admin() -> None:
    get_user_model().objects.create_superuser(ADMIN_NAME, password=PASSWORD)
