"""What a batch found. A sample suggests the fields, and the table's own cells count them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column, Namer
from batch_reader.service.query.plan import Plan, needs_to_count
from batch_reader.service.reading.loop import Wanted, read
from batch_reader.service.reading.sample import sample_of
from batch_reader.service.reading.store import HAS, Store
from batch_reader.service.summary.discovering import Candidate, candidates_in, joined
from batch_reader.service.summary.ranking import MOST, leading_among, ranked, scorecard_among
from batch_reader.service.summary.report_fields import (
    ReportField,
    counted,
    mean_of,
    offered,
    values_of,
)
from batch_reader.service.table.batch_cells import BatchCells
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

    @property
    def fields(self) -> tuple[ReportField, ...]:
        return (*self.leading, *self.scores, *self.others)


@dataclass(frozen=True)
class WithoutFields:
    items: int
    positions: tuple[int, ...]
    example: str


@dataclass(frozen=True, kw_only=True)
class Findings:
    report_fields: tuple[ReportField, ...] = ()
    scorecard: dict[str, float] = field(default_factory=dict)
    sources: dict[str, int] = field(default_factory=dict)
    without_fields: WithoutFields | None = None
    sampled_from: int | None = None  # The number of reports, if not all of them are counted.
    counted_reports: int = field(default=0, repr=False)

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
    return snapshot.remembered("outline", lambda: _outline(snapshot), lambda _: snapshot.unfinished)


def findings_of(snapshot: Snapshot) -> Findings:
    return snapshot.remembered(
        "findings", lambda: _findings(snapshot), lambda _: snapshot.unfinished
    )


def _outline(snapshot: Snapshot) -> Outline:
    reports, mean_chars, total = sample_of(snapshot)
    if not reports:
        return Outline()
    snapshot.scan.wait_if_overdue()
    fields = ranked(joined(ranked(candidates_in(reports))))
    leading, scores = leading_among(fields), scorecard_among(fields)
    others = [candidate for candidate in fields if candidate not in (*leading, *scores)]
    del others[MAX_FIELDS - len(leading) :]
    sampled_from = total if total > len(reports) else None

    def offers(candidates: Sequence[Candidate]) -> tuple[ReportField, ...]:
        return tuple(offered(candidate, sampled_from) for candidate in candidates)

    most = max(1, MAX_COUNTED_CHARS // mean_chars)
    return Outline(offers(leading), offers(scores), offers(others), most, total > most)


def _findings(snapshot: Snapshot) -> Findings:
    outline, namer = outline_of(snapshot), Namer()
    firsts = [namer.column(offer.column, "columns") for offer in outline.leading]
    scores = {offer.name: namer.column(offer.column, "columns") for offer in outline.scores}
    domains = namer.column(DOMAINS, "columns")
    needs = [
        need for column in (*firsts, *scores.values(), domains) for need in needs_to_count(column)
    ]
    plan = Plan.of([built_in.ITEM_KEY, built_in.STATUS, *needs])
    total = 0

    def with_a_report(store: Store) -> Sequence[int]:
        nonlocal total
        rows = list(compress(range(len(store)), store[HAS[built_in.REPORT]]))
        total = len(rows)
        return evenly(rows, outline.most_counted) if outline.is_large else rows

    batch = BatchCells(*read(Wanted(snapshot, plan, rows_to_keep=with_a_report)))
    reported = range(len(batch.store))
    sampled_from = total if outline.is_large else None

    leading, rare = [], []
    for offer, column in zip(outline.leading, firsts, strict=True):
        found = counted(offer, batch, column, reported)
        if found.share >= MOST and (found.values or found.numbers):
            leading.append(replace(found, sampled_from=sampled_from))
        else:
            rare.append(offer)
    cited = values_of(batch.counted(domains), reported)
    scorecard = _scorecard(batch, scores, reported)
    rare += (offer for offer in outline.scores if offer.name not in scorecard)
    return Findings(
        report_fields=(*leading, *rare, *outline.others)[:MAX_FIELDS],
        scorecard=scorecard,
        sources={domain: count for domain, count in list(cited.items())[:MAX_SOURCES] if count > 1},
        without_fields=_without_fields(batch, firsts, reported),
        sampled_from=sampled_from,
        counted_reports=len(reported),
    )


def _scorecard(
    batch: BatchCells, scores: dict[str, Column], reported: Sequence[int]
) -> dict[str, float]:
    """Means over different reports cannot be ranked, so a score must stand in most."""
    means = {}
    for name, column in scores.items():
        cells = batch.cells(column)
        if isinstance(cells.kind, Amounts) and cells.kind.only is not None:
            numbers = [number for number in cells.magnitudes(reported) if number is not None]
            if len(numbers) >= _SCORE_SHARE * len(reported):
                means[name] = mean_of(numbers)
    return dict(sorted(means.items(), key=lambda pair: pair[1]))


def _without_fields(
    batch: BatchCells, leading: Sequence[Column], reported: Sequence[int]
) -> WithoutFields | None:
    """Where most reports have the fields, such a one is often an error or a refusal."""
    statuses = batch.store[built_in.STATUS]
    written = [batch.has_text(column) for column in leading]
    lacking = [
        batch.store.positions[row]
        for row in with_checkpoints(reported)
        if statuses[row] == ItemStatus.SUCCEEDED and not any(texts[row] for texts in written)
    ]
    if not lacking or 2 * len(lacking) >= len(reported):
        return None
    first = batch.store.snapshot.items_at(lacking[:1]).values_list(
        Start("result", 2 * _EXAMPLE_CHARS), flat=True
    )
    example = clipped(" ".join(first[0].split()), _EXAMPLE_CHARS)
    return WithoutFields(len(lacking), tuple(lacking[:_POSITIONS_SHOWN]), example)
