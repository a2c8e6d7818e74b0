"""The key that ties a provider's result to its request."""

from typing import Any

import msgspec

from batch_reader.loader.item import as_text


class Keyed(msgspec.Struct, gc=False):
    custom_id: str | int | float | None = None
    key: str | int | float | None = None  # Gemini's.
    recordId: str | int | float | None = None  # Bedrock's.

    @property
    def item_key(self) -> str | None:
        for given in (self.custom_id, self.key, self.recordId):
            if given is not None:
                return as_text(given)
        return None


def has_a_key(record: dict[str, Any]) -> bool:
    return any(name in record for name in Keyed.__struct_fields__)
