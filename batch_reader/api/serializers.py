"""The JSON of the service's dataclasses. The OpenAPI schema is drawn from these."""

from typing import Any

from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.serializers import CharField, ChoiceField, IntegerField, ListField

from batch_reader.api.dataclass_serializer import DataclassSerializer, Field
from batch_reader.service.causes.largest import CriterionGroup, ErrorGroup
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.items.detail import ItemDetail
from batch_reader.service.items.listing import ItemRow
from batch_reader.service.items.search import Match
from batch_reader.service.items.windows import Window
from batch_reader.service.summary.report_fields import ReportField
from batch_reader.service.summary.summary import Summary
from batch_reader.service.table.page import Table
from batches.verdicts import Outcome


@extend_schema_field(OpenApiTypes.URI)
class RouteUrl(Field):
    """The URL of a route, from the named attributes. It is null if one of them is."""

    def __init__(self, route: str, *attributes: str, allow_null: bool = False) -> None:
        super().__init__(source="*", read_only=True, allow_null=allow_null)
        self.route, self.attributes = route, attributes

    def to_representation(self, value: Any) -> str | None:
        args = [getattr(value, name) for name in self.attributes]
        if None in args:
            return None
        path = reverse(f"batch_reader:{self.route}", args=args)
        return str(self.context["request"].build_absolute_uri(path))


class Serializer(DataclassSerializer):
    def get_fields(self) -> dict[str, Field]:
        fields = super().get_fields()
        if self.context.get("links", True):
            return fields
        # A command has no request, and so no links.
        return {name: field for name, field in fields.items() if not isinstance(field, RouteUrl)}


def _ignored() -> ListField:
    return ListField(child=CharField(), required=False, help_text="Parameters that had no effect.")


class BatchSerializer(Serializer):
    dataclass = BatchInfo
    only = (
        *("id", "title", "thread_id", "subagent_type", "status", "total_items"),
        *("created_at", "updated_at", "completed_at"),
    )

    url = RouteUrl("batch-detail", "id")
    summary_url = RouteUrl("batch-summary", "id")
    items_url = RouteUrl("item-list", "id")
    table_url = RouteUrl("batch-table", "id")
    jsonl_url = RouteUrl("batch-results-jsonl", "id")
    csv_url = RouteUrl("batch-results-csv", "id")


class ErrorGroupSerializer(Serializer):
    dataclass = ErrorGroup
    only = ("group", "items", "variants", "positions", "error")
    help_texts = {
        "group": "Pass it as ?group= to list or export these items.",
        "variants": "How many different texts it has, exact up to 100.",
    }


class CriterionGroupSerializer(Serializer):
    dataclass = CriterionGroup
    only = ("group", "items", "variants", "positions", "criterion", "outcome", "detail")
    help_texts = ErrorGroupSerializer.help_texts

    outcome = ChoiceField([Outcome.DOES_NOT_HOLD.value, Outcome.UNVERIFIED.value])


class ReportFieldSerializer(Serializer):
    dataclass = ReportField
    help_texts = {
        "column": "How to name it in a table, with its other names.",
        "values": "A choice's counts, or a list's commonest.",
        "ordered": "Whether those form a well-known scale, lowest first.",
        "sampled_from": "If only a sample was counted.",
        "reports": "How many give it. Only if it leads.",
        "other_values": "How many more values a choice has.",
        "numbers": "min, median, mean, max and unit.",
        "lowest": "Keys.",
        "highest": "Keys.",
        "notes": "The table's notes on it, such as `repeated`.",
    }

    kind = ChoiceField(["number", "choice", "list", "date", "text"])


class SummarySerializer(Serializer):
    dataclass = Summary
    help_texts = {
        "gaps": "What the batch's file is known to lack.",
        "token_usage": "Sums over each item's last attempt only.",
        "sampled_from": "If the findings are of a sample.",
        "scorecard": "Means, lowest first.",
        "sources": "The reports that cite each domain.",
        "hint": "The way on, where no field leads or nothing could be scored.",
        "baseline": "What changed since the baseline.",
        "agreement": "How far the first field agrees with the baseline's.",
    }

    report_fields = ReportFieldSerializer(many=True)
    unmet_criteria = CriterionGroupSerializer(many=True)
    errors = ErrorGroupSerializer(many=True)  # type: ignore[assignment]
    unfinished_errors = ErrorGroupSerializer(many=True)
    ungrouped_items = IntegerField(required=False, help_text="In no group, since time ran out.")

    def to_representation(self, instance: Any) -> Any:
        data = super().to_representation(instance)
        if not data["ungrouped_items"]:
            del data["ungrouped_items"]
        return data


class OkSerializer(Serializer):
    # An answer that a tool also gives starts with its status, as the tool's does.
    def get_fields(self) -> dict[str, Field]:
        return {"status": CharField(default="ok"), **super().get_fields()}


class TableSerializer(OkSerializer):
    dataclass = Table
    without = ("offset",)
    help_texts = {"total": "How many items match."}

    ignored = _ignored()


class WindowSerializer(OkSerializer):
    dataclass = Window
    only = (
        *("position", "next_position", "revision"),
        *("offset", "next_offset", "total_chars", "content"),
    )


_ITEM_BASICS = (
    *("id", "batch_id", "position", "item_key", "status", "acceptance"),
    *("attempt", "stop_reason", "result_truncated", "url"),
)


class ItemRowSerializer(Serializer):
    dataclass = ItemRow
    only = (*_ITEM_BASICS, "preview")
    help_texts = {"preview": "The start of the report, or else of the error."}

    url = RouteUrl("item-detail", "batch_id", "position")


class ItemSerializer(Serializer):
    dataclass = ItemDetail
    only = (
        *_ITEM_BASICS,
        *("result", "error", "acceptance_criteria", "acceptance_verdict"),
        *("model_name", "token_usage", "started_at", "completed_at", "created_at", "updated_at"),
        *("revision", "total_chars", "excerpts"),
    )

    url = RouteUrl("item-detail", "batch_id", "position")
    window_url = RouteUrl("item-window", "batch_id", "position")
    report_url = RouteUrl("item-report", "batch_id", "position")
    previous_url = RouteUrl("item-detail", "batch_id", "previous_position", allow_null=True)
    next_url = RouteUrl("item-detail", "batch_id", "next_position", allow_null=True)


class MatchSerializer(Serializer):
    dataclass = Match
    only = ("position", "item_key", "field", "count", "snippet", "offsets", "revision")

    url = RouteUrl("item-detail", "batch_id", "position")


class PageSerializer(Serializer):
    next = serializers.URLField(allow_null=True)
    ignored = _ignored()


class BatchPageSerializer(PageSerializer):
    results = BatchSerializer(many=True)
    detail = CharField(required=False, help_text="Why this user can see no batch.")


class FilteredPageSerializer(PageSerializer):
    hint = CharField(required=False, help_text="Why the conditions may have left nothing.")


class ItemPageSerializer(FilteredPageSerializer):
    results = ItemRowSerializer(many=True)


class MatchPageSerializer(FilteredPageSerializer):
    results = MatchSerializer(many=True)


class ErrorSerializer(Serializer):
    detail = CharField()
    status = CharField(required=False)
    argument = CharField(required=False)
