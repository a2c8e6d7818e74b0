"""The cases in `tests/cases/`, each in a batch of its own, on both databases."""

import json

import pytest

from tests.support.cases import cases
from tests.support.hosts import table
from tests.support.queries import batch_of


def in_lower_case(value):
    return json.loads(json.dumps(value, ensure_ascii=False).lower())


@pytest.mark.parametrize("name", ["fields", "cells", "values", "records"])
def test_each_cell_has_its_value(host, name):
    for case in cases(name, having="report"):
        ((value,),) = table(batch_of(host, [case["report"]]), columns=[case["column"]])["rows"]
        assert value == case["value"] or (value is None and case.get("or_empty")), case


def test_each_condition_is_met_or_not(host):
    for case in cases("conditions"):
        answer = table(batch_of(host, [case["report"]]), where=[case["condition"]])
        assert answer["total"] == case["matches"], case


@pytest.mark.parametrize("name", ["queries", "meanings", "lists", "values", "records"])
def test_each_query_has_its_answer(host, name):
    for case in cases(name, having="reports"):
        asked, keys = case["arguments"], case.get("keys") or [f"k{n}" for n in range(999)]
        if "baseline" in case:
            asked = asked | {"baseline_batch_id": batch_of(host, case["baseline"], keys)}
        answer = table(batch_of(host, case["reports"], keys), **asked)
        if not (case.get("or_refused") and answer["status"] == "invalid_request"):
            given = {part: answer.get(part) for part in case["answer"]}
            assert in_lower_case(given) == in_lower_case(case["answer"]), (case, answer)
