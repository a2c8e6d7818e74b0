"""What a batch found. A sample suggests the fields, and the table's own cells count them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice
from statistics import median
from typing import Any

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column, Namer
from batch_reader.service.query.plan import Plan, needs_to_count
from batch_reader.service.reading.loop import Wanted, read
from batch_reader.service.reading.sample import sample_of
from batch_reader.service.reading.store import HAS, Store
from batch_reader.service.summary.discovering import candidates_in, joined
from batch_reader.service.summary.ranking import leading_among, ranked, scorecard_among
from batch_reader.service.summary.report_fields import (
    ReportField,
    counted,
    mean_of,
    named_by_the_caller,
    of_a_sample,
    offered,
    values_of,
)
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Cells
from batch_reader.service.table.checks import require_in_a_report
from batch_reader.service.table.run import evenly
from batch_reader.service.text.shortening import clipped
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.numbers.units import top_of
from batches.expressions import Start
from batches.statuses import ItemStatus

MAX_FIELDS = 20
MAX_SOURCES = 10
# Of reports, past which an even sample is counted. It is a tenth more than is promised, since a
# batch's size is judged from a sample.
MAX_COUNTED_CHARS = 55_000_000
DOMAINS = "domains(report)"
NOTHING_LEADS = (
    "No field stands out as the reports’ result, so none is counted. Name a column in fields "
    '(--field), such as extract(report, "PATTERN"), or have a model read them with ask.'
)

_OF_EACH_ITEM = (built_in.ITEM_KEY, built_in.STATUS)  # One pass serves the sample and the counts.
_COUNTABLE = ("number", "choice", "list")
_LENGTH = Column.of(built_in.BY_KEY["report chars"])
_SHORT_CHARS, _SHORT_SHARE = 500, 0.2  # A report is short under either: the share is of the median.
_SCORE_SHARE = 2 / 3
_POSITIONS_SHOWN = 5
_EXAMPLE_CHARS = 200


@dataclass(frozen=True)
class Outline:
    """What the sample suggests."""

    leading: tuple[ReportField, ...] = ()
    scores: tuple[ReportField, ...] = ()
    others: tuple[ReportField, ...] = ()
    most_counted: int = 0  # Reports.
    is_large: bool = False  # It has more.
    is_named: bool = False  # The caller chose the leading fields.

    @property
    def fields(self) -> tuple[ReportField, ...]:
        return (*self.leading, *self.scores, *self.others)


@dataclass(frozen=True)
class WithoutFields:
    items: int
    positions: tuple[int, ...]
    example: str
    shorter_than: int = field(repr=False)  # In characters.

    @property
    def given(self) -> dict[str, Any]:
        return {"items": self.items, "positions": self.positions, "example": self.example}


@dataclass(frozen=True, kw_only=True)
class Findings:
    report_fields: tuple[ReportField, ...] = ()
    scorecard: dict[str, float] = field(default_factory=dict)
    sources: dict[str, int] = field(default_factory=dict)
    without_fields: WithoutFields | None = None
    sampled_from: int | None = None  # The number of reports, if not all of them are counted.
    hint: str | None = None
    counted_reports: int = field(default=0, repr=False)
    score_columns: dict[str, str] = field(default_factory=dict, repr=False)  # By scorecard key.

    @property
    def top_score(self) -> float:
        """The end of the scorecard's scale, or else its greatest mean."""
        units = (found.numbers["unit"] for found in self.leading if found.numbers)
        unit = next(units, None) or ""
        return max([*self.scorecard.values(), top_of(unit) or 0])

    @property
    def leading(self) -> list[ReportField]:
        return [found for found in self.report_fields if found.reports is not None]


def outline_of(snapshot: Snapshot) -> Outline:
    return snapshot.remembered(
        "outline", lambda: _outline(snapshot), unless=lambda _: snapshot.unfinished
    )


def findings_of(snapshot: Snapshot, named: Sequence[Column] = ()) -> Findings:
    """The `named` columns lead. Without any, the likeliest results do."""
    counts_all = snapshot.scan.call.has_no_time_limit
    question = ("findings", counts_all, *(column.spelling for column in named))

    def findings() -> Findings:
        outline = outline_of(snapshot)
        if named:
            outline = _led_by(named, outline)
        most = outline.most_counted if outline.is_large and not counts_all else 0
        return _findings(snapshot, outline, most)

    return snapshot.remembered(question, findings, unless=lambda _: snapshot.unfinished)


