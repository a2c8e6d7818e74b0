"""The table against plain Python, on values whose meaning the test already knows."""

import statistics
from collections import defaultdict

import pytest
from hypothesis import given, strategies as st

from batch_reader.service import BatchReader
from batch_reader.service.reading import loop as reading
from tests.support.factories import SCOPE
from tests.support.hosts import all_rows, table

pytestmark = pytest.mark.filterwarnings("ignore::batch_reader.service.TableNote")

COSTS = {
    "$1.2B [1]": 1.2e9,
    "1,400 USD": 1400,
    "−$5": -5,
    "3.2亿美元": 3.2e8,
    "7": 7,
    "n/a": None,
    None: None,
}
GRADES = {
    "High": "high",
    "**high.**": "high",
    "High risk (two suits)": "high",
    "低": "low",
    "low - so far": "low",
    None: None,
}
RANKS = {"high": 1, "low": 0, None: None}
# In days. The batch counts them in its commonest unit, so only orders and bounds are compared.
WAITS = {"2 weeks": 14, "10 days": 10, "1 year or so": 365.25, "48 hours": 2, None: None}
FAULTS = {'["Rust", "Leaks"]': {"rust", "leaks"}, '["rust - twice"]': {"rust"}, None: set()}
DAYS = {"June 2017": "2017-06-01", "2014-11-05": "2014-11-05", "lately": None, None: None}
ITEM = st.fixed_dictionaries(
    {
        "status": st.sampled_from(["succeeded", "failed", "outcome_unknown"]),
        "attempt": st.integers(0, 3),
        "Cost": st.sampled_from(list(COSTS)),
        "Grade": st.sampled_from(list(GRADES)),
        "Since": st.sampled_from(list(DAYS)),
        "Wait": st.sampled_from(list(WAITS)),
        "Faults": st.sampled_from(list(FAULTS)),
    }
)
# With these, each field is of its kind whatever is drawn.
USUAL = {"status": "succeeded", "attempt": 1, "Cost": "1,400 USD", "Grade": "High"}
USUAL |= {"Since": "June 2017", "Wait": "10 days", "Faults": '["Rust", "Leaks"]'}
ITEMS = st.lists(ITEM, max_size=8).map(lambda items: [*items, *[USUAL] * (len(items) + 1)])
CHOICE = "choice(Grade, low|低, high)"


def rank(item):
    return RANKS[GRADES[item["Grade"]]]


def both(read, compare):
    """None, for not compared, unless the baseline has the key and both have a value."""

    def test(item):
        values = (read(item), item["then"] and read(item["then"]))
        return None if None in values else compare(*values)

    return test


CONDITIONS = {
    "status = failed": lambda it: it["status"] == "failed",
    "status != succeeded": lambda it: it["status"] != "succeeded",
    "status contains unknown": lambda it: it["status"] == "outcome_unknown",
    "attempt >= 2": lambda it: it["attempt"] >= 2,
    "position > 2": lambda it: it["position"] > 2,
    "position <= 9 | 4": lambda it: it["position"] <= 9,
    "Cost > 1k": lambda it: (COSTS[it["Cost"]] or 0) > 1000,
    "number(Cost) = 7": lambda it: it["Cost"] == "7",
    "date(Since) < 2017-06": lambda it: it["Since"] == "2014-11-05",
    "Grade = high": lambda it: GRADES[it["Grade"]] == "high",
    "Grade != low": lambda it: GRADES[it["Grade"]] == "high",
    "Grade = low - so far": lambda it: it["Grade"] == "low - so far",
    "text(Grade) = high": lambda it: it["Grade"] in ("High", "**high.**"),
    "Grade < medium": lambda it: rank(it) == 0,
    "Cost >= $7": lambda it: (COSTS[it["Cost"]] or 0) >= 7,
    "Cost != 7": lambda it: COSTS[it["Cost"]] not in (7, None),
    'Cost = ""': lambda it: COSTS[it["Cost"]] is None,
    "Wait >= 2 weeks": lambda it: (WAITS[it["Wait"]] or 0) >= 14,
    "Faults = leaks": lambda it: "leaks" in FAULTS[it["Faults"]],
    "Faults != leaks": lambda it: FAULTS[it["Faults"]] == {"rust"},
    "Since > 2015": lambda it: it["Since"] == "June 2017",
    "Wait < baseline.Wait": both(lambda it: WAITS[it["Wait"]], lambda a, b: a < b),
    'Grade = ""': lambda it: it["Grade"] is None,
    f"{CHOICE} < high": lambda it: rank(it) == 0,
    "Grade not starts with lo | 低": lambda it: rank(it) == 1,
    "report does not contain lately": lambda it: it["Since"] != "lately",
    "baseline.status != failed": lambda it: it["then"] and it["then"]["status"] != "failed",
    'baseline.Grade = ""': lambda it: not (it["then"] and it["then"]["Grade"]),
    "Grade != baseline.Grade": both(lambda it: GRADES[it["Grade"]], lambda a, b: a != b),
    "Grade > baseline.Grade": both(rank, lambda a, b: a > b),
    "number(Cost) <= baseline.Cost": both(lambda it: COSTS[it["Cost"]], lambda a, b: a <= b),
}
ALL_OF = st.lists(st.sampled_from(list(CONDITIONS)), min_size=1, max_size=2)
WHERE = st.lists(st.lists(ALL_OF, min_size=1, max_size=2), max_size=2)


