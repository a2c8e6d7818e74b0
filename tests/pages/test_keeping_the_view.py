import pytest

from batch_reader.service.items import across_batches
from tests.pages.reviews import add_reviews
from tests.support.hosts import failed, reports
from tests.support.tabs import words_in

VIEW = {"q": "dry", "where": "Cost > 15M", "columns": "Cost", "sort": "-Cost"}


def bar_of(tab):
    return words_in(tab.all("br-current")[0])


def test_a_mistyped_key_keeps_the_view_and_offers_the_nearest(sqlite_host, either_tab):
    add_reviews(sqlite_host)
    rows = either_tab.open_items("b", **VIEW).rows
    tab = either_tab.submit("Go", go="kye-17")
    assert "No item has the number or key “kye-17”" in tab.text
    assert (tab.rows, len(rows)) == (rows, 5)
    assert bar_of(tab.click("key-17")) == "#17 key-17 3 of 5 1 hit"


def test_after_going_to_a_key_in_any_case_next_follows_the_list(sqlite_host, admins_tab):
    add_reviews(sqlite_host)
    tab = admins_tab.open_items("b", **VIEW).submit("Go", go="KEY-17").click("Next item")
    assert bar_of(tab) == "#16 key-16 4 of 5 1 hit"
    assert tab.click("↑ Back to the list").total == 5


@pytest.mark.parametrize(("sort", "following"), [("", "#3 key-3"), ("-position", "#0 key-0")])
def test_an_item_that_left_the_list_says_so_and_next_goes_on(sqlite_host, tab, sort, following):
    sqlite_host.add_batch(failed("x"), failed("x"), {}, failed("x"), id="b")
    tab.open_items("b", status="failed", sort=sort).click("key-1")
    sqlite_host.update_item("b", 1, status="succeeded")
    assert "This item is not among the 2 items of your list" in tab.open(tab.url).text
    assert bar_of(tab.click("Next item")).startswith(following)


def test_the_admins_list_across_batches_is_kept(host, admins_tab, monkeypatch):
    monkeypatch.setattr(across_batches, "PAGE_ITEMS", 2)
    host.add_batch(failed("x"), failed("x"), {}, failed("x"), id="a")
    host.add_batch({}, failed("x"), id="b")
    tab = admins_tab.open("/admin/batches/batchitem/?status=failed").click("Next")
    second_page = tab.query
    assert bar_of(tab.click("key-3").click("Next item")) == "#1 key-1"
    assert "batch=b&status=failed" in tab.link("Only this batch's items")
    assert bar_of(tab.click("← Previous item")) == "#3 key-3"
    assert tab.click("↑ Back to the list").query == second_page
    back = tab.click("key-3").click("← Previous item").link("↑ Back to the list")
    assert "key-1" in words_in(tab.open(back).part(back.partition("#")[2]))


def test_ticking_every_column_shows_those_that_fit(sqlite_host, tab):
    text = "".join(f"Part {letter}: {{0}}\n" for letter in "ABCDEFGHIJKLMNOPQRST")
    for batch_id in ("b", "old"):
        sqlite_host.add_batch(*reports(text.format(1), text.format(2)), id=batch_id)
    tab.open_items("b", baseline_batch_id="old")
    boxes = [it.get("value") for it in tab.main.iter("input") if it.get("name") == "columns"]
    tab.submit("Show columns", columns=list(filter(None, boxes)))
    assert "room for 20 columns beside the built-in ones. Left out: 40." in tab.text
    assert tab.download("Download 2 items as Excel").startswith(b"PK")
    assert "Left out: 20." in tab.click("Show those instead").text


def test_the_bar_names_an_item_and_says_that_it_is_partial(sqlite_host, tab):
    sqlite_host.add_batch({"result": "Half", "stop_reason": "turn_capped"}, id="b")
    assert bar_of(tab.open("/api/batches/b/items/0/")) == "#0 key-0 partial"
