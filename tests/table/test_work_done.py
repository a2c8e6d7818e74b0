"""Nothing is worked out twice, and an export follows a batch that changes."""

import pytest

from batch_reader.service import BatchReader
from batch_reader.service.causes.ledger import Ledger
from batch_reader.service.table import exports
from tests.support.factories import SCOPE
from tests.support.hosts import call, failed, reports, table

pytestmark = pytest.mark.filterwarnings("ignore::batch_reader.service.TableNote")


@pytest.mark.parametrize("asked", [{}, {"where": "N > 2", "sort": "-N"}, {"sample": 4}])
def test_an_export_parses_each_report_once(host, parsed, asked):
    batch_id = host.add_batch(*reports(*(f"N: {n}" for n in range(9))))
    rows = list(BatchReader().rows(SCOPE, batch_id, ["position", "N", "number(N)"], **asked))
    assert all(row["N"] == str(row["number(N)"]) == str(row["position"]) for row in rows)
    assert len(rows) <= len(parsed) == len(set(parsed))


def test_another_query_on_the_same_field_parses_nothing(host, parsed):
    batch_id = host.add_batch(*reports(*["N: 1"] * 9))
    table(batch_id, columns=["item_key"], where="N = 1")
    assert (
        table(batch_id, columns=["item_key", "attempt", "N"], sort="N")["total"] == len(parsed) == 9
    )


def test_a_group_is_found_in_the_summarys_own_ledger(host, monkeypatch):
    batch_id = host.add_batch({}, failed("Timed out"), failed("Refused"))
    group = call("summarize_batch", batch_id=batch_id)["errors"][0]["group"]
    monkeypatch.delattr(Ledger, "add")
    where = f"group = {group} or position = 0"
    assert table(batch_id, columns="position", where=where)["rows"] == [[0], [1]]
    assert table(batch_id, columns="position", where=f"group != {group}")["rows"] == [[0], [2]]


def test_an_export_of_a_group_leaves_out_an_item_that_has_since_succeeded(host, monkeypatch):
    monkeypatch.setattr(exports, "MAX_PAGE_ITEMS", 1)
    batch_id = host.add_batch(*(failed(f"Timed out after {n} s") for n in range(3)))
    group = call("summarize_batch", batch_id=batch_id)["errors"][0]["group"]
    rows = BatchReader().rows(SCOPE, batch_id, ["position"], f"group = {group}")
    assert next(rows) == {"position": 0}
    host.update_item(batch_id, 1, status="succeeded", error=None)
    host.update_item(batch_id, 2, error="Timed out after 99 s")
    assert list(rows) == [{"position": 2}]


def test_an_export_shows_no_cell_of_an_earlier_version(host):
    batch_id = host.add_batch({"result": "N: 1"})
    rows = BatchReader().rows(SCOPE, batch_id, ["N", "attempt"])
    host.update_item(batch_id, 0, result="N: 2", attempt=2)
    assert list(rows) == [{"N": "2", "attempt": 2}]
