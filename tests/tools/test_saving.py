"""`save_as`, the one place where a tool writes."""

import asyncio
import errno
import json
import threading
from pathlib import Path

import pandas
import pytest

from batch_reader.presentation.exports import saving
from batch_reader.tools import BatchReaderToolkit
from tests.support.factories import SCOPE
from tests.support.graphs import CONTEXT, respond, tool_graph
from tests.support.hosts import reports, table
from tests.support.programs import wait_until


@pytest.fixture
def folder(sqlite_host, tmp_path):
    sqlite_host.add_batch(*reports(*(f"N: ${n}M. {'x' * 500}" for n in range(60))), id="b")
    saving.hourly_bytes.give_back(SCOPE.user_id, 10**12)
    (folder := tmp_path / "files").mkdir()
    return folder


def saver(folder):
    return BatchReaderToolkit(
        scope=SCOPE, output_dir=folder, include=["tabulate_batch"]
    ).get_tools()[0]


def save(folder, name, **asked):
    return json.loads(saver(folder).invoke({"batch_id": "b", "save_as": name, **asked}))


def test_the_whole_table_is_saved_uncut(folder):
    readers = {
        "xlsx": pandas.read_excel,
        "csv": pandas.read_csv,
        "jsonl": lambda it: pandas.read_json(it, lines=True),
    }
    for ending, read in readers.items():
        answer = save(folder, f"高 risk.{ending}", columns=["number(N)", "N"], limit=2)
        assert (len(answer["rows"]), answer["saved_rows"]) == (2, 60)
        frame = read(answer["file"])
        assert (frame["number(N)"].sum(), len(frame["N"][0])) == (1_770_000_000, 505)


def test_it_exists_only_where_there_is_a_folder(folder):
    plain, saves = BatchReaderToolkit(), BatchReaderToolkit(output_dir=folder)
    assert ["save_as" in it.guidance for it in (plain, saves)] == [False, True]
    saving_tools = [tool.name for tool in saves.get_tools() if "save_as" in tool.args]
    assert saving_tools == ["summarize_batch", "tabulate_batch"]
    assert table("b", save_as="a.csv")["ignored"] == ["save_as"]
    assert save(folder, "", limit=1) == table("b", limit=1)
    assert save(folder, "a.csv", offset=1)["ignored"] == ["save_as"]
    assert list(folder.iterdir()) == []


def test_each_scope_can_have_its_own_folder(folder):
    assert save(lambda scope: folder / scope.user_id, "a.csv")["file"] == str(
        folder / "user-1/a.csv"
    )


def test_without_a_fixed_scope_each_user_gets_a_folder_inside(sqlite_host, folder):
    graph = tool_graph(BatchReaderToolkit(output_dir=folder).get_tools())
    users = ("ann", "Ann", "..", "../ann", "a/b", "a-b")
    folders = {}
    for user in users:
        asked = {"batch_id": sqlite_host.add_batch({}, user_id=user), "save_as": "a.csv"}
        answer = json.loads(respond(graph, "tabulate_batch", asked, CONTEXT | {"user_id": user}))
        folders[user] = Path(answer["file"]).resolve().parent
    assert folders["ann"] == folder / "ann"
    assert {path.parent for path in folders.values()} == {folder}
    assert len({path.name.lower() for path in folders.values()}) == len(users)


def test_it_replaces_nothing_and_follows_no_link(folder, tmp_path):
    (folder / "a.csv").write_text("mine")
    (folder / "a-2.csv").symlink_to(tmp_path / "elsewhere")
    assert save(folder, "a.csv")["file"] == str(folder / "a-3.csv")
    assert ((folder / "a.csv").read_text(), (tmp_path / "elsewhere").exists()) == ("mine", False)


def test_a_path_or_an_unknown_ending_is_refused(folder):
    for name in (
        "../a.csv",
        "/tmp/a.csv",
        "a\\b.csv",
        "a.txt",
        ".csv",
        "a\n.csv",
        "a" * 99 + ".csv",
        5,
    ):
        assert save(folder, name)["status"] == "invalid_request"
    assert save(folder, "a.csv", where="N >")["status"] == "invalid_request"
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_SECONDS", "MAX_BYTES_AN_HOUR"])
def test_past_a_limit_it_leaves_no_file_and_names_the_command(folder, monkeypatch, limit):
    monkeypatch.setattr(saving, limit, 0)
    assert "batch-reader table" in save(folder, "a.xlsx")["detail"]
    assert list(folder.iterdir()) == []


def test_a_full_disk_leaves_no_file(folder, monkeypatch):
    def fill_up(draft, file):
        file.write(draft.read(10))
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(saving.shutil, "copyfileobj", fill_up)
    answer = save(folder, "a.csv")
    assert (answer["status"], "ENOSPC" in answer["detail"], [*folder.iterdir()]) == (
        "unavailable",
        True,
        [],
    )


async def test_a_cancelled_call_leaves_no_file(folder, monkeypatch):
    go_on = threading.Event()
    monkeypatch.setattr(saving.shutil, "copyfileobj", lambda *_: go_on.wait(30))
    call = asyncio.create_task(saver(folder).ainvoke({"batch_id": "b", "save_as": "a.csv"}))
    await asyncio.to_thread(wait_until, lambda: any(folder.iterdir()))
    call.cancel()
    await asyncio.wait([call])
    go_on.set()
    await asyncio.to_thread(wait_until, lambda: not any(folder.iterdir()))


@pytest.mark.parametrize(
    ("name", "saved_as"), [("high risk.csv", "high-risk.csv"), ("1) a [b].csv", "1-a-b.csv")]
)
def test_a_saved_files_path_can_stand_in_a_markdown_link(folder, name, saved_as):
    assert save(folder, name)["file"] == str(folder / saved_as)
    assert [path.name for path in folder.iterdir()] == [saved_as]
