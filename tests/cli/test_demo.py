import pytest

from tests.support.programs import BATCH_READER, run


@pytest.mark.once
def test_the_demo_needs_nothing_and_can_be_run_twice(tmp_path):
    # Not forks, which would share one hash seed.
    there = {"cwd": tmp_path, "DATABASE_URL": "nonsense://"}
    first, second = (run(BATCH_READER, "demo", **there) for _ in range(2))
    assert (first.returncode, first.stderr, first.stdout) == (0, "", second.stdout)
    for phrase in (
        "4 failed like this",
        "“overhead wires on",
        "windows hash to",
        "restart_required",
    ):
        assert phrase in first.stdout
    assert list(tmp_path.iterdir()) == []
