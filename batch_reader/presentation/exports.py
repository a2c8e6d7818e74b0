"""The two export formats."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from batch_reader.service.details import PUBLIC_COLUMNS
from batches.verdicts import outcome_of, verdict_as_json

Records = list[dict[str, Any]]

# Neither JSON nor a row of the table, for clients that cannot tell a broken stream from its end.
FAILURE_MARK = b"EXPORT FAILED: this file is incomplete.\n"

EXCEL_CELL_UNITS = 32_767  # Excel counts UTF-16 code units.

_TIMESTAMPS = ("started_at", "completed_at", "created_at", "updated_at")
_LINE_BREAKS = "\x85\u2028\u2029"  # JSON allows them raw, and some line splitters cut there.
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff]*[=+\-@＝＋－＠]")
_FIRST_COLUMNS = ("position", "item_key", "status", "acceptance")
_CSV_COLUMNS = _FIRST_COLUMNS + tuple(name for name in PUBLIC_COLUMNS if name not in _FIRST_COLUMNS)
_json = msgspec.json.Encoder()


@dataclass(frozen=True)
class ExportFormat:
    content_type: str
    header: bytes
    encode: Callable[[Records], bytes]

    def chunks(self, pages: Iterable[Records]) -> Iterator[bytes]:
        """One chunk a page. What fails before the first one raises with nothing written."""
        started = False
        try:
            for records in pages:
                yield (b"" if started else self.header) + self.encode(records)
                started = True
        except Exception:
            if started:
                yield FAILURE_MARK
            raise


def _as_host_writes(record: dict[str, Any]) -> dict[str, Any]:
    for name in _TIMESTAMPS:
        moment: datetime | None = record[name]
        record[name] = moment and moment.isoformat()
    record["acceptance_verdict"] = verdict_as_json(record["acceptance_verdict"])
    return record


def _jsonl(records: Records) -> bytes:
    lines = _json.encode_lines(map(_as_host_writes, records))
    text = lines.decode()  # Far quicker to search for one character than bytes are for three.
    for character in _LINE_BREAKS:
        if character in text:
            lines = lines.replace(character.encode(), f"\\u{ord(character):04x}".encode())
    return lines


def _csv(records: Records) -> bytes:
    for record in records:
        outcome = outcome_of(record["acceptance_criteria"], record["acceptance_verdict"])
        _as_host_writes(record)["acceptance"] = outcome
    return _csv_rows([_cell(record[name]) for name in _CSV_COLUMNS] for record in records)


def _csv_rows(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else _json.encode(value).decode()
    cell = ("'" if _FORMULA.match(text) else "") + text.replace("\0", "\ufffd")
    if len(cell) * 2 <= EXCEL_CELL_UNITS:
        return cell
    units = cell[: EXCEL_CELL_UNITS + 1].encode("utf-16-le")
    if len(units) <= 2 * EXCEL_CELL_UNITS:
        return cell
    note = f"… [cut: results.jsonl has all {len(text):,} characters]"
    return units[: 2 * (EXCEL_CELL_UNITS - len(note))].decode("utf-16-le", "ignore") + note


FORMATS = {
    "jsonl": ExportFormat("application/x-ndjson", b"", _jsonl),
    "csv": ExportFormat(
        "text/csv; charset=utf-8", codecs.BOM_UTF8 + _csv_rows([_CSV_COLUMNS]), _csv
    ),
}
