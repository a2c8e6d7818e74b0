"""Exports, loaded in this process and read through the tools."""

import codecs
import gzip
import io
import json
import os
import sqlite3
import stat
import tracemalloc
from contextlib import closing

import pandas
import pytest

from batch_reader.loader import database, opening, records
from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.load import load
from batch_reader.service.query.built_in import BUILT_IN
from tests.loader.steps import OF_FILES, PROVIDERS, loaded, refusal
from tests.support import corpus as recorded
from tests.support.exports import EXPORTS, line, write_export
from tests.support.hosts import all_rows, call, read_to_the_end

COLUMNS = [column.name for column in BUILT_IN]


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
    summary, *rest = answers_from(path)
    assert bool(summary.pop("gaps", None)) == (rows[-1]["position"] >= len(rows))
    assert (summary, *rest) == answers(batch["id"], recorded.scope_of(batch))


def as_ascii_with_more_fields(content):
    items = recorded.json_lines(content)
    return "\n".join(json.dumps(it | {"new": [1]}, sort_keys=True) for it in items).encode()


def without_nulls_and_reversed(content):
    items = reversed(recorded.json_lines(content))
    kept = ({name: value for name, value in it.items() if value is not None} for it in items)
    return "\n".join(map(json.dumps, kept)).encode()


def as_on_windows(content):
    return codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n \r\n")


def as_by_powershell(content):
    return json.dumps(recorded.json_lines(content), indent=4).encode("utf-16")


def indented_and_packed(content):
    items = recorded.json_lines(content)
    return gzip.compress("\n".join(json.dumps(item, indent=2) for item in items).encode())


@pytest.mark.parametrize(
    "saved_again",
    [
        as_on_windows,
        as_ascii_with_more_fields,
        without_nulls_and_reversed,
        as_by_powershell,
        indented_and_packed,
    ],
)
def test_saved_again_it_reads_as_the_clean_one_does(tmp_path, saved_again):
    clean = min(EXPORTS, key=lambda path: path.read_bytes().count(b"\n"))
    (tmp_path / "again.jsonl").write_bytes(saved_again(clean.read_bytes()))
    assert answers_from(tmp_path / "again.jsonl") == answers_from(clean)


@pytest.mark.filterwarnings("ignore:.*epoch")
def test_saved_by_pandas_it_reads_as_the_clean_one_does(tmp_path):
    tokens = {"input_tokens": 3, "output_tokens": 4, "total_tokens": 7}
    times = {"started_at": "2026-01-02T03:04:05.678+00:00", "completed_at": "2026-01-02T03:05:00Z"}
    times |= dict.fromkeys(("created_at", "updated_at"), times["started_at"])
    first = line(0, item_key="17", result="5", token_usage=tokens, **times)
    second = line(1, item_key="18", status="failed", result=None, error="Oh", **times)
    (path := tmp_path / "a.jsonl").write_text(first + second)
    clean = answers_from(path)
    frame = pandas.read_json(io.StringIO(first + second), lines=True).astype({"position": float})
    frame.loc[0, "token_usage"].update(total_tokens=7.0)
    with_nan = "\n".join(json.dumps(row, default=str) for row in frame.to_dict("records"))
    for again in (frame.to_json(orient="records", lines=True, date_format="epoch"), with_nan):
        path.write_text(again)
        assert answers_from(path) == clean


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
    assert summary["gaps"] == (
        "The file skips 1 position, so it may be part of a batch. "
        "The file was saved with 1 item unfinished. A status such as 'Failed' is not known. "
        "Only a preview stands for the report of 1 item. "
        "No line has attempt, result, result_truncated, token_usage."
    )


def test_a_table_says_what_its_file_and_its_baseline_lack(tmp_path):
    (new := tmp_path / "new.jsonl").write_text(line(0, token_usage="many"))
    (old := tmp_path / "old.jsonl").write_text(line(1))
    with loaded(new, old) as (ours, theirs):
        table = call(
            "tabulate_batch", scope=OF_FILES, batch_id=ours.id, baseline_batch_id=theirs.id
        )
    assert table["gaps"].startswith(
        "Token counts are missing from 1 item. In the other batch: The file skips 1 position"
    )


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


