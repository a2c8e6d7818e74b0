"""Every count, mean and link of a summary is the table's answer for the same column."""

from random import Random

import pytest

from batch_reader.presentation.pages.batch import FindingsPanel
from batch_reader.service import BatchReader, Operator
from tests.support.hosts import failed, reports

TIERS = ["Low", "low risk", "**Medium**", "HIGH - sued", "高", "Under review", "N/A"]
FAULTS = ["Missing tests", "No licence", "Old build", "missing tests"]


def messy_report(random):
    def line(names, values, share=0.9):
        is_given = random.random() < share
        return f"{random.choice(names)}: {random.choice(values)}\n" if is_given else ""

    scores = [f"{n / 2:g}/10" for n in range(4, 20)]
    costs = [f"${n}M" for n in range(1, 9)] * 3 + ["€4M", "unknown", "$0.5B"]
    faults = "".join(f"- {fault}\n" for fault in random.sample(FAULTS, random.randrange(1, 4)))
    return "".join(
        [
            line(["Final Risk Tier", "Final Risk Tier", "Risk Tier"], TIERS),
            line(["Overall Score"], [*scores, "see below"]),
            line(["Overall Score"], scores, share=0.05),
            line(["Security", "Security", "Security", "Security (1-10)"], scores),
            line(["价值", "价值", "价值评分"], scores),
            line(["Cost"], costs),
            f"\n## Weaknesses\n{faults}\nSee https://{random.choice('abc')}.example/page",
        ]
    )


class Queries:
    """Stands for the links of a page, and gives each link's query in place of its address."""

    def items(self, batch_id, view):
        return view


@pytest.mark.parametrize("seed", range(6))
def test_a_summary_agrees_with_the_table(sqlite_host, seed):
    random = Random(seed)
    texts = [messy_report(random) for _ in range(random.randrange(70, 160))]
    batch_id = sqlite_host.add_batch(*reports(*texts, "Refused."), failed("Timed out"))
    reader = BatchReader()

    def table(**query):
        return reader.tabulate(Operator(), batch_id, **query)

    summary = reader.summarize(Operator(), batch_id)
    assert {field.kind for field in summary.leading} == {"choice", "number", "list"}
    for field in summary.leading:
        assert field.reports == table(where=[f'{field.column} != ""']).total
        if field.values:
            groups = dict(table(group_by=[field.column]).rows)
            assert field.values.items() <= groups.items()
        for name in ("min", "median", "mean", "max") if field.numbers else ():
            ((_, figure),) = table(columns=[f"{name}({field.column})"]).rows
            assert field.numbers[name] == pytest.approx(figure, abs=0.005)

    panel = FindingsPanel(summary, {}, Queries(), batch_id)
    assert panel.scores
    for bar in panel.scores:
        ((_, mean),) = table(columns=[f"mean({bar.url['sort']})"]).rows
        assert bar.items == pytest.approx(mean, abs=0.005)
    bars = [bar for card in panel.cards for bar in (*card.bars, card.lacking)]
    for bar in (*bars, *panel.sources):
        assert bar.items == table(where=bar.url["where"]).total, bar
    assert table(where=panel.without_fields_url["where"]).total == summary.without_fields.items
