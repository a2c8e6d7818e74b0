"""Where `table` and `ask` put their rows: on the screen, as JSON, or in a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from batch_reader.cli import export, printing
from batch_reader.cli.connecting import Typed, files_read_for
from batch_reader.cli.output import OutputFile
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
    file: OutputFile | None = None
    format: str = ""  # A key of `FILES`.
    rows_written: int = 0

    @classmethod
    def parse(cls, given: Mapping[str, Any], batch: Typed, baseline: str | None) -> Self:
        name, as_json = given["output"], given["json"]
        if not name:
            limit = given["limit"] or (None if as_json else _ROWS_SHOWN)
            return cls(PageRequest.parse(given["offset"], limit, given["cell_chars"]), as_json)
        file_format = f"table{Path(name).suffix.lower()}"
        if file_format not in FILES or as_json or given["offset"] or given["cell_chars"]:
            accepts = "a .csv, .jsonl or .xlsx file, without --json, --offset or --cell-chars"
            raise InvalidRequest("--output", accepts)
        return cls(
            PageRequest.parse(None, None, None),
            file=OutputFile.checked(name, given["force"], files_read_for(batch, baseline)),
            format=file_format,
            rows_written=_ROWS_WRITTEN.parse(given["limit"]),
        )

    def put(self, whole: Export) -> None:
        if not self.file:
            self.show(whole.page(self.request))
            return
        if self.rows_written:
            whole.keep_first(self.rows_written)
        export.write(whole, self.format, self.file)

    def show(self, page: Table) -> None:
        if self.as_json:
            printing.as_json("TableSerializer", page)
        else:
            printing.table(page)
