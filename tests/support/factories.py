"""Rows as the host writes them, with a canary in every private column."""

from uuid import uuid4

import factory

from batch_reader.demo.rows import batch_row, item_row
from batch_reader.service import Scope

CANARY = "PRIVATE-CANARY"
SCOPE = Scope(user_id="user-1", thread_id="thread-1")


class BatchFactory(factory.Factory):
    class Meta:
        model = batch_row

    id = factory.LazyFunction(lambda: f"subagent-batch-{uuid4().hex}")
    user_id = SCOPE.user_id
    thread_id = SCOPE.thread_id
    title = "A batch"
    total_items = 0
    run_id = tool_call_id = CANARY
    submission_key = factory.LazyAttribute(lambda batch: f"{CANARY}-{batch.id}")
    execution_spec = {"system_prompt": CANARY}


class ItemFactory(factory.Factory):
    class Meta:
        model = item_row

    item_key = factory.LazyAttribute(lambda item: f"key-{item.position}")
    prompt = lease_owner = CANARY
