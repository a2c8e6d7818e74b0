import re

import pytest

from batch_reader.demo.reviews import supplier
from batches.models import BatchItem
from tests.support import findings
from tests.support.graphs import CONTEXT, QUESTION, agent, conclusion, responses


def expected_answers(earlier, later):
    """From the generator's own facts and from the stored rows, without the table."""
    items = list(BatchItem.objects.filter(batch_id=later).order_by("position"))
    failed_before = set(
        BatchItem.objects.filter(batch_id=earlier, status="failed").values_list(
            "item_key", flat=True
        )
    )
    high = [
        item
        for item in items
        if supplier(item.position, run=2).risk == "high" and len(item.result or "") > 100
    ]
    newly = [
        it.item_key for it in items if it.status == "failed" and it.item_key not in failed_before
    ]

    def top(measure):
        return [item.item_key for item in sorted(items, key=measure, reverse=True)[:5]]

    def concluded(item):
        found = re.search(r"## (?:8. Conclusion|八、结论)\n\n(.*)", item.result or "")
        return found and found[1]

    return [
        len(high),
        [item.item_key for item in high if "has sued" in item.result],
        [item.item_key for item in items if item.stop_reason],
        top(lambda item: item.completed_at - item.started_at),
        top(lambda item: item.token_usage["total_tokens"]),
        [item.item_key for item in items if "code: 429" in (item.error or "")],
        [len(newly), newly[:100]],
        list(map(concluded, items[10:30])),
    ]


@pytest.mark.once
@pytest.mark.no_cover
def test_an_agent_says_what_5000_reports_found_in_three_calls(host):
    answers = expected_answers(*findings.write_two_runs(host))
    for script, expected in zip(findings.SCRIPTS, answers, strict=True):
        state = agent(script()).invoke(QUESTION, context=CONTEXT)
        assert expected
        assert conclusion(state) == expected, script.__name__
        assert len(responses(state)) <= 3
        assert max(map(len, responses(state))) <= 10_000
