from django.urls import reverse

from batch_reader.presentation.pages.links import Parameters


def route_name(file: str) -> str:
    return f"batch-{file.replace('.', '-')}"


class ApiLinks:
    def batch(self, batch_id: str) -> str:
        return _url("batch-detail", None, batch_id)

    def items(self, batch_id: str, query: Parameters | None = None) -> str:
        return _url("item-list", query, batch_id)

    def table(self, batch_id: str, query: Parameters) -> str:
        return _url("batch-table", query, batch_id)

    def item(self, batch_id: str, position: int, query: Parameters | None = None) -> str:
        return _url("item-detail", query, batch_id, position)

    def export(self, batch_id: str, name: str, query: Parameters | None = None) -> str:
        return _url(route_name(name), query, batch_id)


def _url(route: str, query: Parameters | None, *args: object) -> str:
    return reverse(f"batch_reader:{route}", args=args, query=dict(query or {}))
