"""`batch-reader requests`: the request lines to send again. It sends nothing."""

import sys
from pathlib import Path
from typing import Any

from batch_reader.cli import export, printing
from batch_reader.cli.connecting import files_read_for, open_files
from batch_reader.cli.output import OutputFile, write_out
from batch_reader.loader.formats.requests import request_lines
from batch_reader.service import InvalidRequest
from batch_reader.service.query.query import Query
from batch_reader.service.text.shortening import counted, printable

_NOT_WHOLE = 'status != succeeded or truncated = true or stop_reason != "" or report = ""'


def run(
    batch: list[str], baseline: str | None, output: str | None, force: bool, **filters: Any
) -> None:
    if output and Path(output).suffix.lower() not in (".jsonl", ".ndjson"):
        raise InvalidRequest("--output", "a .jsonl file")
    file = OutputFile.checked(output, force, files_read_for(batch, baseline)) if output else None
    loaded, session, found, compared = open_files(batch, baseline)
    (request_files,) = (it.request_files for it in loaded.batches if it.id == found.id)
    if not request_files:
        raise InvalidRequest(
            "the run",
            "a provider's results with their requests",
            "Name the folder that has both, or all the files",
        )
    if not any(filters.values()):
        filters["where"] = [_NOT_WHOLE]
    asked = filters | {"columns": ["item_key"], "baseline_batch_id": compared and compared.id}
    matches = export.found(session, found, Query.parse(asked))
    wanted = {key for page in matches.row_pages() for (key,) in page}
    # Read twice, so that standard output gets nothing if a request is refused.
    available = {key for key, _ in request_lines(request_files, wanted)}
    write_out((line for _, line in request_lines(request_files, wanted)), file)
    printing.notes(matches.notes)
    print(f"batch-reader: {counted(len(available), 'request')} to send again.", file=sys.stderr)
    if missing := wanted - available:
        warning = (
            f"no request was found for {counted(len(missing), 'item')}, such as {min(missing)}"
        )
        print(printable(f"batch-reader: warning: {warning}."), file=sys.stderr)
