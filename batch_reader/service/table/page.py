"""One page of a batch's table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, NamedTuple, Self

from batch_reader.service import arguments
from batch_reader.service.columns import built_in
from batch_reader.service.db.scan import SIZE
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.query import Query
from batch_reader.service.reports.shortening import clipped
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.notes import Notes
from batch_reader.service.table.selection import Selection, select

MAX_PAGE_CHARS = 2_000_000  # Of all cells, where no budget says less.

# A budget is often full long before `limit`, and a report's size is known only once it is fetched.
_FIRST_REPORTS = 8
_MOST_REPORTS = 50
_FETCHED_CHARS = 4_000_000
_LAST_SECONDS = 2  # With no more left of its call, a page ends early.


@dataclass(frozen=True, kw_only=True)
class Table(Notes):
    total: int
    columns: tuple[str, ...]
    rows: list[list[Any]]
    offset: int
    next_offset: int | None
    cut_short: tuple[int, ...] = ()
    # The rest is for our own pages.
    positions: tuple[int, ...] = field(default=(), repr=False)  # Of the rows, unless grouped.
    row_count: int = field(default=0, repr=False)  # On all pages.
    mend: tuple[str, str] | None = field(default=None, repr=False)
    cause: str = field(default="", repr=False)

    def shortened(self, count: int, cell_chars: int | None = None) -> Self:
        positions, rows = self.positions[:count], self.rows[:count]
        return replace(
            self,
            rows=[[cell(each, cell_chars) for each in row] for row in rows] if cell_chars else rows,
            positions=positions,
            cut_short=tuple(each for each in self.cut_short if each in positions),
            next_offset=self.offset + count if count < len(self.rows) else self.next_offset,
        )


@dataclass(frozen=True, kw_only=True)
class PageRequest:
    offset: int
    limit: int
    cell_chars: int
    page_chars: int = MAX_PAGE_CHARS

    @classmethod
    def parse(cls, offset: object, limit: object, cell_chars: object) -> Self:
        return cls(
            offset=arguments.OFFSET.parse(offset),
            limit=arguments.ROW_LIMIT.parse(limit),
            cell_chars=arguments.CELL_CHARS.parse(cell_chars),
        )


class _Line(NamedTuple):
    values: Sequence[Any]
    is_cut_short: bool = False


def cell(value: Any, chars: int | None = None) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, str):
        return clipped(str(value), chars) if chars else str(value)
    return value.isoformat() if isinstance(value, date) else value


def tabulate(snapshot: Snapshot, query: Query, request: PageRequest) -> Table:
    matcher = Matcher(snapshot, query)
    return page_of(matcher, select(matcher), request)


def page_of(matcher: Matcher, selection: Selection, request: PageRequest) -> Table:
    start, end = request.offset, request.offset + request.limit
    grouped = matcher.query.is_grouped
    positions = () if grouped else tuple(selection.positions[start:end])
    lines = map(_Line, selection.groups[start:end]) if grouped else _lines(matcher, positions)
    rows, cut_short, chars = list[list[Any]](), [], 0
    for values, is_cut_short in lines:
        if is_cut_short:
            cut_short.append(positions[len(rows)])
        rows.append([cell(value, request.cell_chars) for value in values])
        chars += sum(len(each) for each in rows[-1] if isinstance(each, str))
        if chars > request.page_chars or matcher.snapshot.scan.call.seconds_left < _LAST_SECONDS:
            break
    row_count = len(selection.groups if grouped else selection.positions)
    return Table(
        **vars(selection.notes),
        total=len(selection.positions),
        columns=matcher.query.headings,
        rows=rows,
        offset=start,
        next_offset=start + len(rows) if start + len(rows) < row_count else None,
        cut_short=tuple(cut_short),
        positions=positions[: len(rows)],
        row_count=row_count,
        mend=selection.mend,
        cause=selection.cause,
    )


def _lines(matcher: Matcher, positions: Sequence[int]) -> Iterator[_Line]:
    """In the order given. A report is parsed only when its line is asked for."""
    wanted = (*matcher.query.shown, built_in.CUT_SHORT)
    reads_reports = any(column.reads_reports for column in wanted)
    step = _FIRST_REPORTS if reads_reports else len(positions)
    while positions:
        part, positions = positions[:step], positions[step:]
        chunks = list(matcher.at(part, wanted))
        places = {at: (chunk, row) for chunk in chunks for row, at in enumerate(chunk.positions)}
        for chunk, row in (places[position] for position in part if position in places):
            if reads_reports:
                chunk, row = chunk.part(row, row + 1), 0
            *values, is_cut_short = (column.values(chunk)[row] for column in wanted)
            yield _Line(values, is_cut_short)
        chars = sum(sum(chunk.columns.get(SIZE, ())) for chunk in chunks)
        step = max(1, min(_MOST_REPORTS, _FETCHED_CHARS * len(part) // (chars or 1)))
