"""What a folder stands for, and that nothing in it is passed over in silence."""

import gzip
import json
import os

import pytest

from batch_reader.loader.formats import reports
from batch_reader.loader.load import load
from tests.loader.steps import chat, folder_of, lines, refusal, request, rows_and_gaps
from tests.support.exports import line, write_export


def test_each_text_file_is_a_report_under_its_path(tmp_path):
    files = {
        "r10.MD": "é\r\n".encode("utf-16"),
        "r9.txt": "é\r\n".encode("utf-8-sig"),
        "old/v1.2.md": b" \n",
        "both.md": b"M",
        "both.txt": b"T",
        "._r9.txt": b"\xff",
        ".git/notes.md": b"Hidden",
    }
    folder = folder_of(tmp_path, files)
    os.mkfifo(folder / "pipe.md")
    assert rows_and_gaps(folder, "item_key", "report") == (
        [["both.md", "M"], ["both.txt", "T"], ["old/v1.2", None], ["r9", "é\n"], ["r10", "é\n"]],
        "",
    )


def test_no_link_leads_out_and_no_report_counts_twice(tmp_path):
    folder = folder_of(tmp_path, {"a.md": b"A", ".store/1": b"B", "../private/c.md": b"C"})
    links = {"latest.md": "a.md", "b.md": ".store/1", "loop": ".", "self.md": "self.md"}
    for name, target in (links | {"c.md": "../private/c.md", "more": "../private"}).items():
        (folder / name).symlink_to(target)
    assert rows_and_gaps(folder, "item_key", "report") == (
        [["a", "A"], ["b", "B"]],
        "Not followed: 2 links out of the folder.",
    )
    (folder / "d.jsonl").symlink_to(write_export(tmp_path / "d.jsonl", "D"))
    assert refusal(folder).startswith("/d.jsonl is a link out of its folder")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.pdf": b""}, " has no results and no reports, at any depth. Passed over: 1 .pdf"),
        ({"a.md": "café".encode("cp1252")}, "/a.md: expected text in UTF-8"),
        ({"a.md": b"x" * 17}, "/a.md: expected a report of at most 16 MB"),
        (dict.fromkeys(("a.md", "b.md", "c.md"), b""), " has too many reports"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(reports, "MB", 1)
    monkeypatch.setattr(reports, "MAX_ITEMS", 2)
    assert refusal(folder_of(tmp_path, files)).startswith(expected)


def test_json_and_markdown_files_are_reports_and_the_readme_is_none(tmp_path):
    files = {
        "a.json": '{\n  "id": 1, "verdict": "keep"\n}',
        "b.json": '{"verdict": "drop", "candidates": "cut o',
        "c.markdown": "Verdict: keep",
        "d/README.md": "Verdict: drop",
        "README.md": "Verdict: none of ours",
    }
    assert rows_and_gaps(folder_of(tmp_path, files), "item_key", "verdict") == (
        [["a", "keep"], ["b", "drop"], ["c", "keep"], ["d/README", "drop"]],
        "",
    )


def test_whatever_is_passed_over_is_counted_by_its_ending(tmp_path):
    files = {"a.md": "A", "b.pdf": "", "c/d.PDF": "", "LICENSE": "", "e.tar.gz": gzip.compress(b"")}
    files["table.jsonl"] = lines({"item_key": "a", "Risk": "high"})
    files["sent.json"] = lines({"messages": [{"role": "user", "content": "PRIVATE"}]})
    folder = folder_of(tmp_path, files)
    assert rows_and_gaps(folder, "item_key") == (
        [["a"]],
        "Passed over: 2 .pdf files, 1 other file, 1 .gz file, 1 .json file, 1 .jsonl file.",
    )
    assert b"PRIVATE" not in load([folder]).database.read_bytes()


def test_shards_count_whatever_their_ending_and_depth(tmp_path):
    files = {
        "a.jsonl": lines(chat("A", key="a")),
        "b.jsonl.gz": gzip.compress(lines(chat("B", key="b"))),
        "c.json": json.dumps([chat("C", key="c")], indent=2),
        "more/d.ndjson": lines(chat("D", key="d")),
        "part.1.gz": gzip.compress(lines(chat("E", key="e"))),
        "f.txt": lines(chat("F", key="f")),
    }
    assert rows_and_gaps(folder_of(tmp_path, files), "report") == (list(map(list, "ABCDEF")), "")


@pytest.mark.parametrize("results", [line(0), lines(chat("A"))], ids=["export", "provider"])
def test_reports_beside_results_are_refused_with_both_ways_on(tmp_path, results):
    message = refusal(folder_of(tmp_path, {"a.md": "A", "all.jsonl": results}))
    assert message.startswith(" could mean its 1 report, such as a.md, or the results in ")
    assert ("name their files" in message, "move the results out" in message) == (True, True)


def test_a_few_notes_beside_many_results_are_counted_and_not_read(tmp_path):
    results = lines(*(chat("Yes", key=f"k{n}") for n in range(20)))
    files = {"out.jsonl": results, "prompt.txt": "PRIVATE", "job.json": '{"id": "batch_1"}'}
    rows, gaps = rows_and_gaps(folder_of(tmp_path, files), "report")
    assert (rows, gaps) == ([["Yes"]] * 20, "Passed over: 1 .json file, 1 .txt file.")


@pytest.mark.parametrize(
    "files",
    [
        {"a.md": b"\xe9", "fine.md": "A", "b/c.txt": b"\xe9"},
        {
            "fine.jsonl": lines(chat("A")),
            "a.jsonl": "no JSON",
            "b.jsonl": lines(chat("B", key="b"), chat("C", key="c"))[:-9],
            "c.json": json.dumps([chat("D", key="d")])[:-9],
            "d.gz": gzip.compress(lines(chat("E", key="e")))[:-9],
            "e.jsonl": lines(request("a"), chat("A")),
        },
    ],
    ids=["reports", "results"],
)
def test_all_unreadable_files_are_named_at_once(tmp_path, files):
    message = refusal(folder_of(tmp_path, files))
    assert {name for name in files if f"/{name}" in message} == {
        name for name in files if "fine" not in name
    }
    assert len(message.splitlines()) == len(files) - 1
