"""Groups, totals and cells, on a database."""

from batch_reader.service import BatchReader
from batch_reader.service.table import groups
from tests.support.factories import SCOPE
from tests.support.hosts import reports, table


def test_totals_without_groups_are_one_row_and_groups_sort_by_a_total(host):
    batch_id = host.add_batch(*reports("G: a\nN: 1", "G: a\nN: 2", "G: b\nN: 9"))
    assert table(batch_id, columns=["max(N)"])["rows"] == [[3, 9]]
    assert table(batch_id, columns=["count(*)"], where="N > 99")["rows"] == [[0]]
    assert table(batch_id, group_by=["G"], sort="-sum(N)")["rows"] == [["b", 1, 9], ["a", 2, 3]]
    assert table(batch_id, group_by=["G"], sort="G desc")["rows"] == [["b", 1], ["a", 2]]


def test_an_absurd_number_overflows_no_total(sqlite_host):
    batch_id = sqlite_host.add_batch(*reports("N: 0.5", "N: 9e999"))
    assert table(batch_id, columns=["mean(N)"])["rows"] == [[2, 5e149]]


def test_too_many_groups_are_refused(sqlite_host):
    batch_id = sqlite_host.add_batch(*[{}] * (groups.MAX_GROUPS + 1))
    assert "at most 5,000 groups" in table(batch_id, group_by=["item_key"])["detail"]


def test_a_long_cell_is_cut_and_a_small_budget_cuts_it_further(sqlite_host):
    batch_id = sqlite_host.add_batch({"result": "<" * 9_000})
    assert table(batch_id, columns=["report"], cell_chars=4)["rows"] == [["<<<…"]]
    assert table(batch_id, columns=["report"], budget=100)["rows"][0][0].endswith("<…")
    assert table(batch_id, columns=["report"], budget=50) == {"status": "budget_too_small"}


def test_a_group_is_shown_in_its_first_spelling_and_groups_sort_by_their_kind(sqlite_host):
    batch_id = sqlite_host.add_batch(
        *reports("G: **High.** [1]", "G: low\nD: May 2020", "G: high\nD: 2019-01")
    )
    assert table(batch_id, group_by=["G"])["rows"] == [["High", 2], ["low", 1]]
    choice = "choice(G, low, high)"
    assert table(batch_id, group_by=[choice], sort=choice)["rows"] == [["low", 1], ["high", 2]]
    for latest in ("-max(D)", "-max(date(D))", f"max({choice})"):
        assert table(batch_id, group_by=["G"], sort=latest)["rows"][0][0] == "low"


def test_a_field_named_items_keeps_its_value(sqlite_host):
    batch_id = sqlite_host.add_batch(*reports("Items: nails"))
    rows = BatchReader().rows(SCOPE, batch_id, group_by=["items"])
    assert list(rows) == [{"report.items": "nails", "items": 1}]
