from django.contrib.auth import get_user_model
from django.http import HttpRequest

from batch_reader.admin.base import ModelAdmin


class OwnerLinkAdmin(ModelAdmin):
    list_display = ("user", "host_user_id")
    list_select_related = ("user",)
    ordering = ("host_user_id",)

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        return ["host_user_id", f"user__{get_user_model().USERNAME_FIELD}"]
