import math
import random
import tracemalloc
from collections import defaultdict

import pytest
from hypothesis import given, strategies as st

from batch_reader.cli import printing
from batch_reader.demo.rows import verdict
from batch_reader.service import BatchReader
from batch_reader.service.causes import folding, ledger, payloads
from batch_reader.service.db import calls
from tests.support.cases import cases
from tests.support.factories import SCOPE
from tests.support.hosts import all_rows, call, failed
from tests.support.sites import HTML

NAMES = ["alder", "birch", "cedar", "hazel", "larch", "maple", "rowan"]


def summary_of(batch_id):
    return BatchReader().summarize(SCOPE, batch_id)


def members(batch_id, group):
    return [
        n for (n,) in all_rows(batch_id, columns=["position"], where=[f"group = {group.group}"])
    ]


def partition(host, items):
    batch_id = host.add_batch(*items)
    return sorted(members(batch_id, group) for group in summary_of(batch_id).errors)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_cases_give_exactly_their_causes_in_any_order(host, seed):
    known, expected = cases("causes"), defaultdict(list)
    random.Random(seed).shuffle(known)
    for position, case in enumerate(known):
        expected[case["cause"]].append(position)
    items = (failed(case["error"], item_key=case["item_key"]) for case in known)
    assert partition(host, items) == sorted(expected.values())


def traceback(end, frames=("run", "step"), times=100):
    lines = (
        f'  File "/app/{it}.py", line {len(it)}, in {it}\n    call()\n' for it in frames * times
    )
    return f"Traceback (most recent call last):\n{''.join(lines)}{end}"


def exception_group(line):
    return (
        "  + Exception Group Traceback (most recent call last):\n"
        '  |   File "/app/main.py", line 3, in main\n'
        "  | ExceptionGroup: unhandled errors in a TaskGroup (1 sub-exception)\n"
        "  +-+---------------- 1 ----------------\n"
        "    | Traceback (most recent call last):\n"
        '    |   File "/app/tool.py", line 9, in fetch\n'
        f"    | {line}\n"
        "    +------------------------------------\n"
    )


INPUTS = ["{}", "{'site': 'North', 'dep...th': 4}", "{'notes': ['not found'], 'ok': True}"]
TOGETHER = [
    ["Cannot mail ann@a.example", "Cannot mail bo.b+x@b.example"],
    [r"Cannot open C:\Users\a\x.txt", "Cannot open /tmp/b/y.pdf", "Cannot open out/c.md"],
    ["KeyError: 'price'", "KeyError: 'annual revenue'"],
    ["No hits for “best port in town”", "No hits for “dues”"],
    ["Used 404 tokens", "Used 12 tokens"],
    ["Quota resets Mon, 2 Mar 2026 10:00", "Quota resets Tue, 3 Mar 2026 11:30"],
    [f"Unknown supplier {name} in the register" for name in NAMES],
    [f"No filing for {name.title()} {'Paper ' * n}Ltd in 2025" for n, name in enumerate(NAMES)],
    [
        f"无法获取{name}的年度报告"
        for name in ("华远", "东方海运", "金石", "蓝天纸业", "长河", "瑞丰祥")
    ],
    [f"TypeError: x is null\n    at {name} (/app/{name}.js:1:2)" for name in NAMES[:2]],
    [traceback("ValueError: bad row 3"), traceback("ValueError: bad row 77", ("other",), 1)],
    [traceback("")[:4_000], ("Item 12345: " + traceback(""))[:4_000]],
    ["KeyError: 404", "KeyError: 503", "KeyError: 7"],
    ["TimeoutError: 500 ms", "TimeoutError: 30 ms"],
    ["ValueError: 450 is too large", "ValueError: 9000 is too large"],
    ["Lost link to aa:bb:cc:dd:ee:01", "Lost link to 10:2b:3c:4d:5e:6f"],
    [f"Field required [type=missing, input_value={it}, input_type=dict]" for it in INPUTS],
    [f"[{{'loc': ('grade',), 'msg': 'Field required', 'input': {it}}}]" for it in INPUTS],
    [
        f"Failed to parse Survey from completion {it}. Got: 1 validation error"
        for it in (*INPUTS, "long prose " * 250)
    ],
    [
        "429 {'a': [{'x': 1, 'retry': True}], 'message': 'Slow down, {now}'}",
        "429 {'message': 'Slow down, {now}', 'a': [{'retry': True, 'x': 2}]}",
    ],
    ["""{'body': '{"a":1,"b":null}'}""", """{'body': '{"b":null,"a":1}'}"""],
    ["Refused { kind: quota, scope: org }", "Refused { scope: org, kind: quota }"],
]
APART = [
    [f"httpx.HTTPStatusError: {code}" for code in (401, 403, 429, 500, 503, 529)],
    ["ApiException(429)", "ApiException(503)"],
    ["S3Error: 403, try later", "S3Error: 404, try later"],
    ["RetriesSpent: 429 from the model", "RetriesSpent: 503 from the model"],
    [
        f"{it}\n  Field required [type=missing, input_value={{}}, input_type=dict]"
        for it in ("grade", "site")
    ],
    ["{0}\n{1} {0}".format("[type=x, input_value=1, input_type=int]", it) for it in ("id", "age")],
    [f"No reply from completion service, input_value=1: HTTP {code}" for code in (429, 503)],
    ["{'code': 429, 'status': 503}", "{'status': 429, 'code': 503}"],
    [exception_group("ValueError: bad row"), exception_group("MemoryError")],
    [f"Unknown supplier {name} in the register" for name in NAMES[:4]],
    [f"上游服务的请求超{how}" for how in "时限载额支"],
    ["Provider returned 401", "Provider returned 429"],
    [f"Request failed ({code})" for code in (400, 401, 403, 404, 429, 500)],
    [f"Command exited with code {code}" for code in (1, 2, 126, 127, 137, 139)],
    [f"[Errno {code}] Cannot write" for code in (2, 13, 21, 28, 30)],
    ["s3 upload failed", "ec2 upload failed"],
    ["请求失败，状态码：401", "请求失败，状态码：429"],
    [f"Upstream connection {how}" for how in ("refused", "reset", "closed", "aborted", "lost")],
    [f"与上游服务的连接{how}" for how in ("超时", "被拒绝", "重置", "中断", "失败", "关闭")],
    [f"Tool raised {name}Error" for name in ("Key", "Value", "Type", "OS", "Index", "Memory")],
    ["{'message': 'Bad key'}", "{'message': 'Model is retired'}"],
    ["socket.timeout: gave up", "socket.gaierror: gave up"],
    [traceback("")[:4_000], traceback("", ("fetch", "parse"))[:4_000]],
]


