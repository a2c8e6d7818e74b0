import pytest

from batch_reader.presentation.pages.other_batches import short_title
from tests.pages.reviews import add_reviews, review
from tests.support.hosts import failed
from tests.support.tabs import name_of, words_in


def add_both(host):
    """Then, key-3 and key-4 were low, key-5 failed, key-21 succeeded, and key-0 was `gone`."""
    before = {0: {"item_key": "gone"}, 3: review(0), 4: review(0), 5: failed("Timed out")}
    host.add_batch(*(before.get(n, review(n)) for n in range(22)), id="old", title="Spring")
    add_reviews(host, title="Autumn")


def test_a_comparison_counts_what_changed_and_shows_it_side_by_side(sqlite_host, either_tab):
    add_both(sqlite_host)
    tab = either_tab.open_batch("b").submit("Compare", baseline_batch_id="old")
    counts = "Keys in both21Newly failed1Newly succeeded1Only in this batch1Only in the other1"
    assert counts in tab.text
    assert [list(map(words_in, row)) for row in tab.all("br-grid")[0].iter("tr")] == [
        ["Then ↓ Now →", "low", "medium", "High", "no value"],
        ["low", "10", "1", "1", "2"],
        ["medium", "·", "3", "·", "·"],
        ["High", "·", "·", "3", "·"],
        ["no value", "1", "·", "·", "·"],
    ]
    tab.click("low then, High now")
    assert tab.headings[2:] == [
        *("baseline.statusin Spring", "status"),
        *("baseline.Riskin Spring", "Risk"),
    ]
    assert [row[-2:] for row in tab.rows] == [["low", "🔴 High"]]
    assert "/old/4/" in tab.click("key-4").link("Spring").replace("/items/", "/")


def test_each_count_leads_to_exactly_its_items(host, tab):
    add_both(host)
    panel = tab.open_items("b", baseline_batch_id="old").part("comparison")
    links = [link for link in panel.iter("a") if "where=" in link.get("href")]
    assert len(links) == 16
    for link in links:
        total = tab.client.get(link.get("href").replace("/items/", "/table/")).json()["total"]
        assert str(total) in name_of(link).split()


def test_a_comparison_is_switched_off_with_all_that_needs_it(sqlite_host, tab):
    add_both(sqlite_host)
    tab.open_items("b", q="dry").submit("Apply", baseline_batch_id="old")
    tab.click("baseline.status").submit("Add", column="baseline.Risk", value="low")
    assert (tab.total, tab.query["sort"]) == (12, ["baseline.status"])
    tab.submit("Apply", baseline_batch_id="")
    assert (tab.total, tab.headings[-2:], "baseline" in tab.url) == (20, ["Risk", "Cost"], False)


def test_an_address_that_needs_a_missing_batch_has_a_way_on(sqlite_host, tab):
    add_reviews(sqlite_host)
    sqlite_host.add_batch({}, id="theirs", user_id="user-2", title="Secret")
    assert tab.open_items("b", sort="baseline.status").click("Leave those columns out").total == 22
    missing = tab.open_items("b", baseline_batch_id="nowhere").text
    assert tab.open_items("b", baseline_batch_id="theirs").text == missing
    assert tab.click("Stop comparing").total == 22


def test_an_item_links_to_no_run_of_another_owner(sqlite_host, admins_tab):
    add_both(sqlite_host)
    add_reviews(sqlite_host, id="theirs", user_id="user-2", title="Secret")
    runs = admins_tab.open_items("b").click("key-5").part("other-runs")
    assert [words_in(link) for link in runs.iter("a")] == ["Spring"]
    assert words_in(runs).endswith("failed")


@pytest.mark.parametrize(
    "form",
    [
        "Supplier due diligence for the northern and southern regions, run {}",
        "Supplier due diligence for the northern regions, quarter {} of the year that ends in June",
        "{} Supplier due diligence for the northern and southern regions",
        "供应商尽职调查" * 9 + "{}",
    ],
)
def test_long_titles_that_differ_in_one_place_can_be_told_apart(form):
    titles = [form.format(n) for n in range(3)]
    shortened = {short_title(title, titles) for title in titles}
    assert len(shortened) == 3
    assert max(map(len, shortened)) <= 44
