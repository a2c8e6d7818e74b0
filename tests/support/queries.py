"""Queries on a few reports, in a SQLite host that all such tests share."""

import atexit
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from batch_reader.service import BatchReader
from tests.support.factories import SCOPE
from tests.support.hosts import failed, open_host


@cache
def _host():
    stack = ExitStack()
    atexit.register(stack.close)
    folder = stack.enter_context(TemporaryDirectory())
    return stack.enter_context(open_host(Path(folder, "deerflow.db")))


def batch_of(host, texts, keys=(), **batch):
    """None is a failed item, and a dict has an item's columns."""
    items = [
        failed("x") if text is None else dict(text) if isinstance(text, dict) else {"result": text}
        for text in texts
    ]
    for item, key in zip(items, keys, strict=False):
        item["item_key"] = key
    return host.add_batch(*items, **batch)


def table_of(reports, baseline=None, stored=None, **asked):
    """A baseline's report is False for a key that it lacks. `stored` has lists by column."""
    host, stored = _host(), stored or {}
    items = [
        {"result": report} | {name: values[index] for name, values in stored.items()}
        for index, report in enumerate(reports)
    ]
    if baseline:
        theirs = enumerate(baseline)
        asked["baseline_batch_id"] = host.add_batch(
            *({"result": text, "item_key": f"key-{n}"} for n, text in theirs if text is not False)
        )
    return BatchReader(host.alias).tabulate(SCOPE, host.add_batch(*items), **asked)


def cells_of(reports, column):
    return [value for (value,) in table_of(reports, columns=[column], cell_chars=8_000).rows]


def cell_of(report, column):
    return cells_of([report], column)[0]


def meeting(where, reports, baseline=None, **stored):
    """The positions that meet it."""
    return list(table_of(reports, baseline, stored, where=[where]).positions)