@pytest.mark.parametrize("errors", TOGETHER, ids=lambda errors: errors[0][:24])
def test_what_an_owner_would_fix_once_is_one_cause(sqlite_host, errors):
    assert len(partition(sqlite_host, map(failed, errors))) == 1


@pytest.mark.parametrize("errors", APART, ids=lambda errors: errors[0][:24])
def test_different_faults_stay_apart(sqlite_host, errors):
    assert len(partition(sqlite_host, map(failed, errors))) == len(errors)


def test_long_tracebacks_are_told_apart_by_their_ends_and_show_them(host):
    ends = ["PermissionError: cannot open", "MemoryError"]
    batch_id = host.add_batch(*(failed(traceback(end, times=120)) for end in ends))
    errors = call("summarize_batch", batch_id=batch_id)["errors"]
    assert [group["error"] for group in errors] == [f"…{end}" for end in ends]


def test_a_key_in_an_error_gives_one_membership(host):
    targets = {"github": "github", "gitlab": "gitlab", "npm": "github", "pypi": "gitlab"}
    items = (failed(f"cannot reach {it}", item_key=key) for key, it in targets.items())
    assert partition(host, items) == [[0, 2], [1, 3]]


def test_criteria_are_apart_by_detail_and_say_that_their_text_varies(host):
    def item(n, detail):
        return {"acceptance_verdict": verdict({f"file:outputs/key-{n}.md non-empty": detail})}

    batch_id = host.add_batch(item(0, "file is empty"), *(item(n, False) for n in range(1, 121)))
    assert [(g.detail, g.items, g.variants) for g in summary_of(batch_id).unmet_criteria] == [
        ("file does not exist", 120, 100),
        ("file is empty", 1, 1),
    ]


def test_files_that_every_item_must_write_stay_apart_and_files_of_its_own_do_not(host):
    def item(name):
        files = [f"{name}-notes.md", *(f"{each}.md" for each in NAMES)]
        return {"acceptance_verdict": verdict({f"file:out/{it} exists": False for it in files})}

    groups = summary_of(host.add_batch(*map(item, NAMES))).unmet_criteria
    assert sorted(group.variants for group in groups) == [1] * 7 + [7]


