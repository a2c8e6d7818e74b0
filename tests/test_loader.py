"""Exports, loaded in this process and read through the tools."""

import codecs
import json
import sqlite3
import stat
import tempfile
import tracemalloc
from contextlib import contextmanager

import pytest

from batch_reader.loader import lines, tables
from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.load import load
from batch_reader.service import Scope
from batch_reader.service.columns.built_in import BUILT_IN
from tests.support import corpus as recorded
from tests.support.exports import EXPORTS, line, write_export
from tests.support.hosts import all_rows, call, read_to_the_end, reading

OF_FILES = Scope("default", "default")
COLUMNS = [column.name for column in BUILT_IN]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where the loader makes its folders."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@contextmanager
def loaded(*paths):
    exports = load(paths)
    with reading(exports.database):
        yield exports.batches


def answers(batch_id, scope):
    """The summary, the table and every window, without what names the batch."""
    summary = call("summarize_batch", batch_id=batch_id, scope=scope)
    del summary["batch_id"], summary["title"]
    rows = all_rows(batch_id, scope=scope, columns=["position"])
    columns = [all_rows(batch_id, scope=scope, columns=[name]) for name in COLUMNS]
    windows = [read_to_the_end(batch_id, scope=scope, position=at) for (at,) in rows]
    return summary, columns, windows


def answers_from(path):
    with loaded(path) as (batch,):
        return answers(batch.id, OF_FILES)


def refusal(path):
    with pytest.raises(UnreadableExport) as raised:
        load([path])
    return str(raised.value).removeprefix(str(path))


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem[-8:])
def test_an_export_answers_as_its_batch_in_the_database_does(sqlite_corpus, path):
    (batch,) = (each for each in recorded.BATCHES.values() if each["id"] == path.stem)
    # What a file does not hold: the count of items that have no row, and a malformed verdict.
    rows = recorded.json_lines(path.read_bytes())
    sqlite_corpus.execute("UPDATE subagent_batches SET total_items = %s", [len(rows)])
    for row in (each for each in rows if each["acceptance_verdict"] is None):
        sqlite_corpus.execute(
            "UPDATE subagent_batch_items SET acceptance_verdict = NULL WHERE id = %s", [row["id"]]
        )
    assert answers_from(path) == answers(batch["id"], recorded.scope_of(batch))


def as_ascii_with_more_fields(content):
    items = recorded.json_lines(content)
    return "\n".join(json.dumps(it | {"new": [1]}, sort_keys=True) for it in items).encode()


def without_nulls_and_reversed(content):
    items = reversed(recorded.json_lines(content))
    kept = ({name: value for name, value in it.items() if value is not None} for it in items)
    return "\n".join(map(json.dumps, kept)).encode()


def as_on_windows(content):
    return codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n \r\n")


@pytest.mark.parametrize(
    "saved_again", [as_on_windows, as_ascii_with_more_fields, without_nulls_and_reversed]
)
def test_saved_again_it_reads_as_the_clean_one_does(tmp_path, saved_again):
    clean = min(EXPORTS, key=lambda path: path.read_bytes().count(b"\n"))
    (tmp_path / "again.jsonl").write_bytes(saved_again(clean.read_bytes()))
    assert answers_from(tmp_path / "again.jsonl") == answers_from(clean)


def test_what_the_hosts_json_can_hold_is_read(tmp_path):
    odd = line(0, result="a\u2028b\0c\ud800", token_usage={"total_tokens": float("nan")})
    (path := tmp_path / "odd.jsonl").write_text(odd.replace("\\u2028", "\u2028"))
    with loaded(path) as (batch,):
        content, _ = read_to_the_end(batch.id, scope=OF_FILES)
    assert json.loads(content)["result"] == "a\u2028b\0c\ufffd"


def test_three_fields_are_enough_and_what_is_missing_is_named(tmp_path):
    (path := tmp_path / "few.jsonl").write_text(
        '{"item_key": "a", "position": 0, "status": "succeeded"}\n'
        '{"item_key": "b", "position": 1, "status": "succeeded", "result_preview": "Risk: lo"}\n'
        '{"item_key": "c", "position": 3, "status": "running"}\n'
        '{"item_key": "d", "position": 4, "status": "Failed"}\n'
    )
    summary, _, windows = answers_from(path)
    assert (summary["batch_status"], summary["truncated"], len(windows)) == ("paused", 1, 4)
    warnings = " ".join(load([path]).batches[0].warnings)
    for gap in ("skips 1 position", "1 item unfinished", "preview of 1", "leaves out 1"):
        assert gap in warnings
    assert "tokens show as 0" in warnings
    assert "an unknown status, such as 'Failed'" in warnings


