from dataclasses import dataclass
from typing import Any

from django.contrib.admin.utils import quote
from django.urls import reverse


@dataclass(frozen=True)
class AdminLinks:
    site_name: str

    def batch(self, batch_id: str) -> str:
        return self._url("batch_change", quote(batch_id))

    def item(self, batch_id: str, position: int, item_id: str = "") -> str:
        if item_id:
            return self._url("batchitem_change", quote(item_id))
        return self._url("batchitem_at", quote(batch_id), position)

    def items(self, batch_id: str, **filters: str) -> str:
        return self._url("batchitem_changelist", batch=batch_id, **filters)

    def export(self, batch_id: str, extension: str, **filters: str) -> str:
        return self._url("batchitem_export", quote(batch_id), extension, **filters)

    def _url(self, view: str, *args: Any, **query: str) -> str:
        return reverse(f"admin:batches_{view}", args=args, query=query, current_app=self.site_name)
