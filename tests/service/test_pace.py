from datetime import UTC, datetime, timedelta

import pytest

from tests.support.hosts import call


@pytest.mark.parametrize(
    ("minutes_ago", "minutes_each", "minutes_left"),
    [
        ([n / 10 for n in range(40)], 0.4, 22),  # Four minutes' work after a stall.
        ([n * 1.5 for n in range(40)], 15, 300),  # A slow and steady hour.
        ([n // 10 * 15 for n in range(40)], 15, 300),  # The same in waves.
    ],
)
def test_the_estimate_leaves_out_a_stall(sqlite_host, minutes_ago, minutes_each, minutes_left):
    now, took = datetime.now(UTC), timedelta(minutes=minutes_each)
    ends = [now - timedelta(minutes=each) for each in minutes_ago]
    items = [{"started_at": end - took, "completed_at": end} for end in ends]
    batch = {"status": "running", "created_at": now - timedelta(hours=9)}
    batch_id = sqlite_host.add_batch(*items, *[{"status": "pending"}] * 200, **batch)
    finish = call("summarize_batch", batch_id=batch_id)["progress"]["estimated_finish"]
    left = (datetime.fromisoformat(finish) - now) / timedelta(minutes=1)
    assert left == pytest.approx(minutes_left, rel=0.3)
