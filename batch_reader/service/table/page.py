"""One page of a batch's table."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self

from batch_reader.service import arguments
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query.query import Query
from batch_reader.service.reading.store import CUT_SHORT
from batch_reader.service.table.counting_notes import notes_on
from batch_reader.service.table.lines import Line, lines_of
from batch_reader.service.table.notes import Notes
from batch_reader.service.table.replies import Replies
from batch_reader.service.table.run import Result, load, run
from batch_reader.service.text.shortening import clipped
from batch_reader.service.values.texts import Texts

MAX_PAGE_CHARS = 2_000_000  # Of all cells, where no budget says less.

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
    are_texts: tuple[bool, ...] = field(default=(), repr=False)  # Of the groups' columns.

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


def cell(value: Any, chars: int | None = None) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, str):
        return clipped(str(value), chars) if chars else str(value)
    if isinstance(value, list) and chars and sum(map(len, value)) > chars:
        return clipped("\n".join(value), chars).split("\n")
    return value.isoformat() if isinstance(value, date) else value


def _entry_by_entry(value: Any, chars: int) -> Any:
    """So that each of many answers keeps its quote."""
    if isinstance(value, list):
        return [clipped(entry, chars) for entry in value]
    return cell(value, chars)


def tabulate(snapshot: Snapshot, query: Query, request: PageRequest) -> Table:
    result = run(query, load(snapshot, query))
    return page_of(snapshot, result, notes_on(result), request)


def page_of(
    snapshot: Snapshot,
    result: Result,
    notes: Notes,
    request: PageRequest,
    replies: Replies | None = None,
) -> Table:
    start, end, own = request.offset, request.offset + request.limit, result.batch.store
    rows, chars = list[list[Any]](), 0
    fit = _entry_by_entry if replies else cell
    for line in shown_lines(snapshot, result, start, end):
        rows.append([fit(value, request.cell_chars) for value in line.values])
        chars += sum(len(str(value)) for value in rows[-1])
        if chars > request.page_chars or snapshot.scan.call.seconds_left < _LAST_SECONDS:
            break
    listed = [] if result.query.is_grouped else result.rows[start : start + len(rows)]
    cut_for_the_model = set(replies.cut_short if replies else ())
    return Table(
        **vars(notes),
        total=len(result.rows),
        columns=result.query.headings,
        rows=rows,
        offset=start,
        next_offset=start + len(rows) if start + len(rows) < result.row_count else None,
        cut_short=tuple(
            own.positions[row]
            for row in listed
            if own[CUT_SHORT][row] or own.positions[row] in cut_for_the_model
        ),
        positions=tuple(own.positions[row] for row in listed),
        row_count=result.row_count,
        are_texts=tuple(isinstance(cells.kind, Texts) for cells in result.grouped_by),
    )


def shown_lines(snapshot: Snapshot, result: Result, start: int, end: int) -> Iterator[Line]:
    query = result.query
    if not query.is_grouped:
        yield from lines_of(snapshot, result, query.shown, result.rows[start:end])
        return
    # A group holds only the start of a long text, so its first item has to show the rest.
    groups = result.groups[start:end]
    long = {
        index: column
        for index, (column, cells) in enumerate(zip(query.shown, result.grouped_by, strict=True))
        if isinstance(cells.kind, Texts)
        and any(
            cells.values[group.rows[0]] and cells.values[group.rows[0]].digest for group in groups
        )
    }
    if not long:
        yield from (Line(group.labels, False) for group in groups)
        return
    firsts = lines_of(snapshot, result, list(long.values()), [group.rows[0] for group in groups])
    for group, line in zip(groups, firsts, strict=True):
        whole = {} if line.is_stale else dict(zip(long, line.values, strict=True))
        yield Line([whole.get(index, label) for index, label in enumerate(group.labels)], False)
