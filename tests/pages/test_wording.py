import re
from datetime import UTC, datetime, timedelta

import pytest

from batch_reader.demo import logins
from tests.pages.reviews import add_reviews
from tests.support.hosts import failed, reports

ITEMS = "/admin/batches/batchitem/"


@pytest.mark.parametrize(
    ("column", "operator", "value", "total"),
    [
        ("status", "=", "failed", 1),
        ("item_key", "starts with", "key-2", 3),
        ("position", "<", "4", 4),
        ("Risk", "=", "medium", 4),
        ("Risk", ">", "low", 8),
        ("Risk", "contains", "lawsuits", 4),
        ("Cost", ">", "18M", 2),
    ],
)
def test_a_heading_works_in_the_form(sqlite_host, tab, column, operator, value, total):
    add_reviews(sqlite_host)
    tab.open_items("b", column=column, operator=operator, value=value)
    assert tab.total == total


def test_a_refusal_is_a_sentence_and_its_link_drops_only_what_is_wrong(sqlite_host, admins_tab):
    add_reviews(sqlite_host)
    tab = admins_tab.open_items("b", where=["Cost > 15M", "Cost < 5OO"])
    assert "The conditions cannot be used. In “Cost < 5OO”, it takes one number" in tab.text
    assert "must be valid" not in tab.text
    assert tab.click("Leave it out").total == 5


def test_a_note_has_its_mend_as_a_link(sqlite_host, tab):
    add_reviews(sqlite_host)
    assert "No report has “Cots”" in tab.open_items("b", where="Cots > 15M").text
    assert tab.click("Use Cost").total == 5


def test_a_misspelt_name_that_a_heading_has_is_met_with_the_field(sqlite_host, tab):
    texts = (f"Overall score: {n}\n\n## Scoring method\n\nWe asked around." for n in range(1, 9))
    sqlite_host.add_batch(*reports(*texts), id="b")
    assert tab.open_items("b", where="Scor > 4").total == 0
    assert tab.click("Use Overall score").total == 4


@pytest.mark.parametrize(
    "typed",
    [{"value": "Cost > 15M"}, {"column": "Cost > 15M"}, {"column": "cost", "value": "Cost > 15M"}],
)
def test_a_whole_condition_in_one_field_of_the_form_is_that_condition(sqlite_host, tab, typed):
    add_reviews(sqlite_host)
    assert tab.open_items("b").submit("Add", **typed).total == 5


def test_a_search_that_finds_nothing_offers_what_may_have_been_meant(sqlite_host, either_tab):
    add_reviews(sqlite_host)
    tab = either_tab.open_items("b", q="Cost > 15M")
    assert tab.click("Use it as a condition").total == 5
    assert (
        "searched for as one phrase" in tab.open_items("b").submit("Add", value="dry lawsuits").text
    )
    assert tab.click("Find these words in any order").total == 4
    assert "searched for" not in tab.open_items("b", q="is dry").text


def test_a_total_without_a_grouping_is_said_and_can_be_had(sqlite_host, tab):
    add_reviews(sqlite_host)
    tab.open_items("b", columns=["Cost", "sum(Cost)"])
    assert "this list does not show sum(Cost)" in tab.text
    assert tab.click("Total these items").rows[0][:2] == ["22", "210,000,000"]


def test_a_search_in_quotation_marks_finds_the_phrase(sqlite_host, tab):
    add_reviews(sqlite_host)
    assert [tab.open_items("b", q=q).total for q in ('"site 7 is"', "“7 is dry”")] == [1, 2]


def test_partial_work_is_counted_over_all_pages_and_can_be_listed(sqlite_host, tab):
    partial = [{"stop_reason": "turn_capped"}, {"result_truncated": True}]
    halves = [item | {"result": "Half"} for item in partial]
    sqlite_host.add_batch(*[{}] * 50, *halves, partial[0] | {"status": "pending"}, id="b")
    assert "Partial work in 2 items" in tab.open_items("b").text
    assert tab.click("List all such items").total == 2