def _outline(snapshot: Snapshot) -> Outline:
    reports, mean_chars, total = sample_of(Store(snapshot, _OF_EACH_ITEM))
    if not reports:
        return Outline()
    snapshot.scan.wait_if_overdue()
    fields = ranked(joined(ranked(candidates_in(reports))))
    leading, scores = leading_among(fields), scorecard_among(fields)
    others = [candidate for candidate in fields if candidate not in (*leading, *scores)]
    others = [candidate for candidate in others if not candidate.is_a_whole_reply]
    most = max(1, MAX_COUNTED_CHARS // mean_chars)
    return Outline(
        leading=tuple(map(offered, leading)),
        scores=tuple(map(offered, scores)),
        others=tuple(map(offered, others[: MAX_FIELDS - len(leading)])),
        most_counted=most,
        is_large=total > most,
    )


def _led_by(named: Sequence[Column], outline: Outline) -> Outline:
    """The other fields are then listed, and not counted."""
    namer, leading = Namer(), []
    by_column = {namer.column(offer.plain_column, "fields"): offer for offer in outline.fields}
    for column in named:
        offer = by_column.pop(column, None)
        is_the_whole_reply = offer and column.built_in is built_in.REPORT
        leading.append(offer if offer and is_the_whole_reply else named_by_the_caller(column))
    others = tuple(by_column.values())
    return replace(outline, leading=tuple(leading), scores=(), others=others, is_named=True)


def _findings(snapshot: Snapshot, outline: Outline, most_reports: int) -> Findings:
    """With `most_reports`, an even sample of that many is counted."""
    namer = Namer()
    offers = (*outline.leading, *outline.scores)
    columns = {offer.column: namer.column(offer.column, "fields") for offer in offers}
    if not outline.is_named:
        columns[DOMAINS] = namer.column(DOMAINS, "fields")
    batch, total = _read(snapshot, list(columns.values()), most_reports)

    leading, rare = [], []
    for offer in outline.leading:
        found = counted(offer, batch, columns[offer.column])
        if outline.is_named and total:
            require_in_a_report(batch, columns[offer.column], "fields")
        if outline.is_named or (found.reports and found.kind in _COUNTABLE):
            leading.append(of_a_sample(found, total) if most_reports else found)
        else:
            rare.append(offer)
    scorecard, score_columns = {}, {}
    for offer in outline.scores:
        if (mean := _mean_of(batch.cells(columns[offer.column]))) is None:
            rare.append(offer)
        else:  # A key shows that names were joined.
            key = offer.column if len(columns[offer.column].names) > 1 else offer.name
            scorecard[key], score_columns[key] = mean, offer.column
    firsts = [namer.column(found.plain_column, "fields") for found in leading]
    return Findings(
        report_fields=(*leading, *rare, *outline.others)[:MAX_FIELDS],
        scorecard=dict(sorted(scorecard.items(), key=lambda pair: pair[1])),
        score_columns=score_columns,
        sources={} if outline.is_named else _most_cited(batch.counted(columns[DOMAINS])),
        without_fields=_without_fields(batch, firsts),
        sampled_from=total if most_reports else None,
        hint=NOTHING_LEADS if total and not leading else None,
        counted_reports=len(batch.store),
    )


def _read(
    snapshot: Snapshot, columns: Sequence[Column], most_reports: int
) -> tuple[BatchCells, int]:
    """The cells of the reports that are counted, and the number of all reports."""
    needs = [need for column in (*columns, _LENGTH) for need in needs_to_count(column)]
    totals = []

    def with_a_report(store: Store) -> Sequence[int]:
        rows = list(compress(range(len(store)), store[HAS[built_in.REPORT]]))
        totals.append(len(rows))
        return evenly(rows, most_reports) if most_reports else rows

    plan = Plan.of([*_OF_EACH_ITEM, *needs])
    (store,) = read(Wanted(snapshot, plan, rows_to_keep=with_a_report))
    return BatchCells(store), totals[-1]


def _mean_of(cells: Cells) -> float | None:
    """Means over different reports cannot be ranked, so a score must stand in most."""
    if not isinstance(cells.kind, Amounts) or cells.kind.only is None:
        return None
    numbers = [value[0] for value in cells.values if value]
    return (
        mean_of(numbers) if numbers and len(numbers) >= _SCORE_SHARE * len(cells.values) else None
    )


def _most_cited(domains: Cells) -> dict[str, int]:
    cited = islice(values_of(domains, range(len(domains.values))).items(), MAX_SOURCES)
    return {domain: count for domain, count in cited if count > 1}


def _without_fields(batch: BatchCells, leading: Sequence[Column]) -> WithoutFields | None:
    """Where most reports have the fields, a short one without any is often an error."""
    store = batch.store
    lacking: Sequence[int] = range(len(store))
    for written in map(batch.has_text, leading):
        lacking = [row for row in with_checkpoints(lacking) if not written[row]]
    statuses = store[built_in.STATUS]
    lacking = [row for row in with_checkpoints(lacking) if statuses[row] == ItemStatus.SUCCEEDED]
    if not lacking or 2 * len(lacking) >= len(store):
        return None
    lengths = batch.cells(_LENGTH).values
    limit = max(_SHORT_CHARS, int(_SHORT_SHARE * median(lengths)))
    positions = [store.positions[row] for row in lacking if lengths[row] < limit]
    if not positions:
        return None
    first = store.snapshot.items_at(positions[:1])
    (start,) = first.values_list(Start("result", 2 * _EXAMPLE_CHARS), flat=True)
    example = clipped(" ".join(start.split()), _EXAMPLE_CHARS)
    return WithoutFields(len(positions), tuple(positions[:_POSITIONS_SHOWN]), example, limit)
