"""Calls and characters for common questions, and for five also with the host's two tools."""

import json
from collections.abc import Iterator
from itertools import chain

from benchmarks import data
from benchmarks.timing import report
from tests.support import findings, questions
from tests.support.graphs import CONTEXT, QUESTION, agent, conclusion, responses
from tests.support.hosts import after, tool

_read, _list = tool("read_batch_result"), tool("list_batch_items")


def run(new_host: data.NewHost) -> None:
    host = new_host()
    if not host.is_sqlite:  # The answers are the same on both.
        return
    batch_id = host.add_batch(*map(questions.item, range(questions.SIZE)))
    # The host's way at its best: the batch id known, the largest pages and the largest windows.
    reads = [list(_windows(batch_id, position)) for position in range(questions.SIZE)]
    failed = list(_failed_pages(batch_id))
    positions = [item["position"] for page in failed for item in json.loads(page)["items"]]
    long = reads[questions.LONG_POSITION]
    found = next(n for n, window in enumerate(long) if questions.SEQUEL in window)
    hosts_way = {
        questions.what_failed: [failed, *(reads[position] for position in positions)],
        questions.most_unmet: reads,
        questions.which_do_not_hold: reads,
        questions.what_follows_the_phrase: [*reads[: questions.LONG_POSITION], long[: found + 1]],
        questions.first_conclusions: reads[:10],
    }
    for script, answer in questions.ANSWERS.items():
        state = agent(script()).invoke(QUESTION, context=CONTEXT)
        assert conclusion(state) == answer
        theirs = list(chain.from_iterable(hosts_way[script]))
        report(script.__name__, f"{_cost(responses(state))} against {_cost(theirs)}")
    findings.write_two_runs(new_host())
    for script in findings.SCRIPTS:
        report(script.__name__, _cost(responses(agent(script()).invoke(QUESTION, context=CONTEXT))))


def _cost(answers: list[str]) -> str:
    return f"{len(answers):,} calls, {sum(map(len, answers)):,} characters"


def _windows(batch_id: str, position: int) -> Iterator[str]:
    arguments = {"batch_id": batch_id, "position": position, "max_chars": 8_192, "offset": 0}
    while arguments["offset"] is not None:
        yield (response := _read.invoke(arguments))
        arguments |= after(json.loads(response))


def _failed_pages(batch_id: str) -> Iterator[str]:
    arguments = {"batch_id": batch_id, "status": "failed", "limit": 20, "after_position": -1}
    while arguments["after_position"] is not None:
        yield (response := _list.invoke(arguments))
        arguments["after_position"] = json.loads(response)["next_after_position"]
