import csv
import io
import json

import pytest
from django.test import AsyncClient, Client

from batch_reader.presentation.exports.files import FAILURE_MARK
from batch_reader.service import NotFound
from batch_reader.service.table import exports
from tests.support import corpus as recorded
from tests.support.sites import body

OWNER = recorded.BATCHES["reports"]
HEADERS = recorded.bearer(OWNER)


def table(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("name", ["texts", "verdicts", "wide"])
def test_the_jsonl_parses_to_the_recorded_values(corpus, name):
    batch = recorded.BATCHES[name]
    response = Client().get(
        f"/api/batches/{batch['id']}/results.jsonl", headers=recorded.bearer(batch)
    )
    expected = recorded.json_lines((recorded.FOLDER / f"exports/{batch['id']}.jsonl").read_bytes())
    assert [json.loads(line) for line in body(response).decode().splitlines()] == expected
    assert response["Content-Type"] == "application/x-ndjson"
    assert response["Content-Disposition"] == f'attachment; filename="{batch["id"]}-results.jsonl"'


def test_no_line_splitter_cuts_a_record(host, owner):
    text = "a\x85b\u2028c\u2029d\x1ce\x0bf\r\n"
    host.add_batch({"result": text}, id="b")
    (line,) = body(owner.get("/api/batches/b/results.jsonl")).decode().splitlines()
    assert json.loads(line)["result"] == text


def test_no_csv_cell_runs_as_a_formula(host, owner):
    formulas = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"]
    host.add_batch(*({"result": text, "item_key": text} for text in formulas), id="b")
    rows = table(body(owner.get("/api/batches/b/results.csv", headers={"Accept": "text/csv"})))
    assert [(row["item_key"], row["result"]) for row in rows] == [(f"'{f}",) * 2 for f in formulas]
    assert rows[0]["acceptance"] == "no_criteria"


def test_text_past_excels_limit_is_cut_and_says_so(host, owner):
    host.add_batch({"result": "x" * 32_767}, {"result": "x" + "🌍" * 20_000}, id="b")
    whole, cut = (row["result"] for row in table(body(owner.get("/api/batches/b/results.csv"))))
    assert whole == "x" * 32_767
    assert 32_765 < len(cut.encode("utf-16-le")) // 2 <= 32_767
    assert cut.endswith("🌍… [cut: results.jsonl has all 20,001 characters]")


def test_filters_apply_across_pages(host, owner, monkeypatch):
    monkeypatch.setattr(exports, "MAX_PAGE_BYTES", 25)
    host.add_batch(
        *({"result": "x" * 10, "acceptance_criteria": [1] * (n % 2)} for n in range(12)), id="b"
    )
    for query, expected in {
        "": range(12),
        "acceptance=unverified": range(1, 12, 2),
        "status=failed": [],
    }.items():
        rows = table(body(owner.get(f"/api/batches/b/results.csv?{query}")))
        assert [int(row["position"]) for row in rows] == list(expected)


@pytest.fixture
def long_export(corpus):
    corpus.add_batch(*[{"result": "early"}] * 1_200, id="b", user_id=OWNER["user_id"])
    return "/api/batches/b/results.jsonl"


def test_wsgi_sends_the_first_bytes_before_the_last_row_is_read(corpus, long_export):
    chunks = iter(Client().get(long_export, headers=HEADERS))
    assert b"early" in next(chunks)
    corpus.update_item("b", 1_199, result="late")
    assert recorded.json_lines(b"".join(chunks))[-1]["result"] == "late"


async def test_asgi_sends_the_first_bytes_before_the_last_row_is_read(corpus, long_export):
    chunks = aiter(await AsyncClient().get(long_export, headers=HEADERS))
    assert b"early" in await anext(chunks)
    corpus.update_item("b", 1_199, result="late")
    assert recorded.json_lines([chunk async for chunk in chunks][-1])[-1]["result"] == "late"


def test_a_failure_in_mid_stream_never_looks_like_a_complete_file(corpus, long_export):
    chunks = iter(Client().get(long_export, headers=HEADERS))
    next(chunks)
    corpus.delete_batch("b")
    assert next(chunks) == FAILURE_MARK
    with pytest.raises(NotFound):
        next(chunks)
