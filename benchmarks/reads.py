from collections.abc import Callable
from functools import partial

from langchain_core.tools import BaseTool

from benchmarks import baselines, data, ours
from benchmarks.timing import as_long, faster, interleaved


class EmptyTool(BaseTool):
    name: str = "empty"
    description: str = "Does nothing."
    args_schema: dict = {"type": "object", "properties": {}}

    def _run(self) -> str:
        return ""


def run(new_host: data.NewHost) -> None:
    host = new_host()
    small, usual, largest = (data.add_batch(host, size, 500) for size in (100, 5_000, 100_000))
    host.update_item(usual, 50, result=data.report(1_000_000))
    for batch_id in (small, largest):
        host.update_item(batch_id, 50, result=data.report(10_000))
    data.settle(host)

    whole = partial(ours.whole_read, usual, 50)
    hosts_whole = partial(baselines.hosts_whole_read, host, usual, 50)
    faster(
        "Read 1,000,000 characters whole", *interleaved(whole, hosts_whole, rounds=5), at_least=10
    )

    empty = EmptyTool()
    first = partial(ours.window, largest, 50)
    hosts_first = partial(baselines.hosts_window, host, largest, 50, 0)

    def floor() -> None:
        baselines.probe(host, largest, 50)
        empty.invoke({})

    # A single call that follows the host's long query finds the processor's caches cold.
    ours_cold, hosts, floor_cold, _ = interleaved(first, hosts_first, floor, hosts_first, rounds=40)
    faster("First window, 100,000 items", ours_cold, hosts, at_least=10)
    faster("  its floor, measured alike", floor_cold, hosts)
    runs = (partial(_in_a_row, 20, work) for work in (first, hosts_first))
    faster("  in runs of 20 calls", *interleaved(*runs, rounds=5))

    in_small = partial(ours.window, small, 50)
    largest_time, small_time, floor_time = interleaved(first, in_small, floor, rounds=500)
    as_long("That window, against 100 items", largest_time, small_time, at_most=1.3)
    as_long("That window, against its floor", largest_time, floor_time)


def _in_a_row(times: int, work: Callable[[], object]) -> None:
    for _ in range(times):
        work()
