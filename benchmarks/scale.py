"""Ten times the size. Run as a module, it prints the memory that one piece of work takes."""

import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from django.core.management import call_command

from benchmarks import data, ours
from benchmarks.timing import as_long, interleaved, report
from tests.support.hosts import HostDatabase, reading

WORKS = ("summary", "search", "export", "groups", "choices", "workbook")
LINEAR = 11  # Ten times, and a tenth for the noise between runs.


def run(new_host: data.NewHost) -> None:
    host = new_host()
    usual, tenfold = (data.add_batch(host, size, 10_000) for size in (5_000, 50_000))
    longest = data.add_batch(host, 300, 1_000_000)
    data.add_batch(host, 10, 500, id="warm-up")
    data.settle(host)
    for name in WORKS:
        works = (partial(getattr(ours, name), batch_id) for batch_id in (tenfold, usual))
        as_long(f"Ten times the size: {name}", *interleaved(*works, rounds=3), at_most=LINEAR)
        many, long = (_memory_of(host, name, batch_id) for batch_id in (tenfold, longest))
        figure = f"{many:6.0f} MB, and {long:.0f} MB with 1,000,000-character reports (under 100)"
        report(f"Memory above idle: {name}", figure, max(many, long) < 100)
    _largest_batches(new_host())


def _largest_batches(host: HostDatabase) -> None:
    usual, largest = (
        data.add_reviews(host, f"{size} reviews", size=size) for size in (5_000, 100_000)
    )
    for batch_id in ("this", "baseline"):
        data.add_batch(host, 100_000, 5_000, id=batch_id)
    data.add_batch(host, 10, 500, id="warm-up")
    data.settle(host)
    summaries = (partial(ours.summary, batch_id) for batch_id in (largest, usual))
    as_long(
        "Summary of 100,000 reports, against 5,000", *interleaved(*summaries, rounds=3), at_most=5
    )
    start = time.perf_counter()
    memory = _memory_of(host, "comparison", "this")
    figure = f"{memory:6.0f} MB above idle (under 200), in {time.perf_counter() - start:.0f} s"
    report("One call on two batches of 100,000", figure, memory < 200)


def _memory_of(host: HostDatabase, work: str, batch_id: str) -> float:
    return float(
        subprocess.check_output([sys.executable, "-m", __name__, host.url, work, batch_id])
    )


def _megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


if __name__ == "__main__":
    url, name, batch_id = sys.argv[1:]
    call_command("migrate", verbosity=0)
    with reading(url):
        getattr(ours, name)("warm-up")
        idle = _megabytes("VmRSS")
        getattr(ours, name)(batch_id)
        print(_megabytes("VmHWM") - idle)
