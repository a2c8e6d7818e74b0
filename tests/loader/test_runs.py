"""A provider's files in one folder: outputs, errors, retries and requests."""

from itertools import permutations

import pytest

from batch_reader.loader import contents
from batch_reader.loader.load import load
from tests.loader.steps import chat, folder_of, lines, openai, refusal, request, rows_and_gaps
from tests.support.exports import line

FAILED, EMPTY, CUT, WHOLE = openai({}, 500), chat(" "), chat("Ye", "length"), chat("Yes")


@pytest.mark.parametrize("order", [*permutations([FAILED, EMPTY, CUT, WHOLE])][::5])
def test_a_whole_reply_replaces_all_others_and_each_line_is_an_attempt(tmp_path, order):
    folder = folder_of(tmp_path, {f"{n}.jsonl": lines(it) for n, it in enumerate(order)})
    columns = ("status", "report", "truncated", "error", "attempt")
    assert rows_and_gaps(folder, *columns) == ([["succeeded", "Yes", False, None, 4]], "")


@pytest.mark.parametrize("order", list(permutations([FAILED, EMPTY, CUT])))
def test_without_a_whole_reply_a_cut_one_is_kept(tmp_path, order):
    folder = folder_of(tmp_path, {"out.jsonl": lines(*order)})
    assert rows_and_gaps(folder, "report", "attempt")[0] == [["Ye", 3]]


def test_what_a_replaced_reply_lacked_is_no_gap(tmp_path):
    folder = folder_of(tmp_path, {"out.jsonl": lines(chat("Ye", "length", replies=2), WHOLE)})
    assert rows_and_gaps(folder, "report") == ([["Yes"]], "")


def test_requests_give_their_keys_and_nothing_else(tmp_path):
    files = {
        "in.jsonl": lines(*map(request, "abc")),
        "again.jsonl": lines(request("c")),
        "claude.jsonl": lines({"custom_id": "d", "params": {"system": "PRIVATE"}}),
        "gemini.jsonl": lines({"key": "e", "request": {"contents": [{"parts": ["PRIVATE"]}]}}),
        "bedrock.jsonl": lines({"recordId": "f", "modelInput": {"prompt": "PRIVATE"}}),
        "out.jsonl": lines(WHOLE),
    }
    folder = folder_of(tmp_path, files, "run")
    assert rows_and_gaps(folder, "item_key", "status", "error", "attempt") == (
        [["a", "succeeded", None, 1]]
        + [[key, "failed", "The request has no result.", 0] for key in "bcdef"],
        "",
    )
    loaded = load([folder])
    assert (loaded.batches[0].title, b"PRIVATE" in loaded.database.read_bytes()) == ("run", False)


def test_an_empty_error_file_is_no_reason_to_refuse(tmp_path):
    folder = folder_of(tmp_path, {"out.jsonl": lines(WHOLE), "errors.jsonl": ""})
    assert rows_and_gaps(folder, "report") == ([["Yes"]], "Passed over: 1 .jsonl file.")


def test_files_that_answer_one_key_are_separate_runs_and_exports_stay_apart(tmp_path):
    files = {"new.jsonl": lines(WHOLE), "old.jsonl": lines(chat("No", key="b"), chat("No"))}
    files |= {"download.jsonl": line(0), "in.jsonl": lines(request("a"))}
    batches = load([folder_of(tmp_path, files)]).batches
    assert [batch.title for batch in batches] == ["new.jsonl", "old.jsonl", "download.jsonl"]
    assert batches[0].gaps == "Passed over: 1 .jsonl file."


def test_a_run_is_held_to_the_size_of_a_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MAX_ITEMS", 2)
    files = {"in.jsonl": lines(*map(request, "abc")), "out.jsonl": lines(WHOLE)}
    assert "at most 100,000 items" in refusal(folder_of(tmp_path, files))