def test_what_a_sample_shows_about_names_applies_to_all(host, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_TEMPLATES", 10)
    errors = [f"Unknown supplier {a}{b} in the register" for a in NAMES for b in NAMES]
    assert partition(host, map(failed, errors)) == [list(range(49))]


def suppliers(count):
    """Errors of one cause, no two of them alike."""
    names = (str(n).translate(str.maketrans("0123456789", "ghjkmpqvwz")) for n in range(count))
    return [f"Unknown supplier {name} in the register" for name in names]


def test_a_small_cause_is_joined_although_a_large_one_fills_the_sample(sqlite_host, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_TEMPLATES", 20)
    errors = [*suppliers(1_200), *(f"No filing for {name} this year" for name in NAMES)]
    summary = summary_of(sqlite_host.add_batch(*map(failed, errors)))
    assert [group.items for group in summary.errors] == [1_200, 7]


def test_a_status_does_not_join_the_names_that_stand_in_its_place(sqlite_host):
    errors = [f"Provider returned {it}" for it in (*NAMES, 429, 503)]
    assert partition(sqlite_host, map(failed, errors)) == [list(range(7)), [7], [8]]


def test_names_in_two_places_of_a_chinese_text_take_little_memory(sqlite_host):
    names = [first + second for first in "华东金蓝长" for second in "远海石天"]
    middle = "的年度报告没有提到其主要客户" * 8
    batch_id = sqlite_host.add_batch(*(failed(a + middle + b) for a in names for b in names))
    summary_of(sqlite_host.add_batch({}))  # So that connecting is not measured.
    tracemalloc.start()
    try:
        groups = summary_of(batch_id).errors
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [group.items for group in groups] == [400]
    assert peak < 5_000_000


@given(st.permutations(["'a': 1", "'ok': True", "'type': 'x, y'", "'b': {'c': [1, 2]}"]))
def test_a_dict_has_one_template_in_any_order(entries):
    expected = folding.template("Got {'a': 1, 'b': {'c': [1, 2]}, 'ok': True, 'type': 'x, y'}")
    assert folding.template(f"Got {{{', '.join(entries)}}}") == expected


@given(st.text("{}[](),'\"\\ a"))
def test_brackets_that_hold_no_dict_keep_their_text(text):
    assert payloads.with_sorted_keys(text) == text


@pytest.fixture
def time_runs_out(monkeypatch):
    """Once grouping has read a given number of items."""

    def after(items):
        add = ledger.Ledger.add

        def add_and_watch(self, chunk):
            add(self, chunk)
            if chunk.positions[-1] + 1 >= items:
                monkeypatch.setattr(calls, "SECONDS_FOR_THE_ANSWER", math.inf)

        monkeypatch.setattr(ledger.Ledger, "add", add_and_watch)

    return after


def test_a_late_summary_has_exact_counts_and_the_groups_so_far(host, time_runs_out):
    batch_id = host.add_batch(*map(failed, suppliers(300)), *[{}] * 50)
    time_runs_out(100)
    summary = summary_of(batch_id)
    (group,) = summary.errors
    assert (summary.counts["failed"], summary.counts["succeeded"]) == (300, 50)
    assert 100 <= group.items < 300
    assert summary.ungrouped_items == 300 - group.items


def test_items_that_joining_does_not_reach_are_in_no_group(host, time_runs_out, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_TEMPLATES", 11)
    unmet = {"acceptance_verdict": verdict({"Cites a source": None})}
    batch_id = host.add_batch(*(failed(error, **unmet) for error in suppliers(40)))
    time_runs_out(40)
    summary = summary_of(batch_id)
    assert [group.items for group in (*summary.errors, *summary.unmet_criteria)] == [10, 10]
    assert (summary.ungrouped_items, summary.omitted) == (30, 0)


def test_a_late_summary_is_not_remembered(host, monkeypatch):
    batch_id = host.add_batch(failed("Timed out"))
    with monkeypatch.context() as late:
        late.setattr(calls, "SECONDS_FOR_THE_ANSWER", math.inf)
        assert summary_of(batch_id).ungrouped_items == 1
    assert summary_of(batch_id).ungrouped_items == 0


def test_a_groups_filter_never_gives_part_of_the_group(host, time_runs_out):
    batch_id = host.add_batch(*map(failed, suppliers(300)))
    (group,) = summary_of(batch_id).errors
    time_runs_out(100)
    assert len(members(batch_id, group)) == 300


@pytest.mark.parametrize("is_late", [True, False])
def test_every_reader_hears_of_ungrouped_items(sqlite_host, owner, monkeypatch, capsys, is_late):
    batch_id = sqlite_host.add_batch(*[failed("Timed out")] * 3)
    if is_late:
        monkeypatch.setattr(calls, "SECONDS_FOR_THE_ANSWER", math.inf)
    tool = call("summarize_batch", batch_id=batch_id, budget=560)
    api = owner.get(f"/api/batches/{batch_id}/summary/").json()
    for answer in (tool, api):
        assert answer.get("ungrouped_items") == (3 if is_late else None)
    page = owner.get(f"/api/batches/{batch_id}/", headers=HTML).text
    assert ("leave out 3 items" in page) == is_late
    assert "No item has the status failed" not in page
    printing.summary(summary_of(batch_id))
    assert ("Items in no group: 3" in capsys.readouterr().out) == is_late


WORDS = st.sampled_from([*NAMES, "429", "HTTP 503", "'x y'", "/a/b", "key-1", "超时"])
TEXTS = st.builds("cannot reach {} {}".format, WORDS, st.sampled_from(["", "now", "key-2"]))
ITEMS = st.builds(
    lambda status, error, checks: {
        "status": status,
        "error": error,
        "acceptance_verdict": verdict(checks),
    },
    st.sampled_from(["failed", "failed", "queued", "succeeded"]),
    TEXTS,
    st.dictionaries(TEXTS, st.sampled_from([True, False, None]), max_size=2),
)


@given(items=st.lists(ITEMS, max_size=12))
def test_each_groups_filter_lists_as_many_items_as_it_counts(host, items):
    batch_id = host.add_batch(*items)
    summary = summary_of(batch_id)
    for group in (*summary.errors, *summary.unfinished_errors, *summary.unmet_criteria):
        listed = BatchReader().tabulate(SCOPE, batch_id, where=f"group = {group.group}").positions
        assert (len(listed), listed[:5]) == (group.items, group.positions)
    assert sum(g.items for g in summary.errors) == summary.counts["failed"]
