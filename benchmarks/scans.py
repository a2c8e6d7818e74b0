import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks import baselines, data, ours
from benchmarks.timing import as_long, faster, interleaved, seconds


def run(new_host: data.NewHost) -> None:
    host = new_host()
    largest, usual = data.add_batch(host, 100_000, 500), data.add_batch(host, 5_000, 10_000)
    data.settle(host)

    summaries = partial(ours.summary, largest), partial(baselines.summary_loop, host, largest)
    as_long("Summary of 100,000 items", *interleaved(*summaries, rounds=7), at_most=4)

    again = partial(ours.summary_again, largest), summaries[0]
    faster("  again, against the first", *interleaved(*again, rounds=3), at_least=10)

    errors = ({"status": "failed", "error": data.traceback(n)} for n in range(5_000))
    failed = host.add_batch(*errors)
    data.settle(host)
    tracebacks = partial(ours.summary, failed), partial(baselines.fetch, host, failed, "error")
    as_long("Summary of 5,000 tracebacks", *interleaved(*tracebacks, rounds=7), at_most=10)

    searches = (
        partial(ours.search, usual),
        partial(baselines.own_scan, host, usual, data.RARE_PHRASE),
    )
    as_long("Search in 5,000 reports", *interleaved(*searches, rounds=9), at_most=2)

    exports = partial(ours.export, largest), partial(baselines.export_loop, host, largest)
    as_long("JSONL export of 100,000 items", *interleaved(*exports, rounds=3), at_most=2)

    _reads_beside_a_search(usual)


def _reads_beside_a_search(batch_id: str) -> None:
    read, alone, beside = partial(ours.window, batch_id, 50), [], []
    with ThreadPoolExecutor(1) as pool:
        for _ in range(5):
            alone += [seconds(read) for _ in range(100)]
            search = pool.submit(ours.search, batch_id)
            while not search.done():
                beside.append(seconds(read))
            search.result()
    for label, index in (("median", 49), ("99th percentile", 98)):
        figures = (statistics.quantiles(times, n=100)[index] for times in (beside, alone))
        as_long(f"A read beside a search, {label}", *figures)
