import csv
import io
from datetime import UTC, datetime

import openpyxl
import pytest

from batch_reader.service.db import scan
from tests.support.corpus import json_lines
from tests.support.hosts import reports
from tests.support.sites import HTML, Markup, body, text_of

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
ASKED = {"columns": ["item_key", "N"], "where": ["N > 1", "status = succeeded"], "sort": "-N"}


def sheet(response):
    return list(openpyxl.load_workbook(io.BytesIO(body(response))).active.iter_rows())


def test_the_exports_are_whole_in_order_and_not_bounded(host, owner, monkeypatch):
    monkeypatch.setattr(scan, "MAX_SCAN_BYTES", 20)
    host.add_batch(*reports(*(f"N: {n}" for n in range(12))), id="b")
    expected = [["item_key", "N"], *([f"key-{n}", str(n)] for n in range(11, 1, -1))]

    def get(route):
        return owner.get(f"/api/batches/b/{route}", ASKED)

    assert get("table/").json()["rows"] == expected[1:]
    assert list(csv.reader(io.StringIO(body(get("table.csv")).decode("utf-8-sig")))) == expected
    assert [list(it.values()) for it in json_lines(body(get("table.jsonl")))] == expected[1:]
    cells = [[cell.value for cell in row] for row in sheet(get("table.xlsx"))]
    assert cells == [
        [*expected[0], "N, as written"],
        *([key, int(n), n] for key, n in expected[1:]),
    ]
    assert [it["position"] for it in json_lines(body(get("results.jsonl")))] == [*range(11, 1, -1)]


def test_a_workbook_keeps_text_as_text(sqlite_host, owner):
    keys = ["0012345", "=1+1", "{=A1}", "https://example.com", "<r><t>x</t></r>", "1e5"]
    long = {"item_key": "long", "result": "x" * 40_000}
    sqlite_host.add_batch(*({"item_key": key} for key in keys), long, id="b")
    _, *rows = sheet(owner.get("/api/batches/b/table.xlsx?columns=item_key,position,report"))
    assert [(key.value.strip(), key.data_type, key.hyperlink) for key, *_ in rows[:-1]] == [
        (key, "s", None) for key in keys
    ]
    assert rows[-1][1].value == 6
    assert rows[-1][2].value.endswith("[cut: table.jsonl has all 40,000 characters]")


def test_a_csv_runs_no_formula_and_keeps_numbers(sqlite_host, owner):
    sqlite_host.add_batch(*reports("N: -1.5", "N: -5+A1"), id="b")
    content = body(owner.get("/api/batches/b/table.csv?group_by=text(N)&columns=sum(N)"))
    assert content.decode("utf-8-sig").splitlines()[1:] == [
        '"-1.5","1","-1.5"',
        '"\'-5+A1","1","-5"',
    ]


@pytest.mark.parametrize("route", ["?", "b/items/?", "b/search/?text=k&", "b/table/?"])
def test_a_list_names_what_it_ignored(sqlite_host, owner, route):
    sqlite_host.add_batch({}, id="b")
    assert owner.get(f"/api/batches/{route}colour=red").json()["ignored"] == ["colour"]
    assert "ignored" not in owner.get(f"/api/batches/{route}format=json").json()


def test_where_title_and_thread_filter_the_lists(host, owner):
    host.add_batch(*reports("N: 1", "N: 2"), id="b", title="Ports")
    host.add_batch(id="c", thread_id="t2")
    for route, name, expected in (
        ("b/items/?where=N>1", "position", [1]),
        ("b/search/?text=n&where=N>1", "position", [1]),
        ("?title=PORT", "id", ["b"]),
        ("?thread_id=t2", "id", ["c"]),
    ):
        assert [it[name] for it in owner.get(f"/api/batches/{route}").json()["results"]] == expected


def test_the_raw_report_is_saved_as_it_is(host, owner):
    host.add_batch({"result": "<script>\r\n# é", "item_key": 'a/b"\r\n'}, {}, id="b")
    response = owner.get("/api/batches/b/items/0/report.md")
    assert response.content.decode() == "<script>\r\n# é"
    assert response["Content-Disposition"] == 'attachment; filename="a-b-report.md"'
    assert owner.get("/api/batches/b/items/1/report.md").status_code == 404


def test_a_workbook_has_real_numbers_and_times(sqlite_host, owner):
    values = [
        "-1.5",
        "0",
        "007",
        "1.50",
        "123456789012",
        "$899M. It is sued",
        "May 2020",
        "May 1850",
    ]
    items = [
        {"result": f"N: {it}", "item_key": str(n), "completed_at": NOON}
        for n, it in enumerate(values)
    ]
    sqlite_host.add_batch(*items, id="b")
    _, *rows = sheet(
        owner.get(
            "/api/batches/b/table.xlsx?columns=N,number(N),date(N),item_key,completed_at,acceptance"
        )
    )
    plain, numbers, dates, keys, times, outcomes = (
        [cell.value for cell in it] for it in zip(*rows, strict=True)
    )
    assert plain == [-1.5, 0, *values[2:]]
    assert numbers == [-1.5, 0, 7, 1.5, 123_456_789_012, 899_000_000, None, None]
    assert [str(each) for each in dates[-2:]] == ["2020-05-01 00:00:00", "1850-05-01"]
    assert (keys[0], times[0], outcomes[0]) == ("0", NOON.replace(tzinfo=None), "no_criteria")


def test_the_longest_cell_that_looks_like_xml_stays_text(sqlite_host, owner):
    sqlite_host.add_batch({"result": f"<r>{'<' * 32_760}</r>"}, id="b")
    assert sheet(owner.get("/api/batches/b/table.xlsx?columns=report"))[1][0].value.startswith(
        "<r><<"
    )


@pytest.mark.parametrize(
    "query",
    [
        "columns=average(N)",
        "group_by=G&sort=G asc",
        "group_by=G&columns=AVG(N)&sort=g desc",
        "group_by=items&sort=-items",
    ],
)
def test_a_page_has_the_rows_of_its_json(sqlite_host, owner, query):
    sqlite_host.add_batch(*reports("G: b\nN: 1", "G: b\nN: 2", "G: a\nN: 6\nItems: 4"), id="b")
    url = f"/api/batches/b/table/?{query}"
    assert owner.get(url, headers=HTML).data["rows"] == owner.get(url).json()["rows"]


def test_every_link_of_a_page_opens_what_it_says(sqlite_host, owner):
    sqlite_host.add_batch({"model_name": "none"}, *[{"model_name": None}] * 2, id="b")
    base = "/api/batches/b/items/"

    def links(query, part):
        page = owner.get(base, query, headers=HTML)
        return list(dict.fromkeys(it for it in Markup(text_of(page)).links if part in it))

    downloads = links({"columns": [f"c{n}" for n in range(20)]}, "titled")
    assert [owner.get(url).status_code for url in downloads] == [200] * 3
    groups = links({"group_by": "model_name"}, "where=")
    assert [len(owner.get(base + url).json()["results"]) for url in groups] == [2, 1]
