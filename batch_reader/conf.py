"""The `BATCH_READER` settings dict, as one typed object."""

from dataclasses import dataclass, fields

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from batches.router import DEFAULT_HOST_ALIAS

MAX_RESPONSE_LIMIT = 10_000  # The host's own cap on a tool response, in characters.


@dataclass(frozen=True, kw_only=True)
class Settings:
    DATABASE: str = DEFAULT_HOST_ALIAS
    RESPONSE_LIMIT: int = MAX_RESPONSE_LIMIT
    ANONYMOUS_USER_ID: str | None = None
    OWNER_RESOLVER: str = "batch_reader.models.linked_owner"

    def __post_init__(self) -> None:
        if type(self.RESPONSE_LIMIT) is not int or self.RESPONSE_LIMIT < 1:
            raise ImproperlyConfigured("BATCH_READER['RESPONSE_LIMIT'] must be a positive integer.")


_NAMES = frozenset(field.name for field in fields(Settings))


def get_settings() -> Settings:
    given = getattr(settings, "BATCH_READER", {})
    if unknown := given.keys() - _NAMES:
        raise ImproperlyConfigured(
            f"BATCH_READER has no key {min(unknown)!r}. Its keys are {', '.join(sorted(_NAMES))}."
        )
    return Settings(**given)
