"""A table on a terminal."""

import io
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from batch_reader.presentation.wording import rounded
from batch_reader.service.reports.shortening import printable

_PIPED_WIDTH = 200
_GROUPED_FROM = 10_000  # A smaller number may be a year.


def rendered_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    # Imported here, since every command loads this module for its error messages.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows, table = list(rows), Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        numeric = any(type(row[index]) in (int, float) for row in rows)
        justify: Any = "right" if numeric else "left"
        table.add_column(Text(printable(heading)), justify=justify, overflow="fold")
    for row in rows:  # As `Text`, in which brackets are no markup.
        table.add_row(*(Text(printable(_shown(each))) for each in row))
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    Console(file=(text := io.StringIO()), width=width, force_terminal=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _shown(value: Any) -> str:
    if value is None:
        return "–"
    if type(value) in (int, float) and abs(value) >= _GROUPED_FROM:
        return f"{rounded(value):,}"
    if isinstance(value, float):
        return str(rounded(value))
    return str(value)
