import csv
import io
import json

import pytest

from batch_reader.service.table import exports
from tests.support.hosts import Verbatim, read
from tests.support.programs import cli
from tests.support.sites import HTML, Markup, body
from tests.support.tabs import words_in

REPORT = "Fines reached 40[citation:1](#knowledge-a)[2](#knowledge-b)[3](#knowledge-gone)."
SOURCES = [
    {
        "id": "b",
        "text": "<script>Second</script>\x1b[2J",
        "pages": [0, True, "3", 4],
        "key": "SECRET",
    },
    {
        "id": "a",
        "text": "First",
        "document_name": "Handbook",
        "dataset_name": "Law",
        "pages": [7, 2],
    },
    {"id": "no text"},
]
ARTIFACT = {"knowledge_sources": {"version": 1, "omitted_count": 2, "sources": SOURCES}}


@pytest.fixture
def citing(host):
    host.add_batch({"result": REPORT, "result_artifact": ARTIFACT}, id="b")
    return host


def exported(client):
    return json.loads(body(client.get("/api/batches/b/results.jsonl")))


def test_a_citation_leads_to_its_excerpt(citing, either_tab):
    tab = either_tab.open_items("b")
    assert words_in(tab.all("br-preview")[0]) == "Fines reached 40[1][2][3]."
    assert words_in(tab.click("key-0").all("br-report")[0]) == "Fines reached 40[1][2][3]."
    first, second = (words_in(tab.part(tab.link(label)[1:])) for label in ("[1]", "[2]"))
    assert first == "[1] Handbook, pages 2, 7 (Law) First"
    assert second.startswith("[2] An unnamed document, page 4 <script>Second")
    assert "DeerFlow did not keep 2 more excerpts." in tab.text


def test_only_the_hosts_fields_are_shown_and_they_stay_text(citing, owner):
    page = owner.get("/api/batches/b/items/0/", headers=HTML).text
    answer = owner.get("/api/batches/b/items/0/").json()
    printed = cli("show", "b", "key-0", DATABASE_URL=citing.url).stdout
    assert "Excerpt #knowledge-a: Handbook, pages 2, 7 (Law)\nFirst" in printed
    assert [excerpt["id"] for excerpt in answer["excerpts"]] == ["b", "a"]
    assert "SECRET" not in page + printed + str(answer)
    assert ("\x1b" in printed, list(Markup(page).live_parts())) == (False, [])
    assert "Handbook" not in read("b")["content"]


def test_exports_keep_the_artifact_as_the_hosts_own_export_does(citing, owner):
    assert exported(owner)["result_artifact"] == ARTIFACT
    content = body(owner.get("/api/batches/b/results.csv")).decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(content))
    assert json.loads(row["result_artifact"]) == ARTIFACT
    citing.add_batch({"result_artifact": None}, id="plain")
    assert b"result_artifact" not in body(owner.get("/api/batches/plain/results.csv"))


def test_excerpts_count_toward_the_size_of_an_exports_page(host, owner, monkeypatch):
    monkeypatch.setattr(exports, "MAX_PAGE_BYTES", 100)
    host.add_batch(*[{"result_artifact": ARTIFACT}] * 3, id="b")
    assert len(list(owner.get("/api/batches/b/results.jsonl"))) == 3


def test_an_older_host_goes_on_without_them(citing, tab):
    citing.execute("ALTER TABLE subagent_batch_items DROP COLUMN result_artifact")
    assert "result_artifact" not in exported(tab.client)
    assert tab.open("/api/batches/b/items/0/").part("excerpts") is None
    assert "Fines reached 40[1][2][3]." in tab.text


@pytest.mark.parametrize(
    "stored",
    ["7", '"text"', '{"knowledge_sources": []}', '{"knowledge_sources": {"sources": [1, null]}}'],
)
def test_a_malformed_artifact_shows_nothing(host, tab, stored):
    host.add_batch({"result": REPORT, "result_artifact": Verbatim(stored)}, id="b")
    assert tab.open("/api/batches/b/items/0/").part("excerpts") is None
    assert exported(tab.client)["result_artifact"] == json.loads(stored)
