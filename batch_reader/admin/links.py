from dataclasses import dataclass

from django.contrib.admin.utils import quote
from django.urls import reverse

from batch_reader.presentation.pages.links import Parameters


@dataclass(frozen=True)
class AdminLinks:
    site_name: str

    def batch(self, batch_id: str) -> str:
        return self._url("batch_change", None, quote(batch_id))

    def items(self, batch_id: str, query: Parameters | None = None) -> str:
        return self._url("batchitem_changelist", {"batch": batch_id, **(query or {})})

    def all_items(self, query: Parameters | None = None) -> str:
        return self._url("batchitem_changelist", query)

    def item(self, batch_id: str, position: int, query: Parameters | None = None) -> str:
        return self._url("batchitem_at", query, quote(batch_id), position)

    def item_by_id(self, item_id: str, query: Parameters | None = None) -> str:
        return self._url("batchitem_change", query, quote(item_id))

    def export(self, batch_id: str, name: str, query: Parameters | None = None) -> str:
        return self._url("batchitem_export", query, quote(batch_id), *name.split("."))

    def _url(self, view: str, query: Parameters | None, *args: object) -> str:
        name = f"admin:batches_{view}"
        return reverse(name, args=args, query=dict(query or {}), current_app=self.site_name)
