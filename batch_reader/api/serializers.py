"""The JSON of the service's dataclasses. The OpenAPI schema is drawn from these."""

import dataclasses
from datetime import datetime
from typing import Any, get_args, get_origin

from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DictField,
    FloatField,
    IntegerField,
    JSONField,
    ListField,
)

from batch_reader.service.table.notes import SAYS, Notes
from batches.verdicts import Outcome

_OUTCOMES = list(map(str, Outcome))


class Serializer(serializers.Serializer[Any]):
    only_when_given: tuple[str, ...] = ()

    def get_fields(self) -> dict[str, Any]:
        """A command has no request, and so no links."""
        fields = super().get_fields()
        if self.context.get("links", True):
            return fields
        return {name: field for name, field in fields.items() if not isinstance(field, Link)}

    def to_representation(self, instance: Any) -> Any:
        data = super().to_representation(instance)
        for name in self.only_when_given:
            if data[name] in (None, {}, []):
                del data[name]
        return data


def _counts(**options: Any) -> DictField:
    return DictField(child=IntegerField(), **options)


def _ignored() -> ListField:
    return ListField(child=CharField(), required=False, help_text="Parameters that had no effect.")


class Timestamp(serializers.DateTimeField):
    """ISO 8601 in UTC, as in the exports, whatever the project's formats and time zone."""

    def to_representation(self, value: datetime) -> str:
        return value.isoformat()


@extend_schema_field(OpenApiTypes.URI)
class Link(serializers.Field[Any, Any, Any, Any]):
    """The URL of a route, from the named attributes. Null if one of them is."""

    def __init__(self, route: str, *attributes: str, allow_null: bool = False) -> None:
        super().__init__(source="*", read_only=True, allow_null=allow_null)
        self.route, self.attributes = route, attributes

    def to_representation(self, value: Any) -> str | None:
        args = [getattr(value, name) for name in self.attributes]
        if None in args:
            return None
        path = reverse(f"batch_reader:{self.route}", args=args)
        return str(self.context["request"].build_absolute_uri(path))


class BatchSerializer(Serializer):
    id = CharField()
    title = CharField()
    thread_id = CharField()
    subagent_type = CharField()
    status = CharField()
    total_items = IntegerField()
    created_at = Timestamp()
    updated_at = Timestamp()
    completed_at = Timestamp(allow_null=True)
    url = Link("batch-detail", "id")
    summary_url = Link("batch-summary", "id")
    items_url = Link("item-list", "id")
    table_url = Link("batch-table", "id")
    jsonl_url = Link("batch-results-jsonl", "id")
    csv_url = Link("batch-results-csv", "id")


class GroupSerializer(Serializer):
    group = CharField(help_text="Pass it as ?group= to list or export these items.")
    items = IntegerField()
    variants = IntegerField(help_text="How many different texts it has, exact up to 100.")
    positions = ListField(child=IntegerField())


class ErrorGroupSerializer(GroupSerializer):
    error = CharField()


class CriterionGroupSerializer(GroupSerializer):
    criterion = CharField()
    outcome = ChoiceField([str(Outcome.DOES_NOT_HOLD), str(Outcome.UNVERIFIED)])
    detail = CharField()


class ProgressSerializer(Serializer):
    as_of = Timestamp()
    last_activity_at = Timestamp()
    finished_last_hour = IntegerField()
    stalled = BooleanField()
    estimated_finish = Timestamp(allow_null=True)


class ReportFieldSerializer(Serializer):
    only_when_given = (
        *("values", "sampled_from", "reports", "other_values", "numbers", "lowest", "highest"),
    )

    name = CharField()
    column = CharField(help_text="How to name it in a table, with its other names.")
    kind = ChoiceField(["number", "choice", "list", "date", "text"])
    share = FloatField()
    example = CharField()
    values = _counts(required=False, help_text="A choice's counts, or a list's commonest.")
    ordered = BooleanField(help_text="Whether those form a well-known scale, lowest first.")
    sampled_from = IntegerField(required=False, help_text="If only a sample was counted.")
    reports = IntegerField(required=False, help_text="How many give it. Only if it leads.")
    other_values = IntegerField(required=False, help_text="How many more values a choice has.")
    numbers = DictField(required=False, help_text="min, median, mean, max and unit.")
    lowest = ListField(child=CharField(), required=False, help_text="Keys.")
    highest = ListField(child=CharField(), required=False, help_text="Keys.")


class WithoutFieldsSerializer(Serializer):
    items = IntegerField()
    positions = ListField(child=IntegerField())
    example = CharField()


