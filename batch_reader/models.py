from typing import Any

from django.conf import settings
from django.db import models


class OwnerLink(models.Model):
    """Lets a Django user read the batches of one DeerFlow user."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    host_user_id = models.CharField(
        "DeerFlow user id",
        max_length=64,
        help_text="The owner shown on a batch. Not an e-mail address: DeerFlow does not verify "
        "those. This user will be able to read all of that owner's reports.",
    )

    def __str__(self) -> str:
        return f"{self.user} → {self.host_user_id}"


def linked_owner(user: Any) -> str | None:
    """The default `OWNER_RESOLVER`."""
    links = OwnerLink.objects.filter(user_id=user.pk)
    return links.values_list("host_user_id", flat=True).first()
