from django.urls import reverse


class ApiLinks:
    def item(self, batch_id: str, position: int, item_id: str = "") -> str:
        return reverse("batch_reader:item-detail", args=[batch_id, position])

    def items(self, batch_id: str, **filters: str) -> str:
        return reverse("batch_reader:item-list", args=[batch_id], query=filters)

    def export(self, batch_id: str, extension: str, **filters: str) -> str:
        return reverse(f"batch_reader:batch-{extension}", args=[batch_id], query=filters)
