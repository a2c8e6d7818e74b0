"""The user's own table. Each row is an item, whose report is a JSON object of its filled cells."""

from collections.abc import Iterable, Iterator

import msgspec

from batch_reader.loader.contents import Contents
from batch_reader.loader.errors import Place
from batch_reader.loader.formats.headings import HeadedRows
from batch_reader.loader.formats.keys import Keyed
from batch_reader.loader.formats.providers import is_a_result
from batch_reader.loader.formats.requests import as_a_row
from batch_reader.loader.formats.row_keys import KeyOption, KeyPattern, RowKeys
from batch_reader.loader.item import MAX_ITEMS, TOO_MANY
from batch_reader.loader.records import JsonFile, Record

_FROM_PANDAS = 'From pandas, save them unflattened, with orient="records".'
_encode = msgspec.json.Encoder().encode


class Table(Contents):
    is_a_table = True

    def add_grid(self, grid: Iterable[list[str]], place: Place, option: KeyOption) -> None:
        rows = HeadedRows(grid, place, option.is_named_in)
        pattern = option.pattern_for(rows.headings)
        if pattern.counts_rows:
            rows.require_a_certain_start()
        may_have_blanks = pattern.counts_rows and len(rows.headings) == 1
        self._add(_with_no_gap(rows, place) if may_have_blanks else rows, pattern, rows.headings)

    def add_objects(self, file: JsonFile, option: KeyOption) -> None:
        first = file.first or {}
        is_flattened = any(name.startswith(("response.", "result.message")) for name in first)
        is_by_column = all(isinstance(value, dict | list) for value in first.values())
        if is_flattened or is_by_column:
            raise ValueError(f"expected one object for each result or row. {_FROM_PANDAS}")
        self._add(map(_filled, file.records(dict, dict)), option.pattern_for(first), first)

    def add_requests(self, file: JsonFile, option: KeyOption) -> None:
        """A request's own key is the one that its result has, so `--key` never replaces it."""
        first = as_a_row(file.first or {})
        own = [KeyPattern(name) for name in Keyed.__struct_fields__ if name in first]
        pattern = own[0] if own else option.pattern_for(first)
        self._add(map(_filled, map(as_a_row, file.records(dict, dict))), pattern, first)

    def _add(self, rows: Iterable[Record], pattern: KeyPattern, headings: Iterable[str]) -> None:
        keys = RowKeys(pattern, headings)

        def items() -> Iterator[tuple[str, int, str]]:
            for index, cells in enumerate(rows):
                if index == MAX_ITEMS:
                    raise ValueError(f"expected no more, since {TOO_MANY}")
                yield keys.key_of(cells, index), index, _encode(cells).decode()

        self.count("succeeded", self.database.add_rows(self.id, items()))
        if not self.size:
            raise ValueError("expected a row under the header.")


def _with_no_gap(rows: HeadedRows, place: Place) -> Iterator[Record]:
    """In a single column, an empty row may be an item with no value, which `{index}` must count."""
    expected = None
    for cells in rows:
        if expected not in (None, place.number):
            raise ValueError(
                "the empty row above may or may not count for --key. Fill it in or delete it."
            )
        expected = place.number + 1
        yield cells


def _filled(record: Record) -> Record:
    """The record's filled cells. NaN is pandas' null, and 3.0 its 3."""
    if isinstance(record.get("response") or record.get("result"), dict) and is_a_result(record):
        raise ValueError("expected a row like the first, but this is a provider's result.")
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in record.items()
        if value is not None and value != "" and value == value
    }
