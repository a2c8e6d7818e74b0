"""Stored text on a terminal, where an escape sequence would be a command."""

import io
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any

_PIPED_WIDTH = 200

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\r\n", "\n"))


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
        table.add_row(*(Text("–" if each is None else printable(str(each))) for each in row))
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    Console(file=(text := io.StringIO()), width=width, force_terminal=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
