"""The admin's lists on ten batches of 100,000 items, against ten of 100."""

from functools import partial

from benchmarks import data, ours
from benchmarks.timing import as_long, faster, interleaved
from tests.support.hosts import HostDatabase, as_the_host

BATCHES = "/admin/batches/batch/"
ITEMS = "/admin/batches/batchitem/"
# With the most that it may take, as a multiple of its time on the small host.
PAGES = {
    "Admin item list": (ITEMS, 2),
    "Admin item list, one batch": (f"{ITEMS}?batch=batch-5", 2),
    "Admin item list, by key": (f"{ITEMS}?q=site-77", 2),
}


def run(new_host: data.NewHost) -> None:
    large, small = (_ten_batches(new_host(), size) for size in (100_000, 100))
    for label, (url, at_most) in PAGES.items():
        pages = (partial(_get, host, url) for host in (large, small))
        as_long(label, *interleaved(*pages, rounds=21), at_most=at_most)

    def first_time() -> None:
        ours.forget()
        _get(large, BATCHES)

    times = interleaved(partial(_get, large, BATCHES), first_time, rounds=3)
    faster("Admin batch list, again against first", *times, at_least=10)


def _ten_batches(host: HostDatabase, size: int) -> HostDatabase:
    data.add_batch(host, size, 300, id="batch-0")
    cursor = host.connection.execute("SELECT * FROM subagent_batch_items LIMIT 0")
    copied = ", ".join(column[0] for column in cursor.description[2:])
    for n in range(1, 10):
        batch_id = host.add_batch(id=f"batch-{n}")
        host.execute(
            f"INSERT INTO subagent_batch_items SELECT '{n}' || id, '{batch_id}', "
            f"{copied} FROM subagent_batch_items WHERE batch_id = 'batch-0' ORDER BY position"
        )
    host.execute("UPDATE subagent_batches SET total_items = %s", [size])
    data.settle(host)
    return host


def _get(host: HostDatabase, url: str) -> None:
    with as_the_host(host.alias):
        assert data.client().get(url).content.count(b"br-key") >= 10
