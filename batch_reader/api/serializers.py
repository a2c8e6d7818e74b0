"""The JSON of the service's dataclasses. The OpenAPI schema is drawn from these."""

from datetime import datetime
from typing import Any

from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DictField,
    IntegerField,
    JSONField,
    ListField,
)

from batches.verdicts import Outcome

_OUTCOMES = list(map(str, Outcome))


class Serializer(serializers.Serializer[Any]):
    pass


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
    jsonl_url = Link("batch-jsonl", "id")
    csv_url = Link("batch-csv", "id")


class GroupSerializer(Serializer):
    group = CharField(source="id", help_text="Pass it as ?group= to list or export these items.")
    items = IntegerField()
    positions = ListField(child=IntegerField())


class ErrorGroupSerializer(GroupSerializer):
    error = CharField()


class CriterionGroupSerializer(GroupSerializer):
    criterion = CharField()
    outcome = ChoiceField([str(Outcome.DOES_NOT_HOLD), str(Outcome.UNVERIFIED)])
    detail = CharField()


class SummarySerializer(Serializer):
    batch_id = CharField(source="batch.id")
    title = CharField(source="batch.title")
    batch_status = CharField(source="batch.status")
    total_items = IntegerField(source="batch.total_items")
    counts = DictField(child=IntegerField())
    acceptance = DictField(child=IntegerField())
    retried = IntegerField()
    truncated = IntegerField()
    token_usage = DictField(child=IntegerField())
    unmet_criteria = CriterionGroupSerializer(many=True)
    errors = ErrorGroupSerializer(many=True)  # type: ignore[assignment]
    omitted = IntegerField()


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


class BatchPageSerializer(PageSerializer):
    results = BatchSerializer(many=True)
    detail = CharField(required=False, help_text="Why this user can see no batch.")


class ItemPageSerializer(PageSerializer):
    results = ItemRowSerializer(many=True)


class MatchPageSerializer(PageSerializer):
    results = MatchSerializer(many=True)


class ErrorSerializer(Serializer):
    detail = CharField()
    status = CharField(required=False)
    argument = CharField(required=False)
