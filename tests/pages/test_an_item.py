import pytest

from batch_reader.presentation.markdown import marks, render
from tests.pages.reviews import add_reviews
from tests.support.hosts import failed, reports
from tests.support.tabs import words_in

EARLIER = {"stop_reason": "turn_capped", "model_name": "small", "token_usage": {"input_tokens": 7}}


def test_a_long_report_is_shown_to_its_end(sqlite_host, tab, monkeypatch):
    sqlite_host.add_batch(*reports("Some more words.\n\n" * 6_000 + "The **end**."), id="b")
    assert words_in(tab.open("/api/batches/b/items/0/").all("br-report")[0]).endswith("The end.")
    monkeypatch.setattr(render, "_MAX_RENDERED_CHARS", 25)
    shown = words_in(tab.open("?q=end").all("br-report")[0])
    assert shown.startswith("Some more words.From here on, the report is plain text.Some more")
    assert (shown.count("words"), shown[-12:], "1 hit" in tab.text) == (6_000, "The **end**.", True)


def test_hits_are_counted_and_each_leads_to_the_next(sqlite_host, tab, monkeypatch):
    report = "**A** fee, [a fee or a fee](https://a.example) and a\nfee."
    sqlite_host.add_batch({"result": report, "error": "No a fee"}, id="b")
    step = tab.open_items("b", q="a fee").click("key-0").link("5 hits")
    for _ in range(5):
        step = tab.part(step.removeprefix("#")).get("href")
    assert words_in(tab.part(step.removeprefix("#"))).startswith("That was the last hit.")
    assert words_in(tab.main.find(".//a[@href='https://a.example']")) == "a fee or a fee"
    monkeypatch.setattr(marks, "_MAX_MARKS", 2)
    assert "3 hits and more" in tab.open(tab.url).text


@pytest.mark.parametrize("form", ["{}", "It is:\n\n```json\n{}\n```"])
def test_a_json_report_is_shown_and_found_in_its_own_script(sqlite_host, tab, form):
    sqlite_host.add_batch(*reports(form.format(r'{"a": "\u7ed3\u8bba", "b": 1.10}')), id="b")
    assert "结论" in tab.open_items("b", columns="item_key").text
    shown = words_in(tab.open_items("b", q="结论").click("key-0").all("br-report")[0])
    assert '"a": "结论", "b": 1.10' in shown


def test_an_item_opens_once_the_batch_that_it_was_compared_with_is_gone(sqlite_host, either_tab):
    for batch_id in ("b", "old"):
        add_reviews(sqlite_host, id=batch_id)
    tab = either_tab.open_items("b", baseline_batch_id="old", sort="baseline.Cost")
    sqlite_host.delete_batch("old")
    assert "Site 3 is dry" in tab.click("key-3").text
    assert "Site 4 is dry" in tab.click("Next item").text
    assert "The batch to compare with does not exist" in tab.click("See why").text


def test_an_item_without_a_report_is_not_said_to_be_missing(sqlite_host, tab, admins_tab):
    sqlite_host.add_batch(failed("Timed out"), id="b")
    answer = tab.client.get("/api/batches/b/items/0/report.md")
    assert (answer.status_code, answer.json()["detail"]) == (404, "This item has no report.")
    assert "does not exist" not in tab.open("/api/batches/b/items/0/report.md").text
    assert "Timed out" in tab.click("Open it").text
    page = admins_tab.client.get("/admin/batches/batchitem/of/b/0/report.md", follow=True).text
    assert ("This item has no report." in page, "Timed out" in page) == (True, True)


def test_an_earlier_attempt_is_not_shown_as_the_items_own(sqlite_host, tab):
    sqlite_host.add_batch(EARLIER | {"status": "pending"}, failed(None, **EARLIER), id="b")
    listed = tab.open_items("b").text
    assert ("turn_capped" in listed, "Partial" in listed) == (False, False)
    assert tab.rows[1][1] == "key-1 No error was recorded."
    for key, heading in (("key-0", "An earlier attempt"), ("key-1", "The last attempt that")):
        own, _, earlier = tab.open_items("b").click(key).text.partition(heading)
        assert [word for word in ("partial", "turn_capped", "small", "Tokens") if word in own] == []
        assert "Stop reasonturn_capped Modelsmall" in earlier
    assert words_in(tab.part("error")) == "Error No error was recorded."
