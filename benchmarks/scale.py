"""Ten times the size. Run as a module, it prints the memory that one piece of work takes."""

import re
import subprocess
import sys
from functools import partial
from pathlib import Path

from django.core.management import call_command

from benchmarks import data, ours
from benchmarks.timing import as_long, interleaved, report
from tests.support.hosts import reading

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
        many, long = (
            float(
                subprocess.check_output([sys.executable, "-m", __name__, host.url, name, batch_id])
            )
            for batch_id in (tenfold, longest)
        )
        figure = f"{many:6.0f} MB, and {long:.0f} MB with 1,000,000-character reports (under 100)"
        report(f"Memory above idle: {name}", figure, max(many, long) < 100)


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
