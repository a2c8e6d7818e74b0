import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from batch_reader.service.causes.ledger import Ledger
from tests.support.hosts import after, call, read, read_to_the_end
from tests.support.programs import forked_python

LONG = "word " * 8_000


def test_reads_are_one_version_while_the_host_writes_without_pause(host):
    host.add_batch(*[{"result": LONG}] * 60, id="b")
    # Any wait for a reader's lock is an error.
    host.execute("PRAGMA busy_timeout = 0" if host.is_sqlite else "SET lock_timeout = '1ms'")
    choose, code = random.Random(0), Path(__file__).with_name("readers.py").read_text()
    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(forked_python, code, DATABASE_URL=host.url) for _ in range(2)]
        for version in count():
            change = choose.choice(
                [
                    {"status": "succeeded", "attempt": 1, "result": f"{version:07} " * 3_000},
                    {"status": "pending", "attempt": 0, "result": None},
                    {"status": "cancelled", "error": "Cancelled by user"},
                ]
            )
            host.update_item("b", choose.randrange(60), **change)
            if all(reader.done() for reader in readers):
                break
    assert [reader.result().stderr for reader in readers] == ["", ""]
    endings = sum((Counter(json.loads(reader.result().stdout)) for reader in readers), Counter())
    assert endings.keys() - {"restart_required"} == {"whole"}


def test_a_summary_is_one_snapshot(host, monkeypatch):
    host.add_batch(*[{"status": "running"}] * 2_000, {"result": "Grade: B"}, id="b")
    add = Ledger.add

    def while_the_host_finishes_all(*given):
        monkeypatch.undo()
        host.execute("UPDATE subagent_batch_items SET status = 'failed' WHERE position < 2000")
        host.update_item("b", 2_000, result="Risk: low")
        return add(*given)

    monkeypatch.setattr(Ledger, "add", while_the_host_finishes_all)
    during, later = (call("summarize_batch", batch_id="b") for _ in range(2))
    assert during["counts"]["running"] == later["counts"]["failed"] == 2_000
    # One statement is a snapshot by itself. The fields come from a second, after the change.
    assert [it["report_fields"][0]["name"] for it in (during, later)] == ["Grade", "Risk"]


def test_a_read_begun_in_one_process_completes_in_another(host):
    host.add_batch({"result": LONG}, id="b")
    code = """
from batch_reader.standalone import BatchReaderToolkit, Scope
tool = BatchReaderToolkit(scope=Scope("user-1", "thread-1")).get_tools()[-1]
print(tool.invoke({"batch_id": "b"}))
"""
    first = json.loads(forked_python(code, DATABASE_URL=host.url).stdout)
    assert json.loads(read_to_the_end("b", first)[0])["result"] == LONG


def test_a_read_survives_a_migration_and_a_checkpoint(host):
    host.add_batch({"result": LONG}, {}, id="b")
    first = read("b")
    host.execute("ALTER TABLE subagent_batch_items ADD COLUMN novelty text")
    host.update_item("b", 1, status="outcome_unknown")
    if host.is_sqlite:
        assert host.execute("PRAGMA wal_checkpoint(TRUNCATE)") == [
            (0, 0, 0)
        ]  # No reader is in its way.
    assert json.loads(read_to_the_end("b", first)[0])["result"] == LONG
    assert call("summarize_batch", batch_id="b")["counts"]["outcome_unknown"] == 1


def test_prepared_lookups_survive_a_widened_column(postgres_host):
    postgres_host.add_batch({}, id="b")
    before = [read("b") for _ in range(9)]
    postgres_host.execute("ALTER TABLE subagent_batch_items ALTER status TYPE varchar(99)")
    assert [read("b") for _ in range(9)] == before


def test_no_stale_window_is_served_for_a_deleted_batch(host):
    host.add_batch({"result": LONG}, id="b")
    first = read("b")
    host.delete_batch("b")
    assert read("b", **after(first)) == {"status": "not_found"}
