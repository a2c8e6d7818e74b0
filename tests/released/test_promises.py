"""Programs keep working, and stored data keeps opening.

`site-1.sql` is a dump of a site database as the first release wrote it.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from batch_reader.demo import logins
from batch_reader.demo.rows import verdict
from tests.support.factories import SCOPE
from tests.support.hosts import failed
from tests.support.programs import cli, run
from tests.support.sites import serve, session_at

HERE = Path(__file__).parent
BATCH = "id title thread_id subagent_type status total_items created_at updated_at completed_at url"
ROW = "id batch_id position item_key status acceptance attempt stop_reason result_truncated url"
ROUTE_FIELDS = {
    "?thread=thread-1&status=completed&limit=1": f"{BATCH} summary_url items_url jsonl_url csv_url",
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


def add_the_batch(host):
    unmet = {"result": "a report", "acceptance_verdict": verdict({"a": False})}
    host.add_batch(unmet, failed("Timed out"), id="b")


def test_a_program_for_the_first_release_runs(host):
    add_the_batch(host)
    done = run(sys.executable, HERE / "program_1.py", DATABASE_URL=host.url)
    assert done.stdout.splitlines() == [
        "not_found",
        "read-only",
        '\ufeff"position" item_key status acceptance id batch_id attempt model_name result_preview '
        "result_truncated error stop_reason token_usage acceptance_criteria started_at "
        "completed_at created_at updated_at acceptance_verdict result",
    ], done.stderr


@pytest.mark.once
def test_a_program_for_the_second_release_runs(sqlite_host, tmp_path):
    reports = {
        "alder": "Risk: high\nCost: $5M\n\nThey sued it.\n\n## Conclusion\n\nReplace.",
        "birch": "Risk: low\nCost: $2M\nSince: 2024-05-01\nStatus: open\n\n## 结论\n\n保留。",
        "cedar": '{"risk": "High", "cost": "$1.2B"}',
    }
    items = [{"item_key": key, "result": text} for key, text in reports.items()]
    items[2]["stop_reason"] = "turn_capped"
    items += [failed("Timed out", item_key="delta", attempt=3), {"result": "Nothing."}]
    sqlite_host.add_batch(*items, id="new", title="The new run")
    earlier = ({"item_key": key, "result": "Risk: low"} for key in ("alder", "birch", "gone"))
    sqlite_host.add_batch(*earlier, id="old", title="The old run")
    logins.write_owner(sqlite_host, "", SCOPE.user_id)
    site = {"DATABASE_URL": sqlite_host.url, "HOME": tmp_path}
    with serve(**site) as (url, _):
        done = run(sys.executable, HERE / "program_2.py", url, logins.TOKEN, cwd=tmp_path, **site)
    assert done.stdout == "done\n", done.stderr


@pytest.mark.once
def test_the_first_releases_site_opens_whole_and_its_routes_keep_their_fields(
    sqlite_host, tmp_path
):
    add_the_batch(sqlite_host)
    with closing(sqlite3.connect(tmp_path / "site.sqlite3")) as stored:
        stored.executescript((HERE / "site-1.sql").read_text())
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
