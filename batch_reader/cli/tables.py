"""Where `table` and `ask` put their rows: on the screen, as JSON, or in a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from batch_reader.cli import export, printing
from batch_reader.presentation.exports.files import FILES
from batch_reader.service import InvalidRequest, Table, arguments
from batch_reader.service.table.exports import Export
from batch_reader.service.table.page import PageRequest

_ROWS_SHOWN = 50
_ROWS_WRITTEN = arguments.Integer("limit", 1, None, default=0)


@dataclass(frozen=True)
class TableOutput:
    request: PageRequest
    as_json: bool = False
    file: str | None = None
    rows_written: int = 0

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        file, as_json = given["output"], given["json"]
        if not file:
            limit = given["limit"] or (None if as_json else _ROWS_SHOWN)
            return cls(PageRequest.parse(given["offset"], limit, given["cell_chars"]), as_json)
        if _format_of(file) not in FILES or as_json or given["offset"] or given["cell_chars"]:
            accepts = "a .csv, .jsonl or .xlsx file, without --json, --offset or --cell-chars"
            raise InvalidRequest("--output", accepts)
        export.require_a_file(Path(file))
        return cls(
            PageRequest.parse(None, None, None), False, file, _ROWS_WRITTEN.parse(given["limit"])
        )

    def put(self, whole: Export) -> None:
        if not self.file:
            self.show(whole.page(self.request))
            return
        if self.rows_written:
            whole.keep_first(self.rows_written)
        export.write(whole, _format_of(self.file), self.file)

    def show(self, page: Table) -> None:
        if self.as_json:
            printing.as_json("TableSerializer", page)
        else:
            printing.table(page)


def _format_of(file: str) -> str:
    return f"table{Path(file).suffix.lower()}"
