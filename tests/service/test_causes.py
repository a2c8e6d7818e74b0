import random
from collections import defaultdict

import pytest
from hypothesis import given, strategies as st

from batch_reader.demo.rows import verdict
from batch_reader.service import BatchReader
from batch_reader.service.causes import ledger
from tests.support.cases import cases
from tests.support.factories import SCOPE
from tests.support.hosts import all_rows, call, failed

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


@pytest.mark.parametrize("seed", [0, 1])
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
]
APART = [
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


def test_names_are_joined_even_when_there_are_too_many_to_hold(host, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_TEMPLATES", 10)
    errors = [f"Unknown supplier {a}{b} in the register" for a in NAMES for b in NAMES]
    assert partition(host, map(failed, errors)) == [list(range(49))]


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
