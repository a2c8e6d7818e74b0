"""Programs keep working, and stored data keeps opening.

Each `.sql` file is a dump of stored data in one format version, as the release wrote it.
"""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from batch_reader.demo import logins
from batch_reader.demo.rows import verdict
from tests.support.exports import write_export
from tests.support.hosts import failed
from tests.support.model_server import SECRET, model_server
from tests.support.programs import cli, command_code, run, with_langchain
from tests.support.sites import serve, session_at, with_logins

HERE = Path(__file__).parent
BATCH = "id title thread_id subagent_type status total_items created_at updated_at completed_at url"
ROW = "id batch_id position item_key status acceptance attempt stop_reason result_truncated url"
ROUTE_FIELDS = {
    "?thread_id=thread-1&status=completed&limit=1": f"{BATCH} summary_url items_url "
    "jsonl_url csv_url",
    "b/": BATCH,
    "b/summary/": "batch_id title batch_status total_items counts acceptance retried truncated "
    "token_usage unmet_criteria errors omitted",
    "b/search/?text=report": "position item_key field count snippet offsets revision url",
    "b/items/?status=failed&acceptance=no_criteria&truncated=false&cursor=0": f"{ROW} preview",
    "b/items/0/": f"{ROW} result error acceptance_criteria acceptance_verdict model_name "
    "token_usage started_at completed_at created_at updated_at revision total_chars window_url "
    "previous_url next_url",
    "b/items/0/window/?max_chars=9": "status position next_position revision offset next_offset "
    "total_chars content",
}


def restore(dump, path):
    with closing(sqlite3.connect(path)) as stored:
        stored.executescript((HERE / dump).read_text())


def add_the_batch(host):
    unmet = {"result": "a report", "acceptance_verdict": verdict({"a": False})}
    host.add_batch(unmet, failed("Timed out"), id="b")


@pytest.mark.once
def test_a_program_that_follows_the_docs_runs(host, tmp_path):
    reports = {
        "alder": "Risk: high\nCost: $5M\n\nThey sued it.\n\n## Conclusion\n\nReplace.",
        "birch": "Risk: low\nCost: $2M\nSince: 2024-05-01\nStatus: open\n\n## 结论\n\n保留。",
        "cedar": '{"risk": "High", "cost": "$1.2B"}',
    }
    items = [{"item_key": key, "result": text} for key, text in reports.items()]
    items[2]["stop_reason"] = "turn_capped"
    items.append(failed("Timed out", item_key="delta", attempt=3))
    items.append({"result": "Nothing.", "acceptance_verdict": verdict({"a": False})})
    host.add_batch(*items, id="new", title="The new run")
    earlier = ({"item_key": key, "result": "Risk: low"} for key in ("alder", "birch", "gone"))
    host.add_batch(*earlier, id="old", title="The old run")
    site = with_logins(host, tmp_path)
    with serve(**site) as (url, _):
        done = run(sys.executable, HERE / "program.py", url, logins.TOKEN, cwd=tmp_path, **site)
    assert done.stdout == "done\n", done.stderr


@pytest.mark.once
def test_a_site_of_format_1_opens_whole_and_its_routes_keep_their_fields(sqlite_host, tmp_path):
    add_the_batch(sqlite_host)
    restore("site-1.sql", tmp_path / "site.sqlite3")
    site = {"DATABASE_URL": sqlite_host.url, "HOME": tmp_path}
    with serve(**site) as (url, _):
        with session_at(url, "linked", "released-linked") as owner:
            for route, fields in ROUTE_FIELDS.items():
                answer = owner.get(f"{url}/api/batches/{route}").json()
                assert set(fields.split()) <= answer.get("results", [answer])[0].keys(), route
        for name, expected in {"root": [200] * 3, "support": [200, 403, 403]}.items():
            with session_at(url, name, f"released-{name}") as staff:
                pages = ("batches/batch", "batches/batchitem", "batch_reader/ownerlink")
                got = [staff.get(f"{url}/admin/{it}/", allow_redirects=False) for it in pages]
                assert [response.status_code for response in got] == expected
    code = (
        "print(*HostAccount.objects.all(), *sorted(User.objects.get(id=3).get_all_permissions()))"
    )
    shown = cli("manage", "shell", "-v0", "-c", code, **site)
    assert shown.stdout == "user-2 batch_reader.view_ownerlink batches.view_batchitem\n"
    assert '"host_user_id": "user-1"' in cli("manage", "dumpdata", **site).stdout
    assert cli("manage", "makemigrations", "--check", "--dry-run", **site).returncode == 0


def test_answers_of_format_1_are_not_paid_for_again(tmp_path, monkeypatch):
    restore("answers-1.sql", tmp_path / "answers.sqlite3")
    file = write_export(tmp_path / "a.jsonl", "The port was sued twice.", "All is well.")
    with model_server() as server:
        # The model's address is part of an answer's key. So it is fixed, and our server its proxy.
        monkeypatch.setenv("OPENAI_API_BASE", "http://model.invalid/v1")
        monkeypatch.setenv("OPENAI_PROXY", server.url.removesuffix("/v1"))
        monkeypatch.setenv("OPENAI_API_KEY", SECRET)

        def rows(*question):
            words = ("ask", file, *question, "--model", "openai:m", "--json")
            return json.loads(with_langchain.run(command_code(), *words, HOME=tmp_path).stdout)[
                "rows"
            ]

        assert rows("Sued?", "--choice", "yes", "--choice", "no") == [
            ["key-0", "yes", "The port was sued twice."],
            ["key-1", None, None],
        ]
        assert rows("How often?")[0] == ["key-0", "twice", "The port was sued twice."]
        assert server.count == 0
        rows("A new question?")
        assert server.count == 2
