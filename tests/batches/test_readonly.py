import pytest
from django.db import DatabaseError, connections, router
from django.db.models import QuerySet

from batches.models import Batch, BatchItem
from batches.readonly import ReadOnlyError

WRITES = {
    "save": lambda item: item.save(),
    "save using": lambda item: item.save(using=item._state.db),
    "save_base": lambda item: item.save_base(raw=True),
    "delete": lambda item: item.delete(),
    "create": lambda item: Batch.objects.create(id="x"),
    "get_or_create": lambda item: Batch.objects.get_or_create(id="x"),
    "update_or_create": lambda item: Batch.objects.update_or_create(id="x"),
    "bulk_create": lambda item: Batch.objects.bulk_create([Batch(id="x")]),
    "bulk_update": lambda item: BatchItem.objects.bulk_update([item], ["status"]),
    "manager update": lambda item: BatchItem.objects.update(status="x"),
    "derived update": lambda item: BatchItem.objects.using(item._state.db).all().update(status="x"),
    "derived delete": lambda item: BatchItem.objects.using(item._state.db).filter().delete(),
    "raw delete": lambda item: BatchItem.objects.all()._raw_delete(item._state.db),
    "base manager": lambda item: BatchItem._base_manager.using(item._state.db).update(status="x"),
    "related update": lambda item: item.batch.items.update(status="x"),
    "related create": lambda item: item.batch.items.create(id="x"),
    "related add": lambda item: item.batch.items.add(item),
    "row lock": lambda item: BatchItem.objects.select_for_update(),
    "plain queryset": lambda item: QuerySet(BatchItem).update(status="x"),
}


def test_every_orm_write_is_refused(host, subtests):
    host.add_batch({})
    item = BatchItem.objects.get()
    for name, write in WRITES.items():
        with subtests.test(name), pytest.raises(ReadOnlyError):
            write(item)


async def test_async_orm_writes_are_refused():
    for write in (Batch(id="x").asave, Batch(id="x").adelete, Batch.objects.all().adelete):
        with pytest.raises(ReadOnlyError):
            await write()


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE subagent_batch_items SET status = 'x'",
        "DELETE FROM subagent_batches",
        "CREATE TABLE scratch (n integer)",
        "DROP TABLE subagent_batch_items",
    ],
)
def test_raw_sql_cannot_write(host, statement):
    host.add_batch({})
    with (
        connections[host.alias].cursor() as cursor,
        pytest.raises(DatabaseError, match=r"read.?only"),
    ):
        cursor.execute(statement)


def test_private_columns_are_not_mapped():
    mapped = {field.column for model in (Batch, BatchItem) for field in model._meta.fields}
    private = {"execution_spec", "submission_key", "run_id", "tool_call_id", "prompt"}
    assert not mapped & {*private, "lease_owner", "lease_expires_at", "cancel_requested_at"}


def test_nothing_is_migrated_on_the_host():
    assert not router.allow_migrate("deerflow", "auth")
    assert not router.allow_migrate("default", "batches")
    assert router.allow_migrate("default", "auth")


def test_a_shared_database_keeps_the_projects_own_tables(settings):
    settings.BATCH_READER = {"DATABASE": "default"}
    assert router.allow_migrate("default", "batch_reader")
    assert not router.allow_migrate("default", "batches")
