import csv
import io
import json

import openpyxl

from batch_reader.demo.rows import verdict
from tests.pages.reviews import add_reviews, review
from tests.support.hosts import failed, reports


def files_of(tab, count):
    """The rows of the workbook, once the other two files are seen to agree with it."""
    saved = [tab.download(f"Download {count} as {name}") for name in ("Excel", "CSV", "JSONL")]
    headings, *rows = openpyxl.load_workbook(io.BytesIO(saved[0])).active.values
    records = [json.loads(line) for line in saved[2].splitlines()]
    assert next(csv.reader(io.StringIO(saved[1].decode("utf-8-sig")))) == list(headings)
    assert records == [dict(zip(headings, row, strict=True)) for row in rows]
    return records


def test_a_causes_files_have_its_errors_and_no_empty_fields(sqlite_host, either_tab):
    add_reviews(sqlite_host)
    tab = either_tab.open_batch("b")
    tab.open(tab.part("errors").find(".//a").get("href"))
    assert tab.headings == ["#", "item_key", "status", "acceptance"]
    (record,) = files_of(tab, "1 item")
    assert list(record.values()) == [21, "key-21", "failed", "no_criteria", "Timed out"]


def test_the_files_have_what_the_list_shows_and_say_what_they_lack(sqlite_host, tab):
    capped = review(4) | {"stop_reason": "turn_capped"}
    sqlite_host.add_batch(*map(review, range(4)), capped, failed("Not dry"), id="b")
    whole = files_of(tab.open_batch("b"), "6 items")
    assert (whole[4]["report"], whole[5]["error"]) == (capped["result"], "Not dry")
    assert files_of(tab.open_items("b"), "6 items") == whole

    chosen = files_of(tab.open_items("b", q="dry", columns="Cost"), "6 items")
    assert list(chosen[0])[4:] == ["Cost", "match", "stop_reason", "truncated", "error"]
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
