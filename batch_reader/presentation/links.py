from typing import Protocol


class Links(Protocol):
    """Where the shared templates link to. The API and the admin each have their own pages."""

    def item(self, batch_id: str, position: int, item_id: str = "") -> str: ...

    def items(self, batch_id: str, **filters: str) -> str: ...

    def export(self, batch_id: str, extension: str, **filters: str) -> str: ...
