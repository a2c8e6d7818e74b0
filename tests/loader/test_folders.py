"""A folder of reports."""

import os

import pytest

from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.formats import reports
from batch_reader.loader.paths import exports_at
from tests.loader.steps import refusal, rows_and_gaps
from tests.support.exports import write_export


def folder_of(tmp_path, files):
    for name, content in files.items():
        (tmp_path / "reviews" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "reviews" / name).write_bytes(content)
    return tmp_path / "reviews"


def test_each_text_file_is_a_report_under_its_path(tmp_path):
    files = {
        "r10.MD": "é\r\n".encode("utf-16"),
        "r9.txt": "é\r\n".encode("utf-8-sig"),
        "old/v1.2.md": b"",
        "both.md": b"M",
        "both.txt": b"T",
        "data.json": b"{}",
        "._r9.txt": b"\xff",
        ".git/notes.md": b"Hidden",
    }
    folder = folder_of(tmp_path, files)
    os.mkfifo(folder / "pipe.md")
    assert rows_and_gaps(folder, "item_key", "report") == (
        [["both.md", "M"], ["both.txt", "T"], ["old/v1.2", ""], ["r9", "é\n"], ["r10", "é\n"]],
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
    with pytest.raises(UnreadableExport, match=r"d\.jsonl is a link out of its folder"):
        exports_at(folder)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.pdf": b""}, " has no .jsonl file, and no .md or .txt file"),
        ({"a.md": "café".encode("cp1252")}, "/a.md: expected text in UTF-8"),
        ({"a.md": b"x" * 17}, "/a.md: expected a report of at most 16 MB"),
        (dict.fromkeys(("a.md", "b.md", "c.md"), b""), " has too many reports"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(reports, "MB", 1)
    monkeypatch.setattr(reports, "MAX_ITEMS", 2)
    assert refusal(folder_of(tmp_path, files)).startswith(expected)
