from collections.abc import Mapping
from typing import Any, Protocol

Parameters = Mapping[str, Any]


class Links(Protocol):
    """Where the shared templates link to. The API and the admin each have their own pages."""

    def batch(self, batch_id: str) -> str: ...

    def items(self, batch_id: str, query: Parameters | None = None) -> str: ...

    def item(self, batch_id: str, position: int, query: Parameters | None = None) -> str: ...

    def export(self, batch_id: str, name: str, query: Parameters | None = None) -> str: ...
