"""From a grid of cells, as people save one, to rows of named cells."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from statistics import median_high

from batch_reader.loader.errors import Place
from batch_reader.loader.formats.row_keys import folded
from batch_reader.loader.opening import MAX_LINES

_SAMPLED_ROWS = 1_000
_MAX_ROWS_ABOVE = 20  # Of titles and notes above the header.
_WHOLE_NUMBER_WITH_A_POINT = re.compile(r"-?[0-9]+\.0")
_FRACTION = re.compile(r"-?[0-9]*\.0*[1-9][0-9]*")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|合计|总计", re.IGNORECASE)

_Row = tuple[int, list[str]]  # With its number, as a spreadsheet shows it.


class HeadedRows:
    """Iterating gives each row's filled cells by their headings, and moves `place` along."""

    def __init__(
        self, grid: Iterable[list[str]], place: Place, is_the_header: Callable[[list[str]], bool]
    ) -> None:
        self._place = place
        self._rows = self._filled(grid)
        sample = list(islice(self._rows, _SAMPLED_ROWS))
        if not sample:
            raise ValueError("expected a table, but the file is empty.")
        at = _index_of_the_header([cells for _, cells in sample], is_the_header)
        place.number, self._header = sample[at]
        self.headings = _headings_of(self._header)
        self._sample = sample[at + 1 :]
        # pandas writes 3 as 3.0 in a column with a gap. Beside 3.1 it may be a version, and stays.
        self._has_fractions = {
            heading
            for _, cells in self._sample
            for heading, cell in zip(self.headings, cells, strict=False)
            if _FRACTION.fullmatch(cell)
        }

    def require_a_certain_start(self) -> None:
        """Where keys count the rows, a second header or a row of units would shift them all."""
        header = self._header
        if "" in header[1 : _reach(header)]:  # pandas leaves the first without a heading.
            raise ValueError(
                "expected one header with a heading for each column, since --key counts the rows "
                "under it. Fill this row in, or delete it."
            )
        if len(self._sample) < 2:
            return
        (number, first), *others = self._sample
        at = next(at for at, cell in enumerate(header) if cell)
        if not any(first[at : at + 1]) and all(any(cells[at : at + 1]) for _, cells in others):
            self._place.number = number
            raise ValueError(
                f"expected the first item, but only this row has no {header[at]!r}. --key counts "
                "the rows, so delete it if it has units or notes, and else fill that cell in."
            )

    def _filled(self, grid: Iterable[list[str]]) -> Iterator[_Row]:
        for number, cells in enumerate(grid, 1):
            if number > MAX_LINES:
                raise ValueError(f"expected at most {MAX_LINES:,} rows.")
            if any(cells):
                yield number, cells
            self._place.number = number + 1  # The row that is read next.

    def __iter__(self) -> Iterator[dict[str, str]]:
        headings, width = self.headings, len(self.headings)
        short_rows, number, cells = 0, 0, list[str]()
        for number, cells in chain(self._sample, self._rows):
            self._place.number = number
            if len(cells) < width:
                short_rows += 1
            elif any(cells[width:]):
                raise ValueError(f"expected at most {width} cells, as in the header.")
            yield {
                heading: self._without_its_point(heading, cell) if cell.endswith(".0") else cell
                for heading, cell in zip(headings, cells, strict=False)
                if cell
            }
        self._place.number = number or self._place.number
        # Some programs leave out every row's last empty cells, so only a lone short row tells.
        if short_rows == 1 and len(cells) < width:
            raise ValueError(f"expected {width} cells, as in the header. Is the file cut off?")
        if "" in cells[: _reach(headings)] and _TOTAL.fullmatch(next(filter(None, cells))):
            raise ValueError("expected an item, but this row has totals. Delete it.")

    def _without_its_point(self, heading: str, cell: str) -> str:
        is_whole = heading not in self._has_fractions and _WHOLE_NUMBER_WITH_A_POINT.fullmatch(cell)
        return cell.removesuffix(".0") if is_whole else cell


def _index_of_the_header(rows: list[list[str]], is_the_header: Callable[[list[str]], bool]) -> int:
    """A title does not reach as far to the right as the table under it."""
    usual = median_high(map(_reach, rows))
    wide = [at for at, row in enumerate(rows[: _MAX_ROWS_ABOVE + 1]) if _reach(row) >= usual]
    return next((at for at in wide if is_the_header(rows[at])), wide[0] if wide else 0)


def _reach(cells: list[str]) -> int:
    return max(at for at, cell in enumerate(cells, 1) if cell)


def _headings_of(header: list[str]) -> list[str]:
    headings = [" ".join(cell.split()) or f"column {at}" for at, cell in enumerate(header, 1)]
    name, uses = Counter(map(folded, headings)).most_common(1)[0]
    if uses > 1:
        raise ValueError(f"expected each heading once, but {name!r} is repeated.")
    return headings
