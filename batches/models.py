"""The host's two batch tables.

Prompts, execution specs and lease state are not mapped. What the ORM does not know, nothing
built on it can leak, and a role that was granted only these columns is enough.
"""

from typing import ClassVar, Self

from django.db import models

from batches.fields import (
    CountField,
    FlagField,
    HostJSONField,
    HostTextField,
    LabelField,
    NameField,
    UTCDateTimeField,
    VerdictField,
)
from batches.readonly import HostModel, ReadOnlyQuerySet


class BatchQuerySet(ReadOnlyQuerySet["Batch"]):
    def visible_to(self, *, user_id: str, thread_id: str | None = None) -> Self:
        """Who may read a batch: its user, and for an agent only within its thread."""
        owned = self.filter(user_id=user_id)
        return owned if thread_id is None else owned.filter(thread_id=thread_id)


class Batch(HostModel):
    id = NameField(primary_key=True, max_length=64)
    user_id = NameField("owner", max_length=64)
    thread_id = NameField("thread", max_length=64)
    title = LabelField(max_length=256)
    subagent_type = LabelField(max_length=128)
    status = LabelField(max_length=24)
    total_items = CountField()
    max_live_items = CountField()
    max_running_items = CountField()
    max_attempts = CountField()
    created_at = UTCDateTimeField()
    updated_at = UTCDateTimeField()
    completed_at = UTCDateTimeField(null=True)

    objects: ClassVar = BatchQuerySet.as_manager()

    class Meta(HostModel.Meta):
        db_table = "subagent_batches"
        verbose_name_plural = "batches"
        default_permissions = ()
        permissions = (
            ("view_batch", "Can see all batches' titles, owners and counts, but no report"),
        )

    def __str__(self) -> str:
        return self.title


class BatchItem(HostModel):
    id = NameField(primary_key=True, max_length=64)
    batch = models.ForeignKey(Batch, models.DO_NOTHING, related_name="items")
    item_key = LabelField(max_length=128)
    position = models.IntegerField()
    acceptance_criteria = HostJSONField(null=True)
    acceptance_verdict = VerdictField(null=True)
    status = LabelField(max_length=24)
    attempt = CountField()
    model_name = HostTextField(null=True)
    result = HostTextField(null=True)
    result_preview = HostTextField(null=True)
    result_truncated = FlagField()
    error = HostTextField(null=True)
    stop_reason = HostTextField(null=True)
    token_usage = HostJSONField(null=True)
    started_at = UTCDateTimeField(null=True)
    completed_at = UTCDateTimeField(null=True)
    created_at = UTCDateTimeField(null=True)  # Only an item from a file can lack these two.
    updated_at = UTCDateTimeField(null=True)

    class Meta(HostModel.Meta):
        db_table = "subagent_batch_items"
        default_permissions = ()
        permissions = (("view_batchitem", "Can read and export every owner's reports and errors"),)

    def __str__(self) -> str:
        return self.item_key
