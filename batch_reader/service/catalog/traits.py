"""What a batch has at all, so that its pages offer nothing else."""

from dataclasses import dataclass

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from batch_reader.service.db.snapshot import Snapshot
from batches.statuses import ItemStatus

_EMPTY_JSON = ("null", "[]", "{}", '""')


@dataclass(frozen=True)
class Traits:
    statuses: tuple[str, ...]  # Those that its items have, or can still get.
    unused_columns: frozenset[str]  # Built-in columns that say nothing of any item.

    @property
    def has_criteria(self) -> bool:
        return "acceptance" not in self.unused_columns


def traits_of(snapshot: Snapshot) -> Traits:
    return snapshot.remembered(
        "traits", lambda: _traits(snapshot), unless=lambda _: snapshot.unfinished
    )


def _traits(snapshot: Snapshot) -> Traits:
    snapshot.scan_if_large()
    batch = snapshot.batch
    items = snapshot.counted_items.alias(
        criteria=Cast("acceptance_criteria", TextField()),
        verdict=Cast("acceptance_verdict", TextField()),
        tokens=Cast("token_usage", TextField()),
    )
    used_where: dict[tuple[str, ...], Q] = {
        ("acceptance", "unmet_criteria"): _has_json("criteria") | _has_json("verdict")
    }
    if batch.is_a_file:  # DeerFlow itself records these for every batch.
        used_where |= {
            ("attempt",): Q(attempt__gt=1),
            ("model_name",): Q(model_name__isnull=False),
            ("input_tokens", "output_tokens", "total_tokens"): _has_json("tokens"),
            ("started_at", "seconds"): Q(started_at__isnull=False),
            ("completed_at",): Q(completed_at__isnull=False),
            ("stop_reason", "truncated"): Q(stop_reason__isnull=False) | Q(result_truncated=True),
            ("error",): Q(error__isnull=False),
        }
    unused = set[str]()
    for columns, condition in used_where.items():
        if not items.filter(condition).exists():
            unused.update(columns)
    statuses = [status.value for status in ItemStatus]
    if batch.is_a_file or batch.is_finished:
        statuses = sorted(snapshot.counted_items.values_list("status", flat=True).distinct())
    return Traits(tuple(statuses), frozenset(unused))


def _has_json(text: str) -> Q:
    return Q(**{f"{text}__isnull": False}) & ~Q(**{f"{text}__in": _EMPTY_JSON})
