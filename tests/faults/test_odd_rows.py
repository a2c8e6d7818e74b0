"""An odd row costs at most that row."""

import logging

import pytest

from batch_reader.tools import BatchReaderToolkit
from tests.support.hosts import Verbatim, all_pages, call, needed_by, read
from tests.support.sites import HTML, ROUTES, body

DEEP = "[" * 600 + "]" * 600
ON_BOTH = {
    "token count": {"token_usage": Verbatim('{"total_tokens": ' + "9" * 4_300 + "}")},
    "deep JSON": dict.fromkeys(("acceptance_criteria", "token_usage"), Verbatim(DEEP)),
}
ON_SQLITE = {
    "bad UTF-8": "result = CAST(x'534543524554ff61' AS TEXT), error = CAST(x'ff' AS TEXT)",
    "bad UTF-8 in a key": "item_key = CAST(x'ff' AS TEXT), token_usage = CAST(x'ff' AS TEXT)",
    "text as a number": "attempt = 'many', result_truncated = 'no'",
    "a BLOB": "result = x'00ff534543524554', status = x'ff', acceptance_criteria = x'ff'",
    "no time": "started_at = 'soon', completed_at = 7, updated_at = ''",
}


def assert_all_goes_on(owner, caplog):
    caplog.set_level(logging.INFO)
    for tool in BatchReaderToolkit().get_tools():
        needed = needed_by(tool, batch_id="b", text="a", preview_chars=9)
        assert call(tool.name, **needed)["status"] == "ok", tool.name
    everything = "?columns=seconds,total_tokens,report_chars,truncated,error&sort=attempt"
    for route in (*ROUTES, f"table/{everything}", f"table.xlsx{everything}"):
        for headers in ({}, HTML):
            response = owner.get(f"/api/batches/b/{route}", headers=headers)
            assert (response.status_code, b"EXPORT FAILED" in body(response)) == (200, False), route
    assert owner.get("/api/batches/", headers=HTML).status_code == 200
    assert "SECRET" not in caplog.text


@pytest.mark.parametrize("odd", ON_BOTH)
def test_odd_json(host, owner, caplog, odd):
    usual = {"result": "a", "token_usage": {"total_tokens": 9}}
    host.add_batch(usual | ON_BOTH[odd], usual, id="b")
    assert_all_goes_on(owner, caplog)


@pytest.mark.parametrize("odd", ON_SQLITE)
def test_what_only_sqlite_can_hold(sqlite_host, owner, caplog, odd):
    sqlite_host.add_batch({"result": "a"}, {"result": "a"}, id="b", status="running")
    sqlite_host.execute(f"UPDATE subagent_batch_items SET {ON_SQLITE[odd]} WHERE position = 0")
    assert_all_goes_on(owner, caplog)


def test_we_take_back_every_cursor_that_we_gave(host, owner):
    host.add_batch({"position": 100_000}, {"position": 100_001}, id="b")
    listed = all_pages("list_batch_items", "items", batch_id="b", limit=1)
    assert [item["position"] for item in listed] == [100_000, 100_001]
    assert read("b", position=100_001)["status"] == "ok"
    assert owner.get(owner.get("/api/batches/b/items/?limit=1").json()["next"]).status_code == 200