def test_a_line_without_a_report_has_none(tmp_path):
    (path := tmp_path / "bare.jsonl").write_text(
        '{"item_key":"a","position":0,"status":"succeeded"}'
    )
    with loaded(path) as (batch,):
        content, _ = read_to_the_end(batch.id, scope=OF_FILES)
        found = call("search_batch_results", scope=OF_FILES, batch_id=batch.id, text="report")
    assert (json.loads(content)["result"], found["matches"]) == (None, [])


def test_each_batch_of_each_file_is_a_batch_of_its_own(tmp_path):
    (tmp_path / "old").mkdir()
    first = write_export(tmp_path / "old/results.jsonl", "First")
    second = write_export(tmp_path / "results.jsonl", "Second")
    (joined := tmp_path / "joined.jsonl").write_text(
        line(0, batch_id="x", result="X") + line(0, batch_id="y", result="Y")
    )
    with loaded(first, second, joined, tmp_path / "old/../results.jsonl") as batches:
        found = [all_rows(batch.id, scope=OF_FILES, columns=["report"]) for batch in batches]
    assert found == [[["First"]], [["Second"]], [["X"]], [["Y"]]]
    assert [batch.title for batch in batches[::2]] == [str(first), "joined.jsonl (x)"]


def test_private_fields_stay_behind_in_a_folder_that_only_we_can_enter(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(line(0, prompt="PRIVATE", lease_owner="PRIVATE"))
    database = load([path]).database
    assert b"PRIVATE" not in database.read_bytes()
    assert stat.S_IMODE(database.parent.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("second_line", "expected"),
    [
        (line(1)[:-20], "one whole JSON object"),
        ("position,item_key,status", "one whole JSON object"),
        ("[" * 100_000, "one whole JSON object"),
        (f"[{line(1).strip()}]", "one JSON object"),
        ('{"item_key": "a", "Risk": "high"}', "missing required field `position`"),
        (line(1, attempt="two"), "$.attempt"),
        (line(1, started_at="10/06/2026"), "$.started_at"),
        (line(1, started_at="0001-01-01T00:00:00+09:00"), "times from the year 1"),
        (line(-1), "$.position"),
        (line(0, item_key="other"), "each position once in a batch, but 0 is repeated"),
        (line(1, item_key="key-0"), "each item_key once in a batch, but 'key-0' is repeated"),
        (line(100_000), "at most 100,000 items"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_line_is_refused_by_its_number(tmp_path, scratch, second_line, expected):
    (path := tmp_path / "bad.jsonl").write_text(f"{line(0)}\n{second_line}")
    message = refusal(path)
    assert message.startswith(", line 3: expected ")
    assert expected in message
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"\n", "the file is empty"),
        (line(0).encode("utf-16"), "UTF-8"),
        (line(0).replace("key-0", "é").encode("cp1252"), "UTF-8"),
        (b"PK\x03\x04\x14\x00", "one whole JSON object"),
    ],
    ids=["empty", "utf-16", "cp1252", "workbook"],
)
def test_a_file_of_another_kind_is_refused(tmp_path, content, expected):
    (path := tmp_path / "other.jsonl").write_bytes(content)
    assert refusal(path).startswith(", line 1: expected ")
    assert expected in refusal(path)


def test_an_endless_line_is_not_read_to_its_end(tmp_path):
    (path := tmp_path / "endless.jsonl").symlink_to("/dev/zero")
    assert refusal(path) == ", line 1: expected one item on a line of at most 16 MB."


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "_BUFFER_BYTES", 2**14)
    path = write_export(tmp_path / "long.jsonl", *["x" * 10_000] * 300)
    tracemalloc.start()
    try:
        load([path])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 10


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path, scratch, monkeypatch):
    monkeypatch.setattr(tables, "_SETTINGS", "PRAGMA max_page_count = 100;")
    with pytest.raises(UnreadableExport, match=r"disk is full\. Set TMPDIR") as raised:
        load([write_export(tmp_path / "big.jsonl", "x" * 10**6)])
    assert isinstance(raised.value.__cause__, sqlite3.OperationalError)
    assert list(scratch.iterdir()) == []
