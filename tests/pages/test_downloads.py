import csv
import io
import json
import re
from collections import Counter
from datetime import datetime

import openpyxl

from batch_reader.demo.rows import verdict
from tests.pages.reviews import add_reviews, review
from tests.support.hosts import failed, reports, table
from tests.support.sites import body


def files_of(tab, count):
    """The rows of the JSONL, once the other two files are seen to agree with it."""
    saved = [tab.download(f"Download {count} as {name}") for name in ("Excel", "CSV", "JSONL")]
    headings, *rows = openpyxl.load_workbook(io.BytesIO(saved[0])).active.values
    records = [json.loads(line) for line in saved[2].splitlines()]
    assert next(csv.reader(io.StringIO(saved[1].decode("utf-8-sig")))) == list(records[0])
    names = [heading.removesuffix(", as written") for heading in headings]  # The later one counts.
    assert records == [dict(zip(names, row, strict=True)) for row in rows]
    return records


def test_a_causes_files_have_its_errors_and_no_empty_fields(sqlite_host, either_tab):
    add_reviews(sqlite_host)
    tab = either_tab.open_batch("b")
    tab.open(tab.part("errors").find(".//a").get("href"))
    assert tab.headings == ["#", "item_key", "status"]
    (record,) = files_of(tab, "1 item")
    assert list(record.values()) == [21, "key-21", "failed", "Timed out"]


def test_the_files_have_what_the_list_shows_and_say_what_they_lack(sqlite_host, tab):
    capped = review(4) | {"stop_reason": "turn_capped"}
    sqlite_host.add_batch(*map(review, range(4)), capped, failed("Not dry"), id="b")
    whole = files_of(tab.open_batch("b"), "6 items")
    assert (whole[4]["report"], whole[5]["error"]) == (capped["result"], "Not dry")
    assert files_of(tab.open_items("b"), "6 items") == whole

    chosen = files_of(tab.open_items("b", q="dry", columns="Cost"), "6 items")
    assert list(chosen[0])[3:] == ["Cost", "match", "stop_reason", "truncated", "error"]
    assert "6 items, without the reports: Excel CSV JSONL Only Excel keeps the notes." in " ".join(
        tab.text.replace("CSV", " CSV ").split()
    )


def test_a_list_of_unmet_criteria_names_them(sqlite_host, tab):
    judged = {"acceptance_verdict": verdict({"Has a title": True, "Cites a source": False})}
    sqlite_host.add_batch(review(0) | judged, review(1), id="b")
    of_the_cause = tab.open_batch("b").part("unmet").find(".//a").get("href")
    for url in (of_the_cause, "?acceptance=does_not_hold&columns=Cost"):
        (row,) = tab.open(url).rows
        (record,) = files_of(tab, "1 item")
        assert row[4] == record["unmet_criteria"]
        assert ("Cites a source" in row[4], "Has a title" in row[4]) == (True, False)


def test_the_sites_csv_is_whole_and_its_workbook_says_what_it_cut(sqlite_host, tab):
    sqlite_host.add_batch(*reports("x" * 40_000), id="b")
    assert b"x" * 40_000 in tab.open_batch("b").download("Download 1 item as CSV")
    book = openpyxl.load_workbook(io.BytesIO(tab.download("Download 1 item as Excel")))
    assert dict(book["Notes"].values)["cut_cells"].startswith("Cut to Excel's limit: 1.")


def workbook_of(client, **query):
    return openpyxl.load_workbook(io.BytesIO(body(client.get("/api/batches/b/table.xlsx", query))))


def test_a_workbook_has_what_a_field_counts_as_and_then_its_text(host, owner):
    rows = [
        ("$899M. Granite Marine is being sued", "Medium - sued", "March 2020", "Dry"),
        ("about $1.2B [1]", "medium", "2021-05-04", "Wet in spring, and dry after it"),
        ("$1M", "medium", "2019-01-02", "Flooded twice since the dam was opened"),
        ("not published", "Moderate", "unknown", "Nobody knows"),
        ("$100M", "low", "2018-07-01", "The survey is still to come"),
    ]
    form = "Revenue: {}\nRisk: {}\nFounded: {}\n\n## Site\n\n{}"
    host.add_batch(*reports(*(form.format(*row) for row in rows)), id="b")
    book = workbook_of(owner, columns="Revenue as Sales,Risk,Founded,Site,item_key")
    headings, first, *rest = book.active.values
    assert dict(zip(headings, first, strict=True)) == {
        **{"Sales": 899_000_000, "Risk": "medium", "Founded": datetime(2020, 3, 1)},  # noqa: DTZ001
        **{"Site": "Dry", "item_key": "key-0", "Sales, as written": rows[0][0]},
        **{"Risk, as written": "Medium - sued", "Founded, as written": "March 2020"},
    }
    sales, risks, *_ = zip(first, *rest, strict=True)
    assert sum(filter(None, sales)) == table("b", columns="sum(Revenue)")["rows"][0][1]
    assert Counter(risks) == dict(table("b", group_by="Risk")["rows"])
    assert ("read_as", "“Revenue” is read as: number in $.") in book["Notes"].values
    as_written = workbook_of(owner, columns="text(Revenue)").active.values
    assert list(as_written)[:2] == [("text(Revenue)",), (rows[0][0],)]


def test_a_workbooks_column_keeps_to_the_unit_of_the_findings(sqlite_host, owner):
    sqlite_host.add_batch(*reports("Cost: $1", "Cost: $3", "Cost: €9"), id="b")
    assert list(workbook_of(owner, columns="Cost").active.values) == [
        ("Cost ($)", "Cost, as written"),
        *((1, "$1"), (3, "$3"), (None, "€9")),
    ]


def test_all_twenty_fields_fit_twice_and_so_do_a_baselines(sqlite_host, owner):
    names = [f"Part {letter}" for letter in "ABCDEFGHIJKLMNOPQRS"]
    for batch_id, cost in (("b", 1), ("old", 2)):
        sqlite_host.add_batch(
            *reports("".join(f"{name}: ${cost}M\n" for name in names)), id=batch_id
        )
    book = workbook_of(owner, columns=[*names, "baseline.Part A"], baseline_batch_id="old")
    assert list(book.active.values)[1] == (*[10**6] * 19, 2 * 10**6, *["$1M"] * 19, "$2M")


def test_each_view_gets_a_file_name_of_its_own_and_a_cause_is_named(sqlite_host, tab):
    add_reviews(sqlite_host, title="Sites")
    of_the_cause = tab.open_batch("b").part("errors").find(".//a").get("href")
    names = []
    for url in (
        "items/?where=Cost>5M",
        "?where=Cost<5M",
        "?columns=Risk",
        "?group_by=Risk",
        of_the_cause,
    ):
        response = tab.client.get(tab.open(url).link("Download"))
        names.append(re.search('"(.*)"', response["Content-Disposition"])[1])
        notes = openpyxl.load_workbook(io.BytesIO(body(response)))["Notes"].values
    assert len(set(names)) == 5
    assert [re.sub("-[0-9a-f]{4}-table.xlsx", "", name) for name in names[2:]] == [
        "sites",
        "sites-by-risk",
        "sites-timed-out",
    ]
    assert ("cause", "Timed out") in notes