class SummarySerializer(Serializer):
    only_when_given = ("gaps", "progress", "sampled_from", "scorecard", "sources", "without_fields")

    batch_id = CharField()
    title = CharField()
    batch_status = CharField()
    total_items = IntegerField()
    gaps = CharField(required=False, help_text="What the batch's file is known to lack.")
    counts = _counts()
    acceptance = _counts()
    acceptance_of_succeeded = _counts()
    retried = IntegerField()
    truncated = IntegerField()
    stop_reasons = _counts()
    empty_reports = IntegerField()
    token_usage = _counts(help_text="Sums over each item's last attempt only.")
    progress = ProgressSerializer(required=False)
    report_fields = ReportFieldSerializer(many=True)
    sampled_from = IntegerField(required=False, help_text="If the findings are of a sample.")
    scorecard = DictField(child=FloatField(), required=False, help_text="Means, lowest first.")
    sources = _counts(required=False, help_text="The reports that cite each domain.")
    without_fields = WithoutFieldsSerializer(required=False)
    unmet_criteria = CriterionGroupSerializer(many=True)
    errors = ErrorGroupSerializer(many=True)  # type: ignore[assignment]
    unfinished_errors = ErrorGroupSerializer(many=True)
    omitted = IntegerField()
    omitted_items = IntegerField()
    ungrouped_items = IntegerField(required=False, help_text="In no group, since time ran out.")

    def to_representation(self, instance: Any) -> Any:
        data = super().to_representation(instance)
        if not data["ungrouped_items"]:
            del data["ungrouped_items"]
        return data


class TableSerializer(Serializer):
    only_when_given = (*SAYS, "cut_short")

    status = CharField(default="ok")
    total = IntegerField(help_text="How many items match.")
    columns = ListField(child=CharField())
    rows = ListField(child=ListField(child=JSONField(allow_null=True)))
    next_offset = IntegerField(allow_null=True)
    cut_short = ListField(child=IntegerField(), required=False)
    ignored = _ignored()

    def get_fields(self) -> dict[str, Any]:
        notes = {
            it.name: _field_for(it.type, required=False)
            for it in dataclasses.fields(Notes)
            if it.repr
        }
        return super().get_fields() | notes


def _field_for(annotation: Any, **options: Any) -> serializers.Field[Any, Any, Any, Any]:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is dict:
        return DictField(child=_field_for(inner[1]), **options)
    if list[str] in (annotation, *inner):
        return ListField(child=CharField(), **options)
    return CharField(**options) if str in (annotation, *inner) else IntegerField(**options)


class ItemBasicsSerializer(Serializer):
    id = CharField()
    batch_id = CharField()
    position = IntegerField()
    item_key = CharField()
    status = CharField()
    acceptance = ChoiceField(_OUTCOMES)
    attempt = IntegerField()
    stop_reason = CharField(allow_null=True)
    result_truncated = BooleanField()
    url = Link("item-detail", "batch_id", "position")


class ItemRowSerializer(ItemBasicsSerializer):
    preview = CharField(help_text="The start of the report, or else of the error.")


class ItemSerializer(ItemBasicsSerializer):
    result = CharField(allow_null=True)
    error = CharField(allow_null=True)
    acceptance_criteria = JSONField(allow_null=True)
    acceptance_verdict = JSONField(allow_null=True)
    model_name = CharField(allow_null=True)
    token_usage = JSONField(allow_null=True)
    started_at = Timestamp(allow_null=True)
    completed_at = Timestamp(allow_null=True)
    created_at = Timestamp()
    updated_at = Timestamp()
    revision = CharField()
    total_chars = IntegerField()
    window_url = Link("item-window", "batch_id", "position")
    report_url = Link("item-report", "batch_id", "position")
    previous_url = Link("item-detail", "batch_id", "previous_position", allow_null=True)
    next_url = Link("item-detail", "batch_id", "next_position", allow_null=True)


class WindowSerializer(Serializer):
    status = CharField(default="ok")
    position = IntegerField()
    next_position = IntegerField()
    revision = CharField()
    offset = IntegerField()
    next_offset = IntegerField(allow_null=True)
    total_chars = IntegerField()
    content = CharField()


class MatchSerializer(Serializer):
    position = IntegerField()
    item_key = CharField()
    field = CharField()
    count = IntegerField()
    snippet = CharField()
    offsets = ListField(child=IntegerField())
    revision = CharField()
    url = Link("item-detail", "batch_id", "position")


class PageSerializer(Serializer):
    next = serializers.URLField(allow_null=True)
    ignored = _ignored()


class BatchPageSerializer(PageSerializer):
    results = BatchSerializer(many=True)
    detail = CharField(required=False, help_text="Why this user can see no batch.")


class FilteredPageSerializer(PageSerializer):
    only_when_given = ("hint",)

    hint = CharField(required=False, help_text="Why the conditions may have left nothing.")


class ItemPageSerializer(FilteredPageSerializer):
    results = ItemRowSerializer(many=True)


class MatchPageSerializer(FilteredPageSerializer):
    results = MatchSerializer(many=True)


class ErrorSerializer(Serializer):
    detail = CharField()
    status = CharField(required=False)
    argument = CharField(required=False)
