"""The table, against fetching what it reads, and against an export and DuckDB."""

import tempfile
from functools import partial

import duckdb

from benchmarks import baselines, data, ours
from benchmarks.timing import as_long, faster, interleaved
from tests.support.hosts import HostDatabase

PHRASES = {False: "didn't delay any SHIPMENT", True: "尚未落实"}
RARE_PHRASE = "has SUED it over"
BY_RISK = """
SELECT lower(regexp_extract(result, 'Risk rating[*: |]+(\\w+)', 1)) AS risk, count(*)
FROM read_json(?, columns = {result: 'text'}) GROUP BY risk ORDER BY 2 DESC
"""


def run(new_host: data.NewHost) -> None:
    host = new_host()
    batches = {
        chinese: data.add_reviews(host, str(chinese), chinese=chinese) for chinese in PHRASES
    }
    untidy = data.add_reviews(host, "untidy", is_untidy=True)
    largest = data.add_batch(host, 100_000, 500)
    data.settle(host)

    for chinese, batch_id in batches.items():
        language = "Chinese" if chinese else "English"
        fetch = partial(baselines.fetch, host, batch_id, "result")
        works = {
            "Group by a label": partial(ours.groups, batch_id),
            "Count a common phrase": partial(_count, batch_id, PHRASES[chinese]),
            "Count a rare phrase": partial(_count, batch_id, RARE_PHRASE),
        }
        for label, work in works.items():
            goal = 5 if label.startswith("Group") else 6
            as_long(f"{label}, {language}", *interleaved(work, fetch, rounds=7), at_most=goal)
        ways = partial(ours.groups, batch_id), partial(_export_and_query, batch_id)
        assert ways[0]()["rows"][0][1] == ways[1]()
        faster(
            "  grouping, against an export and DuckDB", *interleaved(*ways, rounds=3), at_least=1
        )

    _another_query(host, batches[False])

    fetch = partial(baselines.fetch, host, untidy, "result")
    for label, column, goal in (
        ("Group untidy reports by a label", "Risk rating", 6),
        ("A name that no report has", "Credit outlook", 8),
    ):
        work = partial(ours.table, untidy, group_by=[column])
        as_long(label, *interleaved(work, fetch, rounds=7), at_most=goal)

    asked = {"where": ["status = succeeded", "total_tokens > 40000"], "sort": "-output_tokens"}
    columns = "position, item_key, status, CAST(token_usage AS text)"
    works = partial(ours.table, largest, **asked), partial(baselines.fetch, host, largest, columns)
    as_long("Filter and sort 100,000 items", *interleaved(*works, rounds=7), at_most=4)


def _another_query(host: HostDatabase, batch_id: str) -> None:
    first = partial(ours.table, batch_id, group_by="Risk rating", columns="mean(Annual revenue)")
    asked = {"where": "Risk rating = high", "sort": "-Annual revenue", "limit": 20}
    other = partial(ours.invoke, "tabulate_batch", batch_id=batch_id, **asked)
    slow, quick = interleaved(first, other, rounds=7)
    faster("Another query on the same fields", quick, slow, at_least=10)

    def finish_an_item() -> None:
        host.update_item(batch_id, 7, result=data.report(10_000))

    host.execute("UPDATE subagent_batches SET status = %s WHERE id = %s", ["running", batch_id])
    slow, _, quick = interleaved(first, finish_an_item, other, rounds=7)
    faster("  in a running batch, after a write", quick, slow, at_least=4)


def _count(batch_id: str, phrase: str) -> None:
    assert ours.table(batch_id, where=[f"report contains {phrase}"], limit=1)["total"]


def _export_and_query(batch_id: str) -> int:
    """The size of the largest group."""
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file, duckdb.connect() as database:
        file.writelines(data.client().get(f"/api/batches/{batch_id}/results.jsonl"))
        file.flush()
        return database.execute(BY_RISK, [file.name]).fetchall()[0][1]
