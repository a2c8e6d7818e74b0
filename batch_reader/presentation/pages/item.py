"""One item, and the way back to the list that led to it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from django.http import QueryDict
from django.utils.safestring import SafeString

from batch_reader.presentation.markdown.marks import FIRST_MARK_ID, marked
from batch_reader.presentation.markdown.render import MAX_RENDERED_CHARS, Rendered, render_report
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.other_batches import OtherBatch, other_batches
from batch_reader.presentation.pages.view import PAGE_ROWS, PAGE_SECONDS, View
from batch_reader.service import arguments
from batch_reader.service.causes.examples import cause_of
from batch_reader.service.db.calls import patient
from batch_reader.service.errors import StillReading
from batch_reader.service.items.across_batches import runs_of_key
from batch_reader.service.items.detail import ItemDetail
from batch_reader.service.reports.passages import passage
from batch_reader.service.session import Session
from batch_reader.service.table.neighbours import Neighbours, neighbours_of

_ROW = arguments.Integer("row", 0, None, default=0)
_OTHER_RUNS_SHOWN = 3


def way_to(view: View, row: int) -> dict[str, Any]:
    """The parameters of an item's page. In a sorted list only its row says where a reader was."""
    return view.parameters | ({_ROW.name: row} if "sort" in view.parameters else {})


@dataclass(frozen=True, kw_only=True)
class Steps:
    list_url: str
    previous_url: str | None
    next_url: str | None
    place: Neighbours | None = None  # In a list that is more than the batch as it stands.


@dataclass(frozen=True)
class OtherRun:
    other: OtherBatch
    status: str
    url: str


@dataclass(frozen=True, kw_only=True)
class ItemPage:
    steps: Steps
    other_runs: list[OtherRun]
    report_url: str
    cause: str
    error: SafeString
    report: Rendered | None
    unmarked_passage: str  # One that the rendered report does not show, as in a link.

    rendered_chars = MAX_RENDERED_CHARS

    @classmethod
    def read(cls, session: Session, links: Links, item: ItemDetail, query: QueryDict) -> Self:
        view = View.of(session, item.batch_id, query)
        phrases, cause = view.query.phrases, cause_of(item.error or "")
        report = render_report(item.result, phrases) if item.result else None
        unmarked = passage(phrases, [item.result or ""]) if report and not report.has_a_mark else ""
        return cls(
            steps=_steps(session, links, item, view, _ROW.parse(query.get(_ROW.name))),
            other_runs=_other_runs(session, links, item, view.baseline_id),
            report_url=links.report(item.batch_id, item.position),
            cause=cause if cause != item.error else "",
            error=marked(item.error or "", phrases),
            report=report,
            unmarked_passage=marked(unmarked or "", phrases),
        )


def _steps(session: Session, links: Links, item: ItemDetail, view: View, was_at: int) -> Steps:
    place = None
    if view.parameters:
        with suppress(StillReading), patient(PAGE_SECONDS):
            place = session.read_batch(
                item.batch_id, neighbours_of, view.query, item.position, was_at
            )
    index, total = (place.index, place.total) if place else (item.position, item.batch.total_items)
    fragment = f"#{FIRST_MARK_ID}" if view.query.phrases else ""

    def url(position: int | None, row: int) -> str | None:
        if position is None:
            return None
        return links.item(item.batch_id, position, way_to(view, row)) + fragment

    offset = 0 if view.is_grouped else min(index, max(total - 1, 0)) // PAGE_ROWS * PAGE_ROWS
    following = index if place and not place.is_listed else index + 1
    return Steps(
        list_url=links.items(item.batch_id, view.changed(offset=offset).parameters),
        previous_url=url((place or item).previous_position, index - 1),
        next_url=url((place or item).next_position, following),
        place=place,
    )


def _other_runs(
    session: Session, links: Links, item: ItemDetail, baseline_id: str | None
) -> list[OtherRun]:
    """The same key in the batch that is compared with, and then in the owner's newest."""
    others = other_batches(session, item.batch, baseline_id)
    found = session.read(runs_of_key, item.item_key, [other.batch.id for other in others])
    runs = {run.batch_id: run for run in found}
    return [
        OtherRun(other, run.status, links.item(run.batch_id, run.position))
        for other in sorted(others, key=lambda other: other.batch.id != baseline_id)
        if (run := runs.get(other.batch.id))
    ][:_OTHER_RUNS_SHOWN]
