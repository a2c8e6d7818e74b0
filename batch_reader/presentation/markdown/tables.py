"""Tables as models write them, with a `|` wherever the text has one."""

import re

import pyromark
from pyromark import Options

from batch_reader.presentation.markdown.stand_ins import literal

_MAX_CELLS = 50_000  # Short rows are padded, so a little text can make millions of table cells.
_PIPE = re.compile(r"(?<!\\)\|")
_OF_ONE_CELL = re.compile(
    r"""` [^`]{1,500}+ `
    | \[ (?: [^\[\]] | \[ [^\[\]]{0,100}+ \] ){1,500}+ \] \( [^\s()]{0,2000}+ [\s()]  # A link.
    | \$ (?!\s) [^$]{1,200}+ (?<!\s) \$ (?!\d)  # A formula, and not two prices.""",
    re.VERBOSE,
)


def can_afford_tables(text: str) -> bool:
    blocks = (block.splitlines() for block in text.split("\n\n"))
    cells = sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks if lines)
    return 0 < cells <= _MAX_CELLS


def with_rows_fitted(text: str, options: Options) -> str:
    """No row has more cells than its table's head, since the parser drops the rest."""
    source = text.encode()  # The parser's ranges count bytes.
    parts, done, columns = [], 0, 0
    for event, span in pyromark.events_with_range(text, options=options, merge_text=True):
        match event:
            case {"Start": {"Table": tuple(alignments)}}:
                columns = len(alignments)
            case {"Start": "TableRow"}:
                row = source[span["start"] : span["end"]].decode().rstrip("| \t\n")
                parts += [source[done : span["start"]].decode(), _fitted(row, columns)]
                done = span["start"] + len(row.encode())
    return "".join([*parts, source[done:].decode()])


def _fitted(row: str, columns: int) -> str:
    pipes = columns if row.lstrip(" \t").startswith("|") else columns - 1
    if len(_PIPE.findall(row)) <= pipes:
        return row
    row = _OF_ONE_CELL.sub(lambda whole: _with_literal_pipes(whole[0]), row)
    cells = _PIPE.split(row)
    if len(cells) <= pipes:
        return row
    return "|".join([*cells[:pipes], _with_literal_pipes("|".join(cells[pipes:]))])


def _with_literal_pipes(text: str) -> str:
    return _PIPE.sub(literal("|"), text)
