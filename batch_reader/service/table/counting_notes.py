"""Counting what a reader must know to trust a result. Most notes count empty cells by reason."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from operator import attrgetter
from typing import Any

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.query import aggregates, built_in, functions
from batch_reader.service.query.columns import Column
from batch_reader.service.query.spelling import as_value
from batch_reader.service.reading.store import CUT_SHORT, HAS
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Cell, Empty
from batch_reader.service.table.groups import MAX_GROUPS
from batch_reader.service.table.nearest import nearest_keys, nearest_names
from batch_reader.service.table.notes import Notes
from batch_reader.service.table.replies import Replies
from batch_reader.service.table.run import Result
from batch_reader.service.text.folding import loosely
from batch_reader.service.text.shortening import clipped, counted
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.numbers.kind import Amounts, counted_units

_VALUES_SHOWN = 5
_VALUE_CHARS = 60
_HINT_CHARS = 300
_MANY_GAPS, _MANY_GAPS_SHARE = 3, 0.1
_LIKE_A_CALL = re.compile(r"[A-Za-z_]\w*\(.*\)", re.DOTALL)
_TRY_A_PATTERN = (
    'If the reports say it in other words, the column extract(report, "PATTERN") reads it for free.'
)
_reason_of, _is_repeated = attrgetter("empty"), attrgetter("is_repeated")
_RANDOM = re.compile("rand(?:om)?|shuffled?", re.IGNORECASE)


def notes_on(result: Result, replies: Replies | None = None) -> Notes:
    query, batch = result.query, result.batch
    notes: dict[str, Any] = defaultdict(dict)
    if replies and replies.missing:
        notes["missing"][built_in.ANSWER.name] = replies.missing
    for note, name, count in _counts(result):
        if count:
            notes[note].setdefault(name, count)
    for column in result.query.columns:
        if column.names and batch.lacks(column):
            notes["nearest"][column.name] = _nearest(result, column)
    for column, literal in result.unmet.items():
        if values := _values_instead(batch, column, literal):
            notes["values"][column.name] = values
    left_out = _left_out(result)
    notes["values"] = left_out | notes["values"]
    hint, correction = next(_hints(result, notes), (None, None))
    with_many_gaps = None if replies or correction else _with_many_gaps(result)
    if with_many_gaps and not hint:
        hint = f"Many cells of {with_many_gaps[:60]} are empty. {_TRY_A_PATTERN}"
    snapshots = [side.store.snapshot for side in (batch, batch.baseline) if side]
    counts = {
        "unfinished": sum(snapshot.unfinished for snapshot in snapshots),
        "not_compared": result.not_compared,
        "no_report": _without_a_report(result),
        "cut_short_items": _cut_short(result, result.rows, replies),
        "cut_short_left_out": _cut_short(result, _left_out_by_their_report(result), replies),
        "only_in_baseline": _only_in_baseline(batch),
    }
    notes |= {name: count or None for name, count in counts.items()}
    return Notes(
        **notes,
        **(replies.notes if replies else {}),
        gaps=_gaps(batch),
        sampled_from=len(result.matching) if query.sample else None,
        hint=hint and clipped(hint, _HINT_CHARS),
        correction=correction,
        left_out=tuple(
            name for name, values in left_out.items() if notes["values"][name] is values
        ),
        to_fill=with_many_gaps,
    )


def _gaps(batch: BatchCells) -> str | None:
    ours = batch.store.snapshot.batch.gaps
    theirs = batch.baseline and batch.baseline.store.snapshot.batch.gaps
    return f"{ours or ''} In the other batch: {theirs}".lstrip() if theirs else ours


def _counts(result: Result) -> Iterator[tuple[str, str, Any]]:
    """A value that does not fit is counted where it first matters: before its condition applies."""
    query, batch = result.query, result.batch
    looked_at = result.drawn if query.sample or query.asks else result.candidates
    ordering = [query.sort] if isinstance(query.sort, Column) else []
    counted = [*result.in_totals, *ordering, *(query.shown if query.is_grouped else ())]
    for column in result.in_conditions:
        rows = result.candidates if column.reads_reports else range(len(batch.store))
        rows = result.drawn if column.needs_an_answer else rows
        yield from _of_a_column(batch, column, rows, rows, is_counted=True)
    for column in dict.fromkeys([*counted, *query.shown]):
        is_counted = column in counted or column.function is not None
        yield from _of_a_column(batch, column, looked_at, result.rows, is_counted=is_counted)


def notes_on_a_column(batch: BatchCells, column: Column) -> Notes:
    """Those that a table has which counts this column over all its rows."""
    rows = range(len(batch.store))
    counts = _of_a_column(batch, column, rows, rows, is_counted=True)
    notes: dict[str, Any] = {note: {name: count} for note, name, count in counts if count}
    return Notes(**notes)


def _of_a_column(
    batch: BatchCells,
    column: Column,
    looked_at: Sequence[int],
    used: Sequence[int],
    *,
    is_counted: bool,
) -> Iterator[tuple[str, str, Any]]:
    if column.built_in and column.built_in is not built_in.ANSWER:
        return
    cells, name = batch.cells(column), column.name
    if cells.cells is None:
        return
    seen = _at(cells.cells, looked_at)
    reasons = list(map(_reason_of, with_checkpoints(seen)))
    missing, without_a_text = reasons.count(Empty.MISSING), reasons.count(Empty.NO_TEXT)
    if not column.needs_an_answer:
        yield "missing", name, missing
    yield "repeated", name, sum(map(_is_repeated, with_checkpoints(seen)))
    yield "undecided", name, reasons.count(Empty.UNDECIDED)
    if not is_counted or column.function == functions.TEXT:
        return
    if used is not looked_at:
        seen = _at(cells.cells, used)
        reasons = list(map(_reason_of, seen))
    yield cells.kind.unfit_note, name, reasons.count(Empty.UNFIT)
    if isinstance(cells.kind, Amounts):
        units = Counter(cell.value[1] for cell in with_checkpoints(seen) if cell.value)
        is_doubtful = len(units) > 1 or Empty.OTHER_UNIT in reasons
        yield "units", name, is_doubtful and counted_units(units)
    is_plain = column.function is None or isinstance(cells.kind, Amounts)
    if is_plain and missing + without_a_text < len(looked_at):
        yield (
            "read_as",
            name,
            cells.kind.description + _about_ranges(cells.kind, with_checkpoints(seen)),
        )


def _at(cells: Sequence[Cell], rows: Sequence[int]) -> Sequence[Cell]:
    return cells if rows == range(len(cells)) else list(map(cells.__getitem__, rows))


def _about_ranges(kind: Kind, cells: Iterable[Cell]) -> str:
    if not isinstance(kind, Amounts):
        return ""
    amounts = (cell.mention.amount for cell in cells if cell.mention and not cell.empty)
    ranges = sum(amount.is_a_range for amount in amounts if amount)
    return f", with the start of {counted(ranges, 'range')}" if ranges else ""


def _left_out(result: Result) -> dict[str, list[str]]:
    """For each column, the commonest choices that a condition passed over and no match has."""
    labels = {}
    for column, words in result.left_out.items():
        values = result.batch.counted(column).values
        unmatched = words.difference(map(values.__getitem__, result.rows))
        counts = Counter(clipped(word.label, _VALUE_CHARS) for word in values if word in unmatched)
        if counts:
            labels[column.name] = [label for label, _ in counts.most_common(_VALUES_SHOWN)]
    return labels


def _with_many_gaps(result: Result) -> str | None:
    """The first field that is empty in many of the reports."""
    batch = result.batch
    for column in result.query.columns:
        if column.can_be_filled:
            without_a_report = batch.store[HAS[built_in.REPORT]].count(0)
            gaps = batch.cells(column).values.count(None) - without_a_report
            if gaps >= max(_MANY_GAPS, _MANY_GAPS_SHARE * (len(batch.store) - without_a_report)):
                return column.spelling
    return None


def _nearest(result: Result, column: Column) -> list[str]:
    batch, name = result.batch, column.names[0]
    if _LIKE_A_CALL.fullmatch(name.text):
        given = (key for key, value in result.query.given.items() if name.text in str(value))
        raise InvalidRequest(
            next(given, "columns"),
            "columns that exist",
            f"No report has {name.text[:60]}, and it is no function. The functions are "
            f"{functions.LISTED}, and in columns {aggregates.listed()}. "
            "For random items, give sample",
        )
    side = batch.baseline if column.in_baseline and batch.baseline else batch
    return nearest_names(side.store.snapshot, name)


def _values_instead(batch: BatchCells, column: Column, literal: str) -> list[str]:
    """What to suggest where no cell has `literal`: the commonest values, or the nearest keys."""
    if column.built_in is built_in.ITEM_KEY:
        return nearest_keys(batch.store.snapshot, literal)
    cells = batch.counted(column)
    labels = Counter[str]()
    for value, count in Counter(filter(None, cells.values)).most_common(MAX_GROUPS):
        for _, label in cells.kind.keys(value):
            labels[clipped(str(label), _VALUE_CHARS)] += count
    spellings, counts = dict[str, str](), Counter[str]()
    for label, count in labels.most_common():
        counts[spellings.setdefault(loosely(label), label)] += count
    return [label for label, _ in counts.most_common(_VALUES_SHOWN)]


def _hints(result: Result, notes: dict[str, Any]) -> Iterator[tuple[str, tuple[str, str] | None]]:
    """For a name or a value that no report has. Each with what to write in place of what."""
    for column in result.query.columns:
        if (nearest := notes["nearest"].get(column.name)) is None:
            continue
        name = "|".join(spelling.text for spelling in column.names)
        effect = ", so the rows are not sorted" if column == result.query.sort else ""
        if _RANDOM.fullmatch(name):
            yield f"There is no {name} order; for random items, give sample=N.", None
        if nearest:
            yield f"No report has {name}{effect}; try {nearest[0]}.", (name, nearest[0])
        yield f"No report has {name[:60]}{effect}. {_TRY_A_PATTERN}", None
    for column in () if result.rows else result.in_conditions:
        # `Scor` is found in a heading such as Scoring, and so is not missing.
        if column.names and not any(result.batch.cells(column).values):
            name = column.names[0].text
            others = [it for it in _nearest(result, column) if loosely(it) != loosely(name)]
            if others:
                yield f"No {name} has such a value; try {others[0]}.", (name, others[0])
    for column in result.query.columns:
        if column.extractions and result.batch.lacks(column):
            pattern = column.extractions[0].pattern.text
            yield f"No text matches the pattern {pattern}. Letter case counts, unless (?i).", None
    for column, wanted in result.unmet.items():
        known = {loosely(value): value for value in notes["values"].get(column.name, ())}
        if close := get_close_matches(loosely(wanted), known, 1):
            meant = as_value(known[close[0]])
            yield f"No {column.name} is {wanted}; try {meant}.", (wanted, meant)
        if known:
            advice = "= needs the whole value, and contains a part of it"
            yield f"No {column.name} is {wanted}; {advice}.", None


def _without_a_report(result: Result) -> int:
    query = result.query
    totalled = [*query.shown, *result.in_totals] if query.is_grouped else []
    if not any(column.is_a_field and not column.in_baseline for column in totalled):
        return 0
    has_a_report = result.batch.store[HAS[built_in.REPORT]]
    return len(result.rows) - sum(map(has_a_report.__getitem__, result.rows))


def _cut_short(result: Result, rows: Iterable[int], replies: Replies | None) -> int:
    """How many of these rows have a cut report, here or where the query reads the baseline's."""
    batch, ours = result.batch, result.batch.store[CUT_SHORT]
    for_the_model = set(batch.store.rows_at(replies.cut_short)) if replies else set()
    theirs: Sequence[object] = ()
    if batch.baseline and any(it.in_baseline and it.reads_reports for it in result.query.columns):
        theirs = batch.baseline.store[CUT_SHORT]

    if not (for_the_model or theirs):
        return sum(map(ours.__getitem__, rows)) if any(ours) else 0

    def is_cut(row: int) -> bool:
        their_row = batch.their_rows[row] if theirs else None
        is_theirs_cut = their_row is not None and theirs[their_row]
        return bool(ours[row] or row in for_the_model or is_theirs_cut)

    return sum(map(is_cut, rows))


def _left_out_by_their_report(result: Result) -> Iterator[int]:
    """The rows that a condition on a report, or on a model's answer about it, left out."""
    all_are_kept = len(result.drawn) == len(result.rows)
    rows = set() if all_are_kept else set(result.drawn).difference(result.rows)
    if any(column.reads_reports for column in result.in_conditions):
        rows |= set(result.candidates).difference(result.matching)
    yield from rows  # Lazily, since most batches have no cut report to look for.


def _only_in_baseline(batch: BatchCells) -> int:
    if batch.baseline is None:
        return 0
    return len(batch.baseline.store) - len(batch.their_rows) + batch.their_rows.count(None)
