from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import pandas as pd
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db.models import F

from batch_reader.service import BatchReader, InvalidRequest, NotFound, Operator, Owner, ReaderError
from batches.models import BatchItem
from tests.support.factories import SCOPE
from tests.support.hosts import reports

reader = BatchReader()


@dataclass
class Context:
    user_id: str = "user-1"
    thread_id: str = "another thread"


@pytest.mark.parametrize("scope", [Context(), vars(SCOPE), None, "user-1", Owner(None), Operator])
def test_only_our_own_scopes_are_taken(sqlite_host, scope):
    batch_id = sqlite_host.add_batch({})
    for read in (reader.read_window, reader.summarize, reader.tabulate, reader.rows):
        with pytest.raises(InvalidRequest):
            read(scope, batch_id)


@pytest.mark.parametrize("batch_id", [None, uuid4(), 7, "a\0"])
def test_an_odd_batch_id_is_a_reader_error(host, batch_id):
    for read in (reader.read_window, reader.summarize, reader.tabulate, reader.rows):
        with pytest.raises(ReaderError):
            read(SCOPE, batch_id)


def test_each_scope_sees_its_own(host):
    host.add_batch(id="a")
    host.add_batch(id="b", thread_id="thread-2", title="Night Buses")
    host.add_batch(id="theirs", user_id="user-2")
    seen = [[it.id for it in reader.batches(each)] for each in (SCOPE, Owner("user-1"), Operator())]
    assert seen == [["a"], ["b", "a"], ["theirs", "b", "a"]]
    assert [batch.id for batch in reader.batches(Operator(), title="BUS")] == ["b"]
    assert reader.batches(Operator(), title="light buses").batches == ()
    with pytest.raises(NotFound):
        reader.rows(Owner("user-1"), "theirs")


async def test_the_async_twins_and_a_notebooks_loop_give_the_same(host):
    batch_id = host.add_batch(*reports(*(f"N: {n}" for n in range(1_200))))
    asked = (SCOPE, batch_id, ["position", "N"], "N > 9", (), "-N")
    assert await reader.abatches(SCOPE) == reader.batches(SCOPE)
    assert await reader.asummarize(SCOPE, batch_id) == reader.summarize(SCOPE, batch_id)
    assert await reader.atabulate(*asked, limit="3") == reader.tabulate(*asked, limit=3)
    frame = pd.DataFrame(reader.rows(*asked))
    assert frame.to_dict("records") == [row async for row in reader.arows(*asked)]
    assert list(frame["position"]) == list(range(1_199, 9, -1))


def test_an_export_leaves_out_an_item_that_stopped_matching(host):
    batch_id = host.add_batch({"status": "failed"}, {"status": "failed"})
    rows = reader.rows(SCOPE, batch_id, "position", "status = failed")
    host.update_item(batch_id, 0, status="pending")
    assert list(rows) == [{"position": 1}]


@pytest.mark.parametrize("location", ["/a/path.db", Path("x"), "postgresql://u:p@h/d", "flow.db"])
def test_a_path_in_place_of_an_alias_is_refused_at_once(location):
    with pytest.raises(ImproperlyConfigured, match="BATCH_READER_DATABASE_URL"):
        BatchReader(location)


def test_timestamps_subtract(host):
    now, took = datetime.now(UTC), timedelta(seconds=90.5)
    host.add_batch({"started_at": now, "completed_at": now + took})
    assert (
        BatchItem.objects.values_list(F("completed_at") - F("started_at"), flat=True).get() == took
    )


def test_none_is_a_title_like_any_other(sqlite_host):
    sqlite_host.add_batch(id="a")
    sqlite_host.add_batch(id="b", title="None left")
    assert [it.id for it in reader.batches(SCOPE, title="None")] == ["b"]
    assert list(reader.batches(Operator(), thread_id="null")) == []


def test_a_batch_goes_by_any_name_that_no_other_in_the_scope_has(host):
    batch_id = host.add_batch({"result": "N: 2"}, title="Ports")
    host.add_batch({"result": "N: 1"}, title="Ports, the old run")
    host.add_batch(title="Ports", user_id="user-2")
    for _ in range(60):
        host.add_batch(title="Ports again")
    for name in ("ports", batch_id[-8:], f"…{batch_id[-8:]}"):
        assert reader.summarize(SCOPE, name).batch_id == batch_id
    assert reader.tabulate(SCOPE, "Ports", "baseline.N", baseline_batch_id="old").rows == [["1"]]
    assert list(reader.rows(SCOPE, "old run", "N")) == [{"N": "1"}]
    assert reader.read_window(SCOPE, "old run", section="N").content == "1"
    with pytest.raises(ReaderError, match="62 match"):
        reader.summarize(SCOPE, "port")
    with pytest.raises(ReaderError, match="2 match"):
        reader.summarize(Operator(), "ports")
