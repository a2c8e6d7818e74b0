"""A command reads a large batch in several processes, and answers as one process does."""

import json

import pytest

from tests.support.programs import commands

# Says on standard error whether a worker read anything. With "broken", none can start.
PROBE = """
import atexit, os, sys
from batch_reader.service.reading import loop, workers
os.cpu_count, loop.LEAST_REPORTS, loop._CHUNK_ITEMS = lambda: {cores}, 1, 7
if {is_broken}:
    workers._start = os.abort
collect, read = workers.Workers._collect, []
def watched(self):
    read.extend(task for task in self._tasks if task.future.done() and not task.future.exception())
    collect(self)
workers.Workers._collect = watched
from batch_reader.cli import main
main()
print(bool(read), file=sys.stderr)
"""


@pytest.mark.once
def test_workers_change_no_answer_and_one_that_dies_loses_no_report(tmp_path):
    for n in range(60):
        notes = f"{'A long note. ' * 40}It ends with {n % 2}."
        (tmp_path / f"{n}.md").write_text(f"Risk: {('low', '高')[n % 3 // 2]}\n\n## Notes\n{notes}")
    words = ("table", tmp_path, "--group-by", "Risk,Notes", "--cell-chars", "8000", "--json")
    alone, shared, broken = (
        commands.run(PROBE.format(cores=cores, is_broken=is_broken), *words)
        for cores, is_broken in ((1, False), (2, False), (2, True))
    )
    assert [done.stderr.split()[-1] for done in (alone, shared, broken)] == [
        "False",
        "True",
        "False",
    ]
    assert [row[-1] for row in json.loads(alone.stdout)["rows"]] == [20, 20, 10, 10]
    assert shared.stdout == broken.stdout == alone.stdout