def test_the_excerpts_that_an_item_cites_are_kept():
    path = PROVIDERS / "deerflow-later.jsonl"
    with closing(sqlite3.connect(load([path]).database)) as copy:
        query = "SELECT result_artifact FROM subagent_batch_items ORDER BY position LIMIT 2"
        (first,), (second,) = copy.execute(query)
    given = recorded.json_lines(path.read_bytes())[0]["result_artifact"]
    assert (json.loads(first), second) == (given, None)


def test_private_fields_stay_behind_in_a_folder_that_only_we_can_enter(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(line(0, prompt="PRIVATE", lease_owner="PRIVATE"))
    copy = load([path]).database
    assert b"PRIVATE" not in copy.read_bytes()
    assert stat.S_IMODE(copy.parent.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("second_line", "expected"),
    [
        (line(1)[:-20], "whole JSON objects"),
        ("position,item_key,status", "whole JSON objects"),
        ("[" * 100_000, "whole JSON objects"),
        (f"[{line(1).strip()}]", "one JSON object"),
        ('{"item_key": "a", "Risk": "high"}', "missing required field `status`"),
        (line(1, attempt="two"), "$.attempt"),
        (line(1, started_at="10/06/2026"), "$.started_at"),
        (line(1, started_at="0001-01-01T00:00:00+09:00"), "times in the years 1 to"),
        (line(-1), "$.position"),
        (line(0, item_key="other"), "each position once in a batch, but 0 is repeated"),
        (line(1, item_key="key-0"), "each key once in a batch, but 'key-0' is repeated"),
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
        (b"\n", "line 1: expected results, but the file is empty"),
        (line(0).replace("key-0", "é").encode("cp1252"), "line 1: expected text in UTF-8"),
        (b'{"item_key": "a", "result_truncated": false}', "missing required field `status`"),
        (b"# A report", "name their folder"),
        (b"PK\x03\x04\x14\x00", "is a workbook"),
        (b"SQLite format 3\0", "name it in BATCH_READER_DATABASE_URL"),
        (gzip.compress(b"{}", mtime=0)[:-4], "cannot be unpacked"),
        (gzip.compress(b"\n" * 501_000, mtime=0), "holds over 500 MB. Unpack it"),
        (b"[\n" + b" " * 100_000 + b"]", "of at most 100 MB"),
    ],
    ids=["empty", "cp1252", "part", "report", "workbook", "database", "cut", "packed", "array"],
)
def test_another_kind_or_size_of_file_is_refused(tmp_path, monkeypatch, content, expected):
    monkeypatch.setattr(records, "MB", 1_000)
    monkeypatch.setattr(opening, "MB", 1_000)
    (path := tmp_path / "other.jsonl").write_bytes(content)
    assert expected in refusal(path)


def test_an_endless_line_is_not_read_to_its_end(tmp_path):
    (path := tmp_path / "endless.jsonl").symlink_to("/dev/zero")
    assert refusal(path) == ", line 1: expected one item on a line of at most 16 MB."


def test_blank_lines_are_not_read_to_their_end(tmp_path):
    (path := tmp_path / "blank.jsonl.gz").write_bytes(gzip.compress(b"\n" * 3_000_000))
    assert refusal(path) == ", line 1000001: expected at most 1,000,000 lines."


def test_names_that_are_not_utf_8_are_still_two_batches(tmp_path):
    paths = [write_export(tmp_path / os.fsdecode(name), "A") for name in (b"\xe8", b"\xe9")]
    assert len({batch.id for batch in load(paths).batches}) == 2


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_BUFFER_BYTES", 2**14)
    path = write_export(tmp_path / "long.jsonl", *["x" * 10_000] * 300)
    tracemalloc.start()
    try:
        load([path])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 10


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path, scratch, monkeypatch):
    monkeypatch.setattr(database, "_SETTINGS", "PRAGMA max_page_count = 100;")
    with pytest.raises(UnreadableExport, match=r"disk is full\. Set TMPDIR") as raised:
        load([write_export(tmp_path / "big.jsonl", "x" * 10**6)])
    assert isinstance(raised.value.__cause__, sqlite3.OperationalError)
    assert list(scratch.iterdir()) == []
