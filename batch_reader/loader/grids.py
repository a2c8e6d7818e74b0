"""The cells of a CSV or TSV file, or of a workbook's first sheet, as rows of text."""

import csv
import io
import json
import os
import zipfile
from collections.abc import Generator
from datetime import date, time
from pathlib import Path

from batch_reader.loader.errors import NOT_TEXT, UnreadableExport
from batch_reader.loader.item import as_text
from batch_reader.loader.opening import MAX_RECORD_MB, MAX_UNPACKED_MB, MB
from batch_reader.loader.paths import WORKBOOK_ENDINGS

MAX_WORKBOOK_MB = 50  # Its sheet is held in memory whole.

_SAMPLE_BYTES = 20_000
_SEPARATORS = [",", ";", "\t", "|"]

Grid = Generator[list[str], None, None]


def rows_in(path: Path, stream: io.BufferedReader) -> Grid:
    """Each row, empty ones too. Raises `ValueError` with what was expected of the next."""
    if path.name.lower().endswith(WORKBOOK_ENDINGS):
        return _rows_of_a_workbook(path, stream)
    return _rows_of_a_text(path, stream)


def _rows_of_a_text(path: Path, stream: io.BufferedReader) -> Grid:
    import clevercsv

    start = stream.peek()[:_SAMPLE_BYTES]
    encoding = json.detect_encoding(start)
    sample = start.decode(encoding, "ignore").replace("\0", "")
    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    separator = (dialect and dialect.delimiter) or ","  # One column has none.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_MB * MB))
    try:
        with io.TextIOWrapper(stream, encoding) as text:
            for row in csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True):
                yield list(map(str.strip, row))
    except csv.Error as error:
        raise ValueError(f"expected a whole row of CSV: {error}. Is the file cut off?") from None
    except UnicodeError:  # Text is decoded ahead of the rows, so the row is not known.
        raise UnreadableExport(f"{path}: {NOT_TEXT}") from None


def _rows_of_a_workbook(path: Path, stream: io.BufferedReader) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _require_a_small_workbook(path, stream)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        shown = [it.name for it in book.sheets_metadata if it.visible == SheetVisibleEnum.Visible]
        sheet = book.get_sheet_by_name(shown[0], load_merged_cells=False) if shown else None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UnreadableExport(f"{path} cannot be read as a workbook: {error}.") from None
    for row in sheet.iter_rows() if sheet else ():
        yield list(map(_text_of, row))


def _require_a_small_workbook(path: Path, stream: io.BufferedReader) -> None:
    is_too_large = stream.seek(0, os.SEEK_END) > MAX_WORKBOOK_MB * MB
    if not is_too_large and zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            is_too_large = sum(it.file_size for it in archive.infolist()) > MAX_UNPACKED_MB * MB
    if is_too_large:
        raise UnreadableExport(
            f"{path}: expected a workbook of at most {MAX_WORKBOOK_MB} MB, and of at most "
            f"{MAX_UNPACKED_MB} MB unpacked. Save its sheet as CSV."
        )


def _text_of(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return as_text(float(f"{cell:.15g}"))  # Excel shows 15 digits, and so hides 0.1 + 0.2.
    return cell.isoformat() if isinstance(cell, date | time) else str(cell).strip()
