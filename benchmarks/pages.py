"""The findings and the pages, on 5,000 reports of 10,000 characters: at first, and again."""

from functools import partial

from django.db import connections
from django.test.utils import CaptureQueriesContext

from benchmarks import baselines, data, ours
from benchmarks.timing import as_long, faster, interleaved, report
from tests.support.hosts import HostDatabase

FILTERED = "where=Risk rating = high&q=has sued&columns=Conclusion&sort=-Annual revenue"
# The first request, and the one that follows it.
PAGES = {
    "Batch page": ("", ""),
    "Item list, then its second page": ("items/", "items/?offset=50"),
    "Filtered list, then its second page": (f"items/?{FILTERED}", f"items/?{FILTERED}&offset=50"),
    "Filtered list, then an item in it": (f"items/?{FILTERED}", f"items/572/?{FILTERED}"),
    "Groups": ("items/?group_by=Risk rating",) * 2,
}


def run(new_host: data.NewHost) -> None:
    host = new_host()
    batch_id = data.add_reviews(host, "Reviews")
    untidy = data.add_reviews(host, "Untidy reviews", run=2, is_untidy=True)
    five = host.add_batch(*map(_with_five_fields, range(5_000)))
    data.settle(host)

    _findings(host, batch_id, "A first summary, against fetching the reports")
    _findings(host, five, "The same, with five fields")
    _findings(host, untidy, "The same, with padded and misplaced values")
    compared = f"items/?baseline_batch_id={untidy}"
    for label, (first, then) in (PAGES | {"Comparison": (compared, compared)}).items():
        pages = partial(_get, batch_id, first, afresh=True), partial(_get, batch_id, then)
        slow, quick = interleaved(*pages, rounds=5)
        faster(label, quick, slow)


def _with_five_fields(n: int) -> dict[str, str]:
    """The report itself starts with a choice and a number."""
    labels = f"Grade: {'ABCD'[n % 4]}\nStaff: {n % 900}\nFounded: {1990 + n % 30}-06-01\n"
    return {"result": labels + data.report(10_000 - len(labels), n % 200)}


def _findings(host: HostDatabase, batch_id: str, label: str) -> None:
    fetch = partial(baselines.fetch, host, batch_id, "result")
    as_long(label, *interleaved(partial(ours.summary, batch_id), fetch, rounds=7), at_most=15)
    with CaptureQueriesContext(connections[host.alias]) as queries:
        fields = ours.invoke("summarize_batch", batch_id=batch_id)["report_fields"]
    leading = sum("reports" in field for field in fields)
    reads = sum("subagent_batch_items" in query["sql"] for query in queries)
    report(f"  its {leading} fields again", f"{reads:6} reads of items", leading > 0 and reads == 0)


def _get(batch_id: str, route: str, *, afresh: bool = False) -> bytes:
    if afresh:
        ours.forget()
    # With `Prefer`, as the page's script asks, it waits for the counting.
    headers = {"Accept": "text/html", "Prefer": "wait"}
    response = data.client().get(f"/api/batches/{batch_id}/{route}", headers=headers)
    assert response.status_code == 200
    assert b'id="reading"' not in response.content
    return response.content
