"""The rules first, and the model only for the gaps."""

import json

import pytest

from batch_reader.service import BatchReader
from batch_reader.tools import BatchReaderToolkit
from tests.ask.steps import ask
from tests.support.factories import SCOPE
from tests.support.hosts import failed, reports
from tests.support.model_server import saying

WAVED = "We would wave it through."
DECISIONS = (
    "# Paper\n\n- **Decision:** Accept - sound",
    "Decision: reject",
    saying(f"Answer: accept\nQuote: {WAVED}", WAVED),
    saying("Answer: withdrawn", "Its authors took it back."),
    saying("Answer: not stated", "Nothing yet."),
)


def fill(model, batch_id, field, **arguments):
    return ask(model, batch_id, **{"question": "", "choices": [], "fill": field} | arguments)


def test_only_the_empty_cells_are_asked_and_choices_stay_open(host, server, model):
    batch_id = host.add_batch(*reports(*DECISIONS), failed("x"))
    table = fill(model, batch_id, "Decision")
    assert [row[1:] for row in table["rows"]] == [
        ["Accept - sound", "- **Decision:** Accept - sound"],
        ["reject", "Decision: reject"],
        ["accept", WAVED],
        ["withdrawn", None],
        [None, None],
    ]
    assert (table["filled"], table["missing"], table["unquoted"]) == (2, {"answer": 1}, 1)
    assert "Accept | reject" in server.requests[0]["messages"][-1]["content"]
    assert fill(model, batch_id, "Decision", group_by="answer")["rows"][0] == ["Accept", 2]
    assert fill(model, batch_id, "Decision", where="answer > reject")["total"] == 2
    assert table["asked"] == server.count == 3


def test_a_new_value_of_a_running_batch_does_not_cost_the_answers(sqlite_host, model):
    fill(model, sqlite_host.add_batch(*reports(*DECISIONS)), "Decision")
    later = sqlite_host.add_batch(*reports(*DECISIONS, "Decision: major revision"))
    assert fill(model, later, "Decision")["asked"] == 0


def test_with_choices_a_value_that_is_none_of_them_is_a_gap(sqlite_host, model):
    texts = ("Go: YES - soon", saying("Answer: no", "Go: over my dead body"))
    table = fill(model, sqlite_host.add_batch(*reports(*texts)), "Go", choices=["yes", "no"])
    assert ([row[1] for row in table["rows"]], table["asked"]) == (["yes", "no"], 1)


@pytest.mark.parametrize(
    ("field", "own", "said", "column", "values"),
    [
        ("Score", "Score: 8/10", "3/5", "number(answer)", [8, 6]),
        ("Cost", "Cost (USD millions): 2", "$500k", "number(answer)", [2_000_000, 500_000]),
        ("Cost (USD millions)", "Cost (USD millions): 2", "3", "number(answer)", [2e6, 3e6]),
        ("Due", "Due: 3 May 2024", "2025-01-02", "date(answer)", ["2024-05-03", "2025-01-02"]),
        ("Why", f"Why: {'so ' * 110}it is", "thus", "answer", [f"{'so ' * 110}it is", "thus"]),
        ("Answer", '{"answer": 7}', "9", "number(answer)", [7, 9]),
        ("Risks", "Risks:\n- fire\n- flood", "theft", "answer", [["fire", "flood"], ["theft"]]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_answer_is_read_as_the_field_is(sqlite_host, model, field, own, said, column, values):
    batch_id = sqlite_host.add_batch(*reports(own, saying(f"Answer: {said}")))
    rows = BatchReader(model=model).ask(SCOPE, batch_id, fill=field, columns=[column, "quote"]).rows
    assert [row[0] for row in rows] == values
    assert rows[0][1] == ["- fire", "- flood"] if field == "Risks" else own.startswith(rows[0][1])


def test_a_misspelt_field_is_not_paid_for_unless_there_is_a_question(sqlite_host, server, model):
    batch_id = sqlite_host.add_batch(*reports(*DECISIONS))
    assert ("Try Decision" in fill(model, batch_id, "Decison")["detail"], server.count) == (True, 0)
    assert fill(model, batch_id, "Decison", question="And?")["asked"] == 5


def test_the_table_offers_it_where_many_cells_are_empty(sqlite_host, model):
    def hint(texts, **options):
        toolkit = BatchReaderToolkit(scope=SCOPE, **options)
        (table,) = (tool for tool in toolkit.get_tools() if tool.name == "tabulate_batch")
        batch_id = sqlite_host.add_batch(*reports(*texts), *[failed("x")] * 3)
        return json.loads(table.invoke({"batch_id": batch_id, "group_by": "Decision"})).get("hint")

    assert hint(DECISIONS, model=model).endswith(
        'fill="Decision" has a model read its empty cells.'
    )
    assert hint(DECISIONS[:3], model=model) is None
    without_asking = hint(DECISIONS, model=model, include=["tabulate_batch"])
    assert hint(DECISIONS) == without_asking
    assert ("extract(" in without_asking, "ask_batch" in without_asking) == (True, False)
