import pytest

from batch_reader.demo import logins
from tests.support.hosts import failed, reports, table
from tests.support.tabs import words_in

BATCHES, ITEMS = "/admin/batches/batch/", "/admin/batches/batchitem/"
PASTED = (
    *(
        "owner@example.com.",
        "(owner@example.com)",
        "mailto:owner@example.com",
        "“owner@example.com”?",
    ),
    *("[owner@example.com](mailto:owner@example.com)", "owner@example.com。", "`user-1`."),
)


def test_a_links_address_is_no_gap_in_a_phrase(sqlite_host, tab):
    text = "Words. " * 50 + "[Morpho's](https://m.example/docs) liquidation is quick."
    sqlite_host.add_batch(*reports(text, "Morpho's own liquidation"), id="b")
    assert table("b", where="report contains Morpho's liquidation")["total"] == 1
    assert tab.open_items("b", q="Morpho's liquidation").total == 1
    assert words_in(tab.main.find(".//mark")) == "Morpho's liquidation"


def test_a_passage_that_ends_inside_a_link_shows_its_words(sqlite_host, tab):
    sqlite_host.add_batch(*reports(f"Dues fell, [it says](https://{'a' * 200}.example)."), id="b")
    assert words_in(tab.open_items("b", q="dues").all("br-preview")[0]) == "Dues fell, it says…"


def test_whole_words_are_offered_and_a_bare_value_is_searched_for(sqlite_host, either_tab):
    sqlite_host.add_batch(*reports("It was sued.", "It issued shares.", "Nothing."), id="b")
    tab = either_tab.open_batch("b").submit("Search", q="sued", whole_words="true")
    assert (tab.total, tab.submit("Apply").total) == (1, 1)
    assert tab.download("Download 1 item as JSONL").count(b"\n") == 1
    assert tab.open_items("b").submit("Add", value="sued").total == 2
    assert tab.open_items("b").submit("Add", operator="!=", value="sued").total == 1


def test_the_admins_search_keeps_to_its_status_and_says_so(sqlite_host, admins_tab):
    sqlite_host.add_batch({}, failed("x"), id="batch-1234")
    tab = admins_tab.open(f"{ITEMS}?status=failed").submit("Search", q="key-0")
    assert "Only items that are not failed have this id or key" in tab.text
    assert len(tab.click("Show any status").rows) == 1
    assert tab.open(f"{ITEMS}?status=failed").submit("Search", q="batch-1234").total == 1


def test_an_items_key_is_found_with_punctuation_around_it(sqlite_host, admins_tab):
    sqlite_host.add_batch({"item_key": "acme"}, {"item_key": "acme."})
    for typed, position in (("(acme).", "0"), ("acme.", "1")):
        assert [row[0] for row in admins_tab.open(ITEMS).submit("Search", q=typed).rows] == [
            position
        ]


@pytest.mark.parametrize("title", ["", " \n"])
def test_a_batch_without_a_title_goes_by_its_id(sqlite_host, either_tab, title):
    sqlite_host.add_batch({}, id="batch-1234", title=title)
    tab = either_tab.open_items("batch-1234").click("key-0").click("batch-1234")
    assert words_in(tab.main.find(".//h1")).startswith("batch-1234")
    assert b"<title>batch-1234</title>" in tab.download("Download a brief")


def test_batches_are_found_by_what_people_paste(host, admins_tab, tab):
    def found(text, searcher=admins_tab, url=BATCHES):
        return [
            row[0].partition(" …")[0] for row in searcher.open(url).submit("Search", q=text).rows
        ]

    logins.write_owner(host, "", "user-1")
    host.add_batch(title="Port dues", thread_id="989a8717-cb99-4900")
    host.add_batch(title="Port dues, again")
    host.add_batch(title="Canal dues", user_id="user-2")
    both = ["Port dues, again", "Port dues"]
    assert found("port DUES") == both[::-1]
    for text in ("owner dues", "owner@example.com,", "<owner@example.com>", *PASTED):
        assert found(text) == both, text
    host.add_batch(title="Lock dues", user_id="0b6f3c1e-5a2d-4e8b")
    assert found("0b6f3c1e") == ["Lock dues"]
    assert found("Ann Lee <owner@example.com>") == both
    assert "No batch fits all the words" in admins_tab.text
    assert found("again <owner@example.com>") == both[:1]
    assert found("thread 989a8717…") == found("989a8717…", tab, "/api/batches/") == both[1:]
    assert found("owner", tab, "/api/batches/") == ["No batches to show."]
