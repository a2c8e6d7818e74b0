from typing import Any

from django.contrib.auth import get_user_model
from django.contrib.auth.backends import BaseBackend
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from batch_reader.accounts import directory, passwords
from batch_reader.accounts.models import HostAccount
from batch_reader.service import Unavailable


class HostPasswordBackend(BaseBackend):
    """Signs in with a DeerFlow e-mail address and password."""

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> Any:
        if not username or password is None:
            return None
        try:
            user = directory.user_by_email(username.strip())
        except Unavailable:
            # A wrong guess at a local password must count towards the lock-out even now.
            if get_user_model().objects.filter(username=username).exists():
                return None
            raise
        if not passwords.matches(password, user.password_hash if user else None) or user is None:
            return None
        if refusal := directory.refusal_of(user):
            raise ValidationError(refusal)  # The sign-in form shows it.
        account, _ = HostAccount.objects.get_or_create(host_user_id=user.id)
        account.host_user = user
        return account

    def get_user(self, user_id: int) -> Any:
        """Asks the host on each request, so whatever locks a user out there ends the session."""
        account = HostAccount.objects.filter(pk=user_id).first()
        if account is None or (user := directory.user_by_id(account.host_user_id)) is None:
            return None
        if directory.refusal_of(user):
            return None
        account.host_user = user
        return account
