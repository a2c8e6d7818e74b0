"""The user's own table as a batch. The samples are model-written."""

import gzip
import json
from datetime import date

import openpyxl
import pytest

from batch_reader.loader import grids
from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.formats import tables
from batch_reader.loader.load import load
from tests.loader.steps import (
    OF_FILES,
    chat,
    folder_of,
    lines,
    loaded,
    refusal,
    request,
    rows_and_gaps,
)
from tests.support.hosts import all_rows

CLEAN = 'id,question,answer\n010,"Why, then?",3\n009,Café?,\n011,"Two\nlines",4\n'
ROWS = [
    ["010", {"id": "010", "question": "Why, then?", "answer": "3"}],
    ["009", {"id": "009", "question": "Café?"}],
    ["011", {"id": "011", "question": "Two\nlines", "answer": "4"}],
]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="labels.csv"):
        return folder_of(tmp_path, {name: content}, "tables") / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(*rows):
        book = openpyxl.Workbook()
        book.active.sheet_state = "hidden"
        shown = book.create_sheet()
        book.create_sheet().append(["id", "other sheet"])
        book.active = shown
        for row in rows:
            shown.append(row)
        book.save(tmp_path / "labels.xlsx")
        return tmp_path / "labels.xlsx"

    return save


def items(path, key=""):
    rows, gaps = rows_and_gaps(path, "item_key", "report", key=key)
    assert gaps == ""
    return [[item_key, json.loads(report)] for item_key, report in rows]


def keys(path, key=""):
    return [item_key for item_key, _ in items(path, key)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("Why\t", "Why,").encode("utf-16"),
        "Labels, March\n\n" + CLEAN.replace(",", ";").replace("Why;", "Why,"),
        "Labels,,\nExported,today,by me\n" + CLEAN,
        CLEAN.replace("\n009", "\n\n,,\n009") + ",,\n\n",
        CLEAN.replace("id,question,", " id , question ,").replace(",3", ", 3.0"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=["clean", "unended", "windows", "tabs", "semicolons", "details", "gaps", "spaces", "gzip"],
)
def test_as_people_save_it_a_table_reads_as_the_clean_one_does(saved, content):
    assert items(saved(content)) == ROWS
    assert keys(saved(content), "task_{ID}") == ["task_010", "task_009", "task_011"]


def test_a_title_and_empty_rows_do_not_count_for_the_index(saved):
    path = saved("Labels,\n\nquestion,answer\nA,1\n,\nB,2\n")
    assert items(path, "task_{index}") == [
        ["task_0", {"question": "A", "answer": "1"}],
        ["task_1", {"question": "B", "answer": "2"}],
    ]


def test_a_workbooks_first_sheet_reads_as_its_csv_does(workbook):
    rows = [["010", "Why, then?", 3], [], ["009", "Café?"], ["011", "Two\nlines", 4.0]]
    assert items(workbook([], ["Labels"], ["id", "question", "answer"], *rows)) == ROWS
    typed = workbook([None, "Key", "on", "is", "sum"], [None, 7, date(2025, 3, 1), True, 0.1 + 0.2])
    assert items(typed) == [["7", {"Key": "7", "on": "2025-03-01", "is": "true", "sum": "0.3"}]]


@pytest.mark.parametrize("dump", [lambda rows: lines(*rows), json.dumps], ids=["lines", "array"])
def test_json_objects_keep_their_values(saved, dump):
    rows = [{"key": 7.0, "response": "text", "tags": ["a"], "n": float("nan"), "empty": ""}]
    assert items(saved(dump(rows), "labels.json")) == [
        ["7", {"key": 7, "response": "text", "tags": ["a"]}]
    ]


def test_a_point_and_a_zero_stay_beside_other_decimals(saved):
    assert keys(saved("id,answer\n1.0,a\n1.10,b\n")) == ["1.0", "1.10"]
    assert keys(saved("id,answer\n1.0,a\n2.0,b\n")) == ["1", "2"]


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("", ["x", "y"]),
        ("task_{index}", ["task_0", "task_1"]),
        ("{Set name}-{row:03}!", ["dev-001!", "test-002!"]),
        ("id", ["7", "8"]),
    ],
)
def test_the_key_is_a_column_or_what_the_option_spells(saved, key, expected):
    assert keys(saved("ID,set name,Custom_ID\n7,dev,x\n8,test,y\n"), key) == expected


