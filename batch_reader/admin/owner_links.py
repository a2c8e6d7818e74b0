from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import get_user_model
from django.db.models import QuerySet
from django.http import HttpRequest

from batch_reader.admin.base import ModelAdmin, session
from batch_reader.models import OwnerLink
from batch_reader.service import Unavailable
from batch_reader.service.catalog.batches import BatchFilter, counted_batches
from batch_reader.service.catalog.owners import addresses_of, owners_with_address
from batch_reader.service.catalog.pasted import words_in
from batches.stored import is_storable


def _whose_batches(user_id: str) -> tuple[str, bool]:
    """What a link to this id opens, and whether DeerFlow knows the id."""
    try:
        total = session.read(counted_batches, BatchFilter(user_id=user_id))[0]
        address = session.read(addresses_of, [user_id]).get(user_id)
    except Unavailable:
        return "The id could not be checked, since DeerFlow's database is unavailable.", False
    if not (total or address):
        return f"DeerFlow has no account and no batch with the id {user_id}. Check it.", False
    whose = f"{user_id} ({address}, which DeerFlow has not verified)" if address else user_id
    return f"It opens {total:,} {'batch' if total == 1 else 'batches'} of {whose}.", True


class OwnerLinkForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_host_user_id(self) -> str:
        given: str = self.cleaned_data["host_user_id"]
        if "@" not in given or _whose_batches(given)[1]:
            return given
        try:
            found = session.read(owners_with_address, given)
        except Unavailable:
            found = {}
        ids = [user_id for user_id, address in found.items() if address.lower() == given.lower()]
        holder = f" It is now used by {', '.join(ids)}: confirm that with the owner." if ids else ""
        raise forms.ValidationError(
            f"Give the user's id. DeerFlow lets anyone take any e-mail address.{holder}"
        )


class OwnerLinkAdmin(ModelAdmin):
    form = OwnerLinkForm
    list_display = ("user", "host_user_id")
    list_select_related = ("user",)
    ordering = ("host_user_id",)
    search_help_text = "A user of this site, or an owner's id or e-mail address in DeerFlow."

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        return ["host_user_id", f"user__{get_user_model().USERNAME_FIELD}"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        """Also searches the address that DeerFlow has for the owner."""
        search_term = " ".join(words_in(search_term))
        found, may_repeat = super().get_search_results(request, queryset, search_term)
        if (part := search_term.strip()) and is_storable(part):
            with suppress(Unavailable):
                owners = session.read(owners_with_address, part)
                found |= queryset.filter(host_user_id__in=list(owners))
        return found, may_repeat

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["opens"] if obj else []

    @admin.display(description="this link")
    def opens(self, link: OwnerLink) -> str:
        return _whose_batches(link.host_user_id)[0]

    def save_model(self, request: Any, obj: OwnerLink, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        request.saved_owner_link = obj

    def message_user(
        self,
        request: HttpRequest,
        message: Any,
        level: Any = messages.INFO,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        """In place of "added successfully", say whose batches the link opens."""
        if link := getattr(request, "saved_owner_link", None):
            text, is_known = _whose_batches(link.host_user_id)
            message = f"The link of {link.user} is saved. {text}"
            level = messages.SUCCESS if is_known else messages.WARNING
        super().message_user(request, message, level, *args, **kwargs)
