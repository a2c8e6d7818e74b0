"""CSV and workbooks, in which stored text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import msgspec

EXCEL_CELL_UNITS = 32_767  # Excel counts UTF-16 code units.

_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff]*[=+\-@＝＋－＠]")
_BLOCK_BYTES = 2**20
_COLUMN_WIDTH = 20


def csv_text(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return msgspec.json.encode(value).decode()
    return ("'" if _FORMULA.match(value) else "") + value.replace("\0", "\ufffd")


def csv_rows(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()


def fits_excel(cell: str) -> bool:
    if len(cell) * 2 <= EXCEL_CELL_UNITS:
        return True
    return len(cell[: EXCEL_CELL_UNITS + 1].encode("utf-16-le")) <= 2 * EXCEL_CELL_UNITS


def cut_for_excel(cell: str, whole_file: str, length: int) -> str:
    note = f"… [cut: {whole_file} has all {length:,} characters]"
    units = cell[:EXCEL_CELL_UNITS].encode("utf-16-le")[: 2 * (EXCEL_CELL_UNITS - len(note))]
    return units.decode("utf-16-le", "ignore") + note


def workbook(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Written to a temporary file row by row, since a workbook is whole only at its end."""
    with TemporaryFile() as file:
        _write_workbook(file, headings, rows)
        file.seek(0)
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


def _write_workbook(
    file: IO[bytes], headings: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    import xlsxwriter

    options = dict.fromkeys(("constant_memory", "use_zip64", "nan_inf_to_errors"), True)
    with (
        TemporaryDirectory(prefix="batch-reader-") as folder,
        xlsxwriter.Workbook(file, options | {"tmpdir": folder}) as book,
    ):
        sheet = book.add_worksheet("Batch")
        sheet.add_write_handler(str, _write_text)
        sheet.set_column(0, len(headings) - 1, _COLUMN_WIDTH)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, headings, book.add_format({"bold": True}))
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, row)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    """Never as a formula, a link or a number."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would write it as raw XML.
        text += " "
    return sheet.write_string(row, column, text, *style)
