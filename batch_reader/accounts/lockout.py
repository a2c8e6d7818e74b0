"""A sign-in clears the failures of its own account, and of no other."""

from typing import Any

from axes.models import AccessAttempt
from django.contrib.auth import get_user_model

from batch_reader.accounts import directory
from batch_reader.accounts.models import HostAccount
from batch_reader.service import Unavailable


def forgive_own_failures(request: Any, user: Any, **kwargs: Any) -> None:
    attempts = AccessAttempt.objects.filter(ip_address=getattr(request, "axes_ip_address", None))
    for attempt in attempts:
        if _can_only_mean(attempt.username or "", user):
            attempt.delete()


def _can_only_mean(name: str, user: Any) -> bool:
    """Anyone can register a DeerFlow account under the name of one of the site's."""
    if isinstance(user, HostAccount):
        is_local = get_user_model().objects.filter(username=name).exists()
        return name.strip().lower() == user.host_user.email.lower() and not is_local
    try:
        return name == user.get_username() and not ("@" in name and directory.user_by_email(name))
    except Unavailable:
        return False
