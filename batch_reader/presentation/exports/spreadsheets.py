"""CSV and workbooks, in which stored text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple

import msgspec

from batch_reader.presentation.exports.full_disk import explaining_a_full_disk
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


class Worksheet(NamedTuple):
    name: str
    headings: Sequence[str]  # Without any, its first column is bold instead.
    rows: Iterable[Sequence[Any]]


def workbook(*sheets: Worksheet) -> Iterator[bytes]:
    """Written to a temporary file row by row, since a workbook is whole only at its end."""
    import xlsxwriter

    switches = ("constant_memory", "use_zip64", "nan_inf_to_errors", "remove_timezone")
    with explaining_a_full_disk(), TemporaryFile() as file:
        with (
            TemporaryDirectory(prefix="batch-reader-") as folder,
            xlsxwriter.Workbook(file, dict.fromkeys(switches, True) | {"tmpdir": folder}) as book,
        ):
            for sheet in sheets:
                _add_to(book, sheet)
        file.seek(0)
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


def _add_to(book: Any, content: Worksheet) -> None:
    sheet, bold = book.add_worksheet(content.name), book.add_format({"bold": True})
    sheet.add_write_handler(str, _write_text)
    for kind, shown in ((date, "yyyy-mm-dd"), (datetime, 'yyyy-mm-dd hh:mm:ss "UTC"')):
        sheet.add_write_handler(kind, partial(_write_time, book.add_format({"num_format": shown})))
    if content.headings:
        sheet.set_column(0, len(content.headings) - 1, _COLUMN_WIDTH)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, content.headings, bold)
    else:
        sheet.set_column(0, 0, _COLUMN_WIDTH, bold)
    for number, row in enumerate(content.rows, 1 if content.headings else 0):
        sheet.write_row(number, 0, row)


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
