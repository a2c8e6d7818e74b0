import json

import pytest

from batch_reader.demo.rows import verdict
from tests.support import questions
from tests.support.graphs import CONTEXT, QUESTION, agent, conclusion, responses
from tests.support.hosts import after

REPORT = "## Finding\nΑθήνα <b>漏损</b> 🌍\n" * 900
VERDICT = verdict({"file:report.md exists": True, "Every figure cites a source": None})


def read_whole(batch_id):
    window = yield "read_batch_result", {"batch_id": batch_id}
    content = window["content"]
    while window["next_offset"] is not None:
        window = yield "read_batch_result", {"batch_id": batch_id, **after(window)}
        content += window["content"]
    return json.loads(content)


@pytest.fixture
def reading_agent(host):
    batch_id = host.add_batch({"result": REPORT, "acceptance_verdict": VERDICT})
    host.reopen()
    return agent(read_whole(batch_id))


def assert_read_whole(state):
    item = conclusion(state)
    assert (item["result"], item["acceptance_verdict"]) == (REPORT, VERDICT)
    assert len(responses(state)) > 5


def test_an_agent_reads_a_report_to_its_end(reading_agent):
    assert_read_whole(reading_agent.invoke(QUESTION, context=CONTEXT))


async def test_an_async_agent_reads_a_report_to_its_end(reading_agent):
    assert_read_whole(await reading_agent.ainvoke(QUESTION, context=CONTEXT))


@pytest.mark.once
@pytest.mark.no_cover
def test_each_question_about_100000_items_takes_at_most_three_calls(host, subtests):
    host.add_batch(*map(questions.item, range(questions.SIZE)))
    for script, answer in questions.ANSWERS.items():
        with subtests.test(script.__name__):
            state = agent(script()).invoke(QUESTION, context=CONTEXT)
            assert conclusion(state) == answer
            assert len(responses(state)) <= 3
            assert max(map(len, responses(state))) <= 10_000
