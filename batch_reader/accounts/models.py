from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models

from batch_reader.models import linked_owner
from batches.fields import HostJSONField, NameField, UTCDateTimeField
from batches.readonly import HostModel


class HostUser(HostModel):
    id = NameField(primary_key=True, max_length=36)
    email = NameField(max_length=320)
    password_hash = models.CharField(max_length=128, null=True)
    token_version = models.IntegerField()
    created_at = UTCDateTimeField()

    class Meta(HostModel.Meta):
        db_table = "users"
        default_permissions = ()

    def __str__(self) -> str:
        return self.email


class HostToken(HostModel):
    id = NameField(primary_key=True, max_length=64)
    user_id = NameField(max_length=64)
    token_digest = NameField(max_length=64)
    scopes = HostJSONField()
    expires_at = UTCDateTimeField(null=True)
    revoked_at = UTCDateTimeField(null=True)

    class Meta(HostModel.Meta):
        db_table = "personal_access_tokens"
        default_permissions = ()

    def __str__(self) -> str:
        return self.id


class HostAccount(AbstractBaseUser):
    """A DeerFlow user as `request.user`.

    It is not a row of Django's user table, so it cannot be made staff or meet a local account.
    """

    host_user_id = models.CharField(max_length=64, unique=True)

    USERNAME_FIELD = "host_user_id"
    is_staff = is_superuser = False
    host_user: HostUser

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        # Only a signed-in account has been looked up in the host.
        return self.host_user.email if hasattr(self, "host_user") else self.host_user_id

    def has_perm(self, *args: Any, **kwargs: Any) -> bool:
        return False

    has_perms = has_module_perms = has_perm

    @property
    def password(self) -> str:  # type: ignore[override]
        """Django ends a session when this changes. The host's hash also changes on a mere login."""
        return f"{self.host_user_id}:{self.host_user.token_version}"


def owner_of(user: Any) -> str | None:
    """The site's `OWNER_RESOLVER`."""
    return user.host_user_id if isinstance(user, HostAccount) else linked_owner(user)