def verdict(item, where):
    """With False as 0, not compared as a half and True as 1, `and` is min and `or` is max."""

    def weight(condition):
        return {False: 0, None: 0.5, True: 1}[CONDITIONS[condition](item)]

    return min((max(min(map(weight, all_of)) for all_of in any_of) for any_of in where), default=1)


def stored(host, items, earlier, where):
    """The batch's id, the arguments, the items that match, and how many were not compared."""

    def row(item):
        lines = (f"{name}: {item[name]}" for name in list(USUAL)[2:] if item[name])
        return {
            "status": item["status"],
            "attempt": item["attempt"],
            "result": "\n".join(["# A", *lines]),
        }

    numbered = [
        item | {"position": n, "then": earlier[n] if n < len(earlier) else None}
        for n, item in enumerate(items)
    ]
    asked = {
        "where": [" or ".join(map(" and ".join, any_of)) for any_of in where],
        "baseline_batch_id": host.add_batch(*map(row, earlier)),
    }
    matching = [it for it in numbered if verdict(it, where) == 1]
    undecided = sum(verdict(it, where) == 0.5 for it in numbered)
    return host.add_batch(*map(row, items)), asked, matching, undecided


def exported(monkeypatch, batch_id, asked):
    with monkeypatch.context() as patch:
        patch.setattr(reading, "STEP_SECONDS", 0)  # Each report then takes a step.
        reading.results_in_memory.forget()
        return [list(it.values()) for it in BatchReader().rows(SCOPE, batch_id, **asked)]


SORTS = {
    "": lambda it: 0,
    "Cost": lambda it: (COSTS[it["Cost"]] is None, COSTS[it["Cost"]] or 0),
    "-Cost": lambda it: (COSTS[it["Cost"]] is None, -(COSTS[it["Cost"]] or 0)),
    "-Wait": lambda it: -(WAITS[it["Wait"]] or 0),
    "Grade": lambda it: 2 if rank(it) is None else rank(it),
    "-attempt": lambda it: -it["attempt"],
    "date(Since)": lambda it: DAYS[it["Since"]] or "later",
    f"-{CHOICE}": lambda it: 1 if rank(it) is None else -rank(it),
}


@given(ITEMS, ITEMS, WHERE, st.sampled_from(list(SORTS)), st.integers(900, 1_100))
def test_totals_order_and_pages(host, monkeypatch, items, earlier, where, sort, budget):
    batch_id, asked, expected, undecided = stored(host, items, earlier, where)
    expected.sort(key=SORTS[sort])
    asked |= {"columns": ["position", "Cost", "date(Since)"], "sort": sort}
    rows = [[it["position"], it["Cost"], DAYS[it["Since"]]] for it in expected]
    answer = table(batch_id, **asked)
    assert (answer["total"], answer.get("not_compared", 0)) == (len(expected), undecided)
    assert all_rows(batch_id, budget=budget, limit=5, **asked) == rows
    assert exported(monkeypatch, batch_id, asked) == rows


@given(ITEMS, ITEMS, WHERE, st.integers(0, 6), st.integers(1_100, 1_300))
def test_groups_and_their_totals(host, monkeypatch, items, earlier, where, sample, budget):
    batch_id, asked, matching, _ = stored(host, items, earlier, where)
    if sample:
        asked["sample"] = sample
        drawn = table(batch_id, columns=["position"], **asked)
        assert (drawn["total"], drawn["sampled_from"]) == (
            min(sample, len(matching)),
            len(matching),
        )
        matching = [it for it in matching if [it["position"]] in drawn["rows"]]
        assert len(matching) == drawn["total"]
    members = defaultdict(list)
    for item in matching:
        members[rank(item), item["status"]].append(item)
    expected = []
    for (grade, status), group in sorted(members.items(), key=lambda pair: -len(pair[1])):
        costs = [COSTS[it["Cost"]] for it in group if COSTS[it["Cost"]]]
        totals = [total(costs) if costs else None for total in (sum, min, statistics.median)]
        mean = pytest.approx(sum(it["attempt"] for it in group) / len(group))
        expected.append([{0: "low", 1: "high"}.get(grade), status, len(group), *totals, mean])
    columns = ["sum(Cost)", "min(Cost)", "median(number(Cost))", "avg(attempt)"]
    asked |= {"group_by": f"{CHOICE}, status", "columns": columns}
    assert all_rows(batch_id, budget=budget, **asked) == expected
    assert exported(monkeypatch, batch_id, asked) == expected
