"""First answers on dense reports: against a short script, and against the released main."""

import json
import os
import subprocess
import sys
import tarfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import data, dense_reports, ours
from benchmarks.timing import as_long, interleaved, report

RELEASED = "7e680f7"

_ROOT = Path(__file__).parents[1]
_SCRIPT = r"""
import collections, json, re, sys
pattern, counts = re.compile(r"Decision:\** *(.+)"), collections.Counter()
for line in open(sys.argv[1], "rb"):
    found = pattern.search(json.loads(line)["response"]["body"]["choices"][0]["message"]["content"])
    counts[found and found[1]] += 1
print(json.dumps({"rows": counts.most_common()}))
"""
_DUCKDB = r"""
import duckdb, sys
reply = "response.body.choices[1].message.content"
found = f"regexp_extract({reply}, 'Decision:\** *(.+)', 1)"
query = f"SELECT {found}, count(*) FROM read_json(?) GROUP BY 1"
print(duckdb.execute(query, sys.argv[1:]).fetchall())
"""
_COMMAND = "from batch_reader.cli import main; raise SystemExit(main())"
_FIRST_SUMMARY = """
import time
from batch_reader.standalone import BatchReader, Operator
(batch,) = BatchReader().batches(Operator()).batches
start = time.perf_counter()
assert BatchReader().summarize(Operator(), batch.id).report_fields
print(time.perf_counter() - start)
"""


def run(new_host: data.NewHost) -> None:
    host = new_host()
    batch_id = host.add_batch(*({"result": dense_reports.report(n, 8)} for n in range(5_000)))
    data.settle(host)
    works = (partial(ours.table, batch_id, group_by=[name]) for name in ("Outlook", "Decision"))
    as_long("An absent name, against one that is there", *interleaved(*works, rounds=5), at_most=1)
    if host.is_sqlite:  # Files are loaded into SQLite, whatever the host is.
        with TemporaryDirectory() as name:
            _files(Path(name))


def _files(folder: Path) -> None:
    released = _released_main(folder)
    large = write_replies(folder / "large.jsonl", 100_000, sections=1)
    group = ("-c", _COMMAND, "table", large, "--group-by", "Decision", "--json")
    works = [partial(_python, *group, code=code) for code in (_ROOT, released)]
    works.append(partial(_python, "-c", _SCRIPT, large, code=folder))
    assert json.loads(works[0]())["rows"] == json.loads(works[2]())["rows"]
    now, then, script = interleaved(*works, rounds=3)
    as_long("A command groups 100,000, against a script", now, script, at_most=6)
    as_long("  the released main", then, script)
    megabytes = peak_megabytes(*group)
    report("  its memory", f"{megabytes:6.0f} MB", megabytes < 300)
    in_duckdb = partial(_python, "-c", _DUCKDB, large, code=folder)
    as_long("  against DuckDB", *interleaved(works[0], in_duckdb, rounds=3))
    as_long("  the same, in CPU time", _cpu_seconds(works[0]), _cpu_seconds(in_duckdb))

    small = write_replies(folder / "small.jsonl", 100, sections=12)
    summary = partial(_python, "-c", _FIRST_SUMMARY, BATCH_READER_DATABASE_URL=str(small))
    rounds = [[float(summary(code=code)) for code in (_ROOT, released)] for _ in range(7)]
    medians = (sorted(times)[3] for times in zip(*rounds, strict=True))
    as_long("A first summary of 100, against the released", *medians, at_most=0.6)


def _cpu_seconds(work: Callable[[], object]) -> float:
    """Of the processes that it starts."""

    def spent() -> float:
        return os.times().children_user + os.times().children_system

    before = spent()
    work()
    return spent() - before


def write_replies(path: Path, count: int, sections: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for n in range(count):
            message = {"role": "assistant", "content": dense_reports.report(n, sections)}
            body = {
                "created": 1_740_000_000,
                "model": "a-model",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 400, "completion_tokens": 500, "total_tokens": 900},
            }
            line = {"custom_id": f"task_{n}", "response": {"status_code": 200, "body": body}}
            print(json.dumps(line), file=file)
    return path


def peak_megabytes(*words: object) -> float:
    """Of Python with these arguments, and of the processes that it starts, added up."""
    command = [sys.executable, *map(str, words)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, env=_environment()) as process:
        peak = 0
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                process.wait(0.05)
            except (psutil.NoSuchProcess, psutil.TimeoutExpired):
                continue
    return peak / 2**20


def _released_main(folder: Path) -> Path:
    archive = folder / "released.tar"
    subprocess.run(["git", "archive", "-o", archive, RELEASED], cwd=_ROOT, check=True)
    with tarfile.open(archive) as packed:
        packed.extractall(folder / "released", filter="data")
    return folder / "released"


def _python(*words: object, code: Path, **variables: str) -> str:
    """It imports the package from the folder `code`."""
    command = [sys.executable, *map(str, words)]
    return subprocess.check_output(command, cwd=code, env=_environment() | variables, text=True)


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
