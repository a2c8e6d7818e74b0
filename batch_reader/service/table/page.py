"""One page of a batch's table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any, Self

from batch_reader.service.columns import built_in
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.query import Query
from batch_reader.service.reports.shortening import clipped
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.selection import Notes, select

MAX_PAGE_CHARS = 2_000_000  # Of all cells, where no budget says less.

_REPORTS_AT_ONCE = 50  # A budget is often full long before `limit`.


@dataclass(frozen=True, kw_only=True)
class Table(Notes):
    total: int
    columns: tuple[str, ...]
    rows: list[list[Any]]
    offset: int
    next_offset: int | None
    cut_short: tuple[int, ...] = ()
    positions: tuple[int, ...] = field(default=(), repr=False)  # Of the rows, unless grouped.
    row_count: int = field(default=0, repr=False)  # On all pages.

    @property
    def notes(self) -> dict[str, Any]:
        """Those that apply."""
        notes = {each.name: getattr(self, each.name) for each in fields(Notes)}
        notes["cut_short"] = self.cut_short
        return {name: note for name, note in notes.items() if note or note == 0}

    def shortened(self, count: int, cell_chars: int | None = None) -> Self:
        positions, rows = self.positions[:count], self.rows[:count]
        return replace(
            self,
            rows=[[cell(each, cell_chars) for each in row] for row in rows] if cell_chars else rows,
            positions=positions,
            cut_short=tuple(filter(set(positions).__contains__, self.cut_short)),
            next_offset=self.offset + count if count < len(self.rows) else self.next_offset,
        )


@dataclass(frozen=True, kw_only=True)
class PageRequest:
    offset: int
    limit: int
    cell_chars: int
    page_chars: int = MAX_PAGE_CHARS


def cell(value: Any, chars: int | None = None) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, str):
        return clipped(str(value), chars) if chars else str(value)
    return value.isoformat() if isinstance(value, datetime) else value


def tabulate(snapshot: Snapshot, query: Query, request: PageRequest) -> Table:
    matcher = Matcher(snapshot, query)
    selection = select(matcher)
    start, end = request.offset, request.offset + request.limit
    grouped, rows, cut_short, chars = matcher.query.is_grouped, [], [], 0
    positions = () if grouped else tuple(selection.positions[start:end])
    found = (
        _groups(selection.groups[start:end], request)
        if grouped
        else _rows(matcher, positions, request)
    )
    for row, cut_short_at in found:
        rows.append(row)
        cut_short += cut_short_at
        if (
            chars := chars + sum(len(it) for it in row if isinstance(it, str))
        ) > request.page_chars:
            break
    row_count = len(selection.groups) if grouped else selection.total
    return Table(
        **vars(selection.notes),
        total=selection.total,
        columns=matcher.query.headings,
        rows=rows,
        offset=start,
        next_offset=start + len(rows) if start + len(rows) < row_count else None,
        cut_short=tuple(cut_short),
        positions=positions[: len(rows)],
        row_count=row_count,
    )


def _groups(rows: list[list[Any]], request: PageRequest) -> Iterator[tuple[list[Any], list[int]]]:
    return (([cell(value, request.cell_chars) for value in row], []) for row in rows)


def _rows(
    matcher: Matcher, positions: Sequence[int], request: PageRequest
) -> Iterator[tuple[list[Any], list[int]]]:
    """Each row, and its position in a list if it was cut short."""
    wanted = (*matcher.query.shown, built_in.CUT_SHORT)
    step = _REPORTS_AT_ONCE if any(each.reads_reports for each in wanted) else request.limit
    for start in range(0, len(positions), step):
        part = positions[start : start + step]
        for position, (*row, is_cut) in rows_at(matcher, part, wanted, request.cell_chars).items():
            yield row, [position] * is_cut


def rows_at(
    matcher: Matcher,
    positions: Sequence[int],
    wanted: Sequence[built_in.Column],
    cell_chars: int | None = None,
    *,
    recheck: bool = False,
) -> dict[int, list[Any]]:
    """The cells of these items, in the order given."""
    found = {
        position: [cell(value, cell_chars) for value in row]
        for chunk in matcher.at(positions, wanted, recheck=recheck)
        for position, *row in zip(
            chunk.positions, *(column.values(chunk) for column in wanted), strict=True
        )
    }
    return {position: found[position] for position in positions if position in found}
