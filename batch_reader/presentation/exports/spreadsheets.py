"""CSV and workbooks, in which stored text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import msgspec

from batch_reader.service.table.page import cell

EXCEL_CELL_UNITS = 32_767  # Excel counts UTF-16 code units.

_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff]*[=+\-@＝＋－＠]")
_BLOCK_BYTES = 2**20
_COLUMN_WIDTH = 24
_FIRST_EXCEL_YEAR = 1900
_SHOWN_DIGITS = 11  # Excel shows a longer number rounded, or with an exponent.
_UNCHANGED_IN_EXCEL = re.compile(r"0|-?(?:[1-9][0-9]*+|0(?=\.))(?:\.[0-9]*[1-9])?")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]++(?:\.[0-9]++)?")


def csv_text(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value := cell(value), str):
        return msgspec.json.encode(value).decode()
    could_run = _FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value)
    return ("'" if could_run else "") + value.replace("\0", "\ufffd")


def csv_rows(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()


def fits_excel(text: str) -> bool:
    if len(text) * 2 < EXCEL_CELL_UNITS:
        return True
    return len(_guarded(text)[: EXCEL_CELL_UNITS + 1].encode("utf-16-le")) <= 2 * EXCEL_CELL_UNITS


def cut_for_excel(text: str, whole_file: str, length: int) -> str:
    note = f"… [cut: {whole_file} has all {length:,} characters]"
    units = text[:EXCEL_CELL_UNITS].encode("utf-16-le")[: 2 * (EXCEL_CELL_UNITS - len(note))]
    return units.decode("utf-16-le", "ignore") + note


def as_excel_number(text: str) -> str | int | float:
    """The number, if Excel would show it as the text has it."""
    if len(text) > _SHOWN_DIGITS or not _UNCHANGED_IN_EXCEL.fullmatch(text):
        return text
    return float(text) if "." in text else int(text)


def workbook(
    headings: Sequence[str], rows: Iterable[Sequence[Any]], about: Sequence[Sequence[Any]]
) -> Iterator[bytes]:
    """Written to a temporary file row by row, since a workbook is whole only at its end."""
    with TemporaryFile() as file:
        _write_workbook(file, headings, rows, about)
        file.seek(0)
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


def _write_workbook(
    file: IO[bytes],
    headings: Sequence[str],
    rows: Iterable[Sequence[Any]],
    about: Sequence[Sequence[Any]],
) -> None:
    import xlsxwriter

    switches = ("constant_memory", "use_zip64", "nan_inf_to_errors", "remove_timezone")
    with (
        TemporaryDirectory(prefix="batch-reader-") as folder,
        xlsxwriter.Workbook(file, dict.fromkeys(switches, True) | {"tmpdir": folder}) as book,
    ):
        bold = book.add_format({"bold": True})
        sheet, notes = book.add_worksheet("Batch"), book.add_worksheet("Notes")
        for kind, shown in ((date, "yyyy-mm-dd"), (datetime, 'yyyy-mm-dd hh:mm:ss "UTC"')):
            sheet.add_write_handler(
                kind, partial(_write_time, book.add_format({"num_format": shown}))
            )
        for each in (sheet, notes):
            each.add_write_handler(str, _write_text)
        sheet.set_column(0, len(headings) - 1, _COLUMN_WIDTH)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, headings, bold)
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, row)
        notes.set_column(0, 0, _COLUMN_WIDTH, bold)
        for number, row in enumerate(about):
            notes.write_row(number, 0, row)


def _write_time(style: Any, sheet: Any, row: int, column: int, value: date, *_: Any) -> Any:
    if value.year < _FIRST_EXCEL_YEAR:
        return sheet.write_string(row, column, value.isoformat())
    return sheet.write_datetime(row, column, value, style)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    """Never as a formula, a link or a number."""
    return sheet.write_string(row, column, _guarded(text), *style)


def _guarded(text: str) -> str:
    """XlsxWriter would write `<r>…</r>` as raw XML."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
