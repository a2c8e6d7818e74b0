"""The lists' sidebars. None of them asks the host for its choices."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.contrib.admin import SimpleListFilter
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from batch_reader.service import arguments
from batch_reader.service.catalogue import require_status
from batch_reader.service.filters import FILTER_ARGUMENTS
from batch_reader.templatetags.batch_reader import words

BATCH = arguments.Token("batch", "a batch id")
CREATED = arguments.Choice("created", ("today", "past_7_days", "past_30_days", "earlier"))


class ChoiceFilter(SimpleListFilter):
    """Shows an argument's choices. Unless a subclass says otherwise, the service applies them."""

    argument: arguments.Choice

    def __init_subclass__(cls) -> None:
        cls.parameter_name = cls.argument.name

    def value(self) -> str | None:
        return self.argument.parse(super().value())

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        # With the chosen one, which may be a later host's status.
        values = dict.fromkeys(filter(None, (*self.argument.values, self.value())))
        return [(value, self.label(value)) for value in values]

    def label(self, value: str) -> str:
        return words(value)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset


class BatchStatusFilter(ChoiceFilter):
    title = "status"
    argument = arguments.BATCH_STATUS

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if status := self.value():
            require_status(self.argument, status, queryset)
            return queryset.filter(status=status)
        return queryset


class CreatedFilter(ChoiceFilter):
    title = "date created"
    argument = CREATED

    def label(self, value: str) -> str:
        return value.replace("_", " ")

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        today = timezone.localtime(datetime.now(UTC)).replace(
            hour=0, minute=0, second=0, microsecond=0
        )
        month_ago = today - timedelta(days=30)
        lookups = {
            None: {},
            "today": {"created_at__gte": today},
            "past_7_days": {"created_at__gte": today - timedelta(days=7)},
            "past_30_days": {"created_at__gte": month_ago},
            "earlier": {"created_at__lt": month_ago},
        }
        return queryset.filter(**lookups[self.value()])


class ItemStatusFilter(ChoiceFilter):
    title = "status"
    argument = arguments.STATUS


class OutcomeFilter(ChoiceFilter):
    title = "outcome"
    argument = arguments.ACCEPTANCE


class TruncatedFilter(ChoiceFilter):
    title = "truncation"
    argument = arguments.TRUNCATED

    def label(self, value: str) -> str:
        return "truncated" if value == "true" else "whole"


class ChosenFilter(SimpleListFilter):
    """Lists only the value that is chosen, so that it can be seen and cleared."""

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(value, "the one chosen") for value in filter(None, [self.value()])]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset


class GroupFilter(ChosenFilter):
    title = "group"
    parameter_name = arguments.GROUP.name


class BatchFilter(ChosenFilter):
    """A box to paste an id into, since a list of all batches would not end."""

    title = "batch"
    parameter_name = BATCH.name
    template = "batch_reader/admin/batch_filter.html"

    def has_output(self) -> bool:
        return True

    def kept(self) -> list[tuple[str, Any]]:
        names = [argument.name for argument in FILTER_ARGUMENTS]
        return [pair for pair in self.request.GET.items() if pair[0] in names]
