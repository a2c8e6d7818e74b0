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
    ASK_MAX_REPORTS: int = 200  # Requests of one call.
    ASK_MAX_CHARS: int = 4_000_000  # Of those reports.
    ASK_PER_HOUR: int = 2_000  # Requests of one user's tools, in one process.
    ASK_AT_ONCE: int = 8  # Requests in one process.
    ASK_CALL_SECONDS: int = 120  # After which a call starts no more requests.
    ASK_REQUEST_SECONDS: int = 60
    ASK_REPORT_CHARS: int = 100_000  # Of a longer report, the start and the end are sent.
    ASK_OUTPUT_TOKENS: int = 2_000  # Of a reply, where we build the model. Thinking counts.
    ASK_CACHE: str | None = None  # An alias in `CACHES`. Without it, the process remembers.

    def __post_init__(self) -> None:
        for name in WHOLE_NUMBERS:
            if type(value := getattr(self, name)) is not int or value < 1:
                raise ImproperlyConfigured(f"BATCH_READER['{name}'] must be a positive integer.")


WHOLE_NUMBERS = tuple(field.name for field in fields(Settings) if field.type is int)
_NAMES = frozenset(field.name for field in fields(Settings))


def get_settings() -> Settings:
    given = getattr(settings, "BATCH_READER", {})
    if unknown := given.keys() - _NAMES:
        raise ImproperlyConfigured(
            f"BATCH_READER has no key {min(unknown)!r}. Its keys are {', '.join(sorted(_NAMES))}."
        )
    return Settings(**given)
