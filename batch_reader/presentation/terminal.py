"""Tables and bars on a terminal."""

import io
import math
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from textwrap import fill
from typing import Any

from batch_reader.presentation.wording import rounded
from batch_reader.service.text.shortening import clipped, printable

TEXT_WIDTH = 100

_PIPED_WIDTH = 200
_BAR_CHARS = 30
_LABEL_CHARS = 44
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


def paragraph(text: str, indent: str = "") -> str:
    return printable(fill(text, TEXT_WIDTH, initial_indent=indent, subsequent_indent=indent))


def rendered_bars(counts: Mapping[str, float], most: float = 0) -> str:
    from rich.cells import cell_len, set_cell_size

    labels = [printable(clipped(" ".join(label.split()), _LABEL_CHARS)) for label in counts]
    width, most = max(map(cell_len, labels)), most or max(counts.values()) or 1
    digits = max(len(_shown(count)) for count in counts.values())
    return "\n".join(
        f"  {set_cell_size(label, width)}  {_shown(count):>{digits}}  "
        f"{'█' * math.ceil(_BAR_CHARS * count / most)}".rstrip()
        for label, count in zip(labels, counts.values(), strict=True)
    )


def _shown(value: Any) -> str:
    if value is None:
        return "–"
    if type(value) in (int, float) and abs(value) >= _GROUPED_FROM:
        return f"{rounded(value):,}"
    if isinstance(value, float):
        return str(rounded(value))
    return ", ".join(value) if isinstance(value, list) else str(value)
