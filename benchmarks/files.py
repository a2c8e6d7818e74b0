"""Loading an export. Run as a module, it prints the memory that loading one file takes."""

import json
import subprocess
import sys
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from batch_reader.demo.rows import item_row
from batch_reader.loader.folder import remove_folder
from batch_reader.loader.load import load
from batch_reader.service.db.stored_item import PUBLIC_FIELDS
from benchmarks import data
from benchmarks.scale import LINEAR, _megabytes
from benchmarks.timing import as_long, interleaved, report


def run(new_host: data.NewHost) -> None:
    if not new_host().is_sqlite:
        return  # Files are loaded into SQLite, whatever the host is.
    with TemporaryDirectory() as folder:
        usual, tenfold = (write_export(Path(folder), size) for size in (5_000, 50_000))
        times = interleaved(partial(_load, usual), partial(_bare_loop, usual), rounds=7)
        as_long("Loading 5,000 reports from a file", *times, at_most=3)
        times = interleaved(partial(_load, tenfold), partial(_load, usual), rounds=3)
        as_long("Ten times the size: loading", *times, at_most=LINEAR)
        megabytes = float(subprocess.check_output([sys.executable, "-m", __name__, tenfold]))
        report("Memory above idle: loading", f"{megabytes:6.0f} MB (under 100)", megabytes < 100)


def write_export(folder: Path, size: int) -> Path:
    """As DeerFlow writes it, with reports of 10,000 characters."""
    path = folder / f"{size}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for n in range(size):
            row = item_row(batch_id="batch", position=n, **data.item(n, 10_000))
            line = {name: row[name] for name in PUBLIC_FIELDS}
            print(json.dumps(line, ensure_ascii=False, default=datetime.isoformat), file=file)
    return path


def _load(path: Path) -> None:
    remove_folder(load([path]).database.parent)


def _bare_loop(path: Path) -> None:
    with path.open("rb") as file:
        for line in file:
            json.loads(line)


if __name__ == "__main__":
    idle = _megabytes("VmRSS")
    _load(Path(sys.argv[1]))
    print(_megabytes("VmHWM") - idle)