@pytest.mark.parametrize("key", ["task_{index}", "task_{n}"])
def test_beside_another_table_one_with_a_key_of_its_own_keeps_it(saved, key):
    ours = saved("id,answer\ntask_1,b\ntask_0,a\n", "ours.csv")
    with loaded(ours, saved("n,answer\n0,a\n1,b\n"), key=key) as batches:
        found = [all_rows(it.id, scope=OF_FILES, columns=["item_key"]) for it in batches]
    assert found == [[["task_1"], ["task_0"]], [["task_0"], ["task_1"]]]


@pytest.mark.parametrize(
    ("content", "key", "expected"),
    [
        ("", "", "row 1: expected a table, but the file is empty"),
        ("id,answer\n", "", "row 1: expected a row under the header"),
        ("Title\n\nn,answer\n1,a\n", "", "row 3: expected a key"),
        ("n,answer\n1,a\n", "t{qid}", "row 1: expected the column 'qid'"),
        ("id,answer,Answer\n1,a,b\n", "", "row 1: expected each heading once"),
        ("id,answer\n1,a\n\n1,b\n2,c\n", "", "row 4: expected each key once, but '1' is"),
        ("id,answer\n1,a\n,b\n", "", "row 3: expected a text or a number in 'id'"),
        ("id,answer\n1,a\n2,b, or c\n", "", "row 3: expected at most 2 cells"),
        ('id,answer\n1,a\n2,"b, o', "", "row 3: expected a whole row"),
        ("id,n,answer\n1,1,a\n2,1", "", "row 3: expected 3 cells"),
        ("id,name,n\n1,a,2\nTotal,,2\n", "", "row 3: expected an item, but this row has totals"),
        ("answer\na\n\nb\n", "{index}", "row 4: the empty row above"),
        ("Asked,,Found\nq,a,n\nA,b,1\n", "{index}", "row 1: expected one header"),
        ("q,n\n,kg\nA,1\nB,2\n", "{index}", "row 2: expected the first item"),
        ("index,answer\n1,a\n", "t{index}", "row 2: {index} could mean"),
        ("id\na\nb\nc\nd\n", "", "row 5: expected no more"),
        ("id,answer\n1,café\n".encode("cp1252"), "", "Save it as UTF-8"),
    ],
)
def test_what_would_be_misread_is_refused_with_its_row(
    saved, scratch, monkeypatch, content, key, expected
):
    monkeypatch.setattr(tables, "MAX_ITEMS", 3)
    assert expected in refusal(saved(content), key)
    assert list(scratch.iterdir()) == []


def test_a_workbook_that_cannot_be_read_is_refused(workbook, saved, monkeypatch):
    path = workbook([], ["id"], ["a"], ["a"])
    assert "row 4: expected each key once" in refusal(path)
    assert "cannot be read as a workbook" in refusal(saved(path.read_bytes()[:-99], "cut.xlsx"))
    assert "the file is empty" in refusal(workbook())
    monkeypatch.setattr(grids, "MB", 1)
    assert "at most 50 MB" in refusal(path)


def user(content):
    return {"role": "user", "content": content}


@pytest.mark.parametrize(
    "record",
    [
        {"custom_id": "a", "body": {"messages": [user("First"), user("Last"), {"role": "tool"}]}},
        {"custom_id": "a", "body": {"instructions": "System", "input": "Last"}},
        {"custom_id": "a", "params": {"messages": [user([{"type": "text", "text": "Last"}])]}},
        {"key": "a", "request": {"contents": [{"parts": [{"text": "Last"}]}]}},
        {"recordId": "a", "modelInput": {"inputText": "Last"}},
    ],
)
def test_a_request_file_named_by_itself_gives_its_last_user_message(saved, record):
    ((key, cells),) = items(saved(lines(record), "in.jsonl"), key="task_{index}")
    assert (key, list(cells.values()), cells["prompt"]) == ("a", ["a", "Last"], "Last")


def test_a_table_in_a_runs_folder_is_passed_over_unless_it_is_named(tmp_path):
    files = {"out.jsonl": lines(chat("A")), "in.jsonl": lines(request("a")), "labels.csv": CLEAN}
    folder = folder_of(tmp_path, files)
    assert [it.gaps for it in load([folder]).batches] == ["Passed over: 1 .csv file."]
    assert [it.gaps for it in load([folder, folder / "labels.csv"]).batches] == ["", ""]


def test_with_a_key_each_unreadable_file_is_still_named(tmp_path):
    paths = [tmp_path / "one.jsonl", tmp_path / "two.jsonl"]
    for path in paths:
        path.write_text("{no JSON")
    with pytest.raises(UnreadableExport, match=r"(?s)one\.jsonl.*two\.jsonl"):
        load(paths, key="{index}")