def test_a_year_has_no_comma(sqlite_host, tab):
    sqlite_host.add_batch(*reports("Year: 2019\nStaff: 5200", "Year: 2020\nStaff: 7"), id="b")
    assert tab.open_items("b", columns="number(Year),number(Staff)").rows[0][-2:] == [
        "2019",
        "5,200",
    ]


def test_every_time_has_its_zone_and_a_running_batch_says_as_of_when(sqlite_host, tab, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    now = datetime.now(UTC)
    times = {"started_at": now - timedelta(minutes=9), "completed_at": now}
    running = {"status": "running", "started_at": now}
    sqlite_host.add_batch(times, failed("x", **times), running, id="b", status="running")
    assert re.search(r"As of [-\d]+ [:\d]+ JST", tab.open_batch("b").text)
    texts = [
        tab.text,
        tab.open_items("b", columns="started_at").text,
        tab.click("key-0").text,
        tab.open_items("b", group_by="status", columns="max(completed_at)").text,
    ]
    for text in texts:
        assert set(re.findall(r"\d{4}-\d\d-\d\d(.)[:\d]+(.{4})", text)) == {(" ", " JST")}


def test_batches_are_found_by_words_in_any_order_and_an_address(host, tab, admins_tab):
    def found(searcher, url, text):
        rows = searcher.open(url).submit("Search", q=text).rows
        return [row[0].partition(" …")[0] for row in rows]

    logins.write_owner(host, "", "user-1")
    host.add_batch(title="Northern port dues")
    host.add_batch(title="Canal dues")
    host.add_batch(title="Southern port dues", user_id="user-2")
    assert found(tab, "/api/batches/", "DUES port") == ["Northern port dues"]
    assert found(tab, "/api/batches/", '"dues port"') == ["No batches to show."]
    by_address = found(admins_tab, "/admin/batches/batch/", "port owner@example.com")
    assert by_address == ["Northern port dues"]


def test_a_key_is_found_in_any_case_and_its_row_names_batch_owner_and_date(host, admins_tab):
    logins.write_owner(host, "", "user-1")
    created = datetime(2026, 3, 1, 12, tzinfo=UTC)
    keys = ({"item_key": key, "status": "pending"} for key in ("McAdam-Öl", "McAdam-Öl-2", "acme"))
    host.add_batch(*keys, title="Ports", created_at=created)
    for typed, key in (("mcadam-öl", "McAdam-Öl"), ("ACME", "acme")):
        ((_, item, _, _, batch),) = admins_tab.open(f"{ITEMS}?q={typed}").rows
        assert item == key
        assert batch == "Ports owner@example.com (unverified) created 2026-03-01 12:00 UTC"


def test_groups_of_a_score_stand_in_its_order(sqlite_host, tab):
    pairs = zip((9, 10, 10, 7), "ABBC", strict=True)
    sqlite_host.add_batch(*reports(*(f"Score: {n}\nTown: {town}" for n, town in pairs)), id="b")
    assert [row[0] for row in tab.open_items("b", group_by="Score").rows] == ["7", "9", "10"]
    assert tab.open_items("b", group_by="Town").rows[0][0] == "B"


def test_a_page_past_the_end_says_so(sqlite_host, tab):
    add_reviews(sqlite_host)
    assert "past the end" in tab.open("/api/batches/?offset=99").text
    assert "past the end" in tab.open_items("b", offset=99).text
    assert len(tab.click("First").rows) == 22


def test_a_name_is_shown_without_a_querys_quotation_marks(sqlite_host, tab):
    sqlite_host.add_batch(*reports(*(f"Plant and tools: ${n}M" for n in range(1, 9))), id="b")
    tab.open_items("b", columns='number("Plant and tools")')
    assert tab.headings[-1] == "number(Plant and tools)"
    assert '"' not in tab.text
    assert tab.submit("Apply", group_by='"Plant and tools"').headings[0] == "Plant and tools"
