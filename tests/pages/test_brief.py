import io
import json
import re
from html import escape

import openpyxl
import pytest

from batch_reader.service.summary import findings
from batch_reader.tools import BatchReaderToolkit
from tests.pages.reviews import add_reviews
from tests.support.factories import SCOPE
from tests.support.hosts import failed, reports
from tests.support.programs import cli
from tests.support.sites import body

HOSTILE = ("<script>alert(1)</script>", '=HYPERLINK("x")', "</style><img src=//x.example>")


def sheets_of(content):
    return {
        sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(content))
    }


def words_of(content):
    body = content.decode().partition("<body>")[2]
    return " ".join(re.sub("<[^>]*>", " ", body).split())


def test_the_page_has_the_findings_and_the_causes_and_loads_nothing(host, either_tab):
    add_reviews(host)
    page = either_tab.open_batch("b").download("Download a brief")
    assert "Risk low 12 57% medium 4 19% High 4 19%" in words_of(page)
    assert re.search(r"Why items failed .* 1 item #21", words_of(page))
    assert not re.search(rb"<script|<link|href=|src=|url\(|@import", page)


def test_the_workbook_has_findings_typed_items_causes_and_notes(sqlite_host, tab):
    add_reviews(sqlite_host)
    book = sheets_of(tab.open_batch("b").download("Download a brief as a workbook"))
    assert list(book) == ["Findings", "Items", "Causes", "Notes"]
    assert {("Risk", "low", 12, None), ("Cost ($)", "max", 20, 20_000_000)} <= set(book["Findings"])
    headings, first, *rest = book["Items"]
    assert (dict(zip(headings, first, strict=True))["Cost ($)"], len(rest)) == (1_000_000, 21)
    assert [row[:2] for row in book["Causes"][1:]] == [
        ("failed", 1),
        ("succeeded without the fields", 1),
    ]
    assert ("status: failed", 1) in book["Notes"]


def test_with_nothing_to_count_it_says_so_and_the_workbook_has_the_reports(sqlite_host, tab):
    texts = [f"## Story\n\nThe keeper lit lamp number {number} and slept." for number in range(6)]
    sqlite_host.add_batch(*reports(*texts), id="b")
    words = words_of(tab.client.get("/api/batches/b/brief.html").content)
    assert re.search("No field stands out as the reports’ result.* Story in 100%", words)
    headings, *rows = sheets_of(tab.client.get("/api/batches/b/brief.xlsx").content)["Items"]
    assert [row[headings.index("report")] for row in rows] == texts


def test_the_day_a_file_was_saved_is_not_the_day_its_batch_ran(tmp_path):
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/one.md").write_text("Grade: A")
    assert cli("summary", tmp_path / "reports", "--output", tmp_path / "b.html").returncode == 0
    assert not re.search("Created|Completed", words_of((tmp_path / "b.html").read_bytes()))


def test_a_brief_counts_all_reports_and_says_that_the_batch_goes_on(sqlite_host, tab, monkeypatch):
    monkeypatch.setattr(findings, "MAX_COUNTED_CHARS", 100)
    items = reports(*["Grade: A", "Grade: B"] * 20)
    sqlite_host.add_batch(*items, {"status": "pending"}, id="b", status="running")
    words = words_of(tab.client.get("/api/batches/b/brief.html").content)
    assert "had not ended" in words
    assert "What 40 reports found" in words
    notes = dict(sheets_of(tab.client.get("/api/batches/b/brief.xlsx").content)["Notes"])
    assert "unfinished" in notes


@pytest.mark.parametrize("text", HOSTILE)
def test_stored_text_stays_text(sqlite_host, tab, text):
    items = reports(*[f'{{"Verdict": {json.dumps(value)}}}' for value in (text, "fine")] * 3)
    sqlite_host.add_batch(*items, failed(text, item_key=text), id="b", title=text)
    page = tab.client.get("/api/batches/b/brief.html").content.decode()
    assert text not in page
    assert page.count(escape(text)) >= 3
    book = openpyxl.load_workbook(io.BytesIO(tab.client.get("/api/batches/b/brief.xlsx").content))
    for name in ("Items", "Causes", "Notes"):
        assert text in {cell.value for row in book[name] for cell in row}
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}


def test_the_command_writes_it_and_replaces_nothing(sqlite_host, tmp_path):
    add_reviews(sqlite_host)

    def write(name):
        return cli("summary", "b", "--output", tmp_path / name, DATABASE_URL=sqlite_host.url)

    assert write("brief.HTML").returncode == 0
    assert "Risk low 12" in words_of((tmp_path / "brief.HTML").read_bytes())
    assert "--force" in write("brief.HTML").stderr
    assert "an .html or .xlsx file" in write("brief.pdf").stderr


def test_the_tool_saves_it_only_where_there_is_a_folder(sqlite_host, tmp_path):
    add_reviews(sqlite_host)

    def summarize(name, **options):
        toolkit = BatchReaderToolkit(scope=SCOPE, include=["summarize_batch"], **options)
        return json.loads(toolkit.get_tools()[0].invoke({"batch_id": "b", "save_as": name}))

    folder = tmp_path / "files"
    assert summarize("brief.html")["ignored"] == ["save_as"]
    assert "file" not in summarize("", output_dir=folder)
    assert summarize("brief.csv", output_dir=folder)["status"] == "invalid_request"
    assert not folder.exists()
    answer = summarize("brief.xlsx", output_dir=folder)
    assert (answer["file"], answer["counts"]["failed"]) == (str(folder / "brief.xlsx"), 1)
    assert len(sheets_of((folder / "brief.xlsx").read_bytes())["Items"]) == 23


@pytest.mark.parametrize("built_in", ["status", "item_key", "stop_reason"])
def test_a_named_built_in_column_shifts_no_heading_of_the_workbook(sqlite_host, tab, built_in):
    items = ({"result": f"Score: {n}", "stop_reason": "turn_capped"} for n in (7, 8))
    sqlite_host.add_batch(*items, id="b")
    brief = tab.client.get(f"/api/batches/b/brief.xlsx?fields={built_in},Score")
    headings, first, _ = sheets_of(brief.content)["Items"]
    assert dict(zip(headings, first, strict=True)) == {
        "position": 0,
        "item_key": "key-0",
        "status": "succeeded",
        "Score": 7,
        "stop_reason": "turn_capped",
        "truncated": False,
        "Score, as written": "7",
    }


def test_what_a_pattern_finds_is_a_number_in_a_workbook(sqlite_host, tab):
    sqlite_host.add_batch(*reports("It cost $4M in all.", "It cost $2.5M in all."), id="b")
    column = {"columns": 'extract(report, "cost (\\S+)") as Cost'}
    workbook = body(tab.client.get("/api/batches/b/table.xlsx", column))
    assert sheets_of(workbook)["Batch"] == [
        ("Cost", "Cost, as written"),
        (4_000_000, "$4M"),
        (2_500_000, "$2.5M"),
    ]
