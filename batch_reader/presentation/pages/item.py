"""One item, and the way back to the list that led to it."""

from dataclasses import dataclass
from typing import Self

from django.http import QueryDict
from django.utils.safestring import SafeString

from batch_reader.presentation.markdown.marks import FIRST_MARK_ID, Hits, marked
from batch_reader.presentation.markdown.render import Rendered, render_report
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.other_batches import OtherBatch, other_batches
from batch_reader.presentation.pages.view import PAGE_ROWS, PAGE_SECONDS, ROW, View
from batch_reader.service import InvalidRequest, NotFound
from batch_reader.service.causes.problems import cause_of
from batch_reader.service.db.calls import patient
from batch_reader.service.errors import StillReading
from batch_reader.service.items.across_batches import statuses_of_key
from batch_reader.service.items.detail import ItemDetail
from batch_reader.service.session import Session
from batch_reader.service.table.neighbours import Neighbours, neighbours_of
from batch_reader.service.text.passages import passage
from batches.excerpts import Excerpt
from batches.statuses import ItemStatus

_OTHER_RUNS_SHOWN = 3


@dataclass(frozen=True, kw_only=True)
class Steps:
    list_url: str
    previous_url: str | None
    next_url: str | None
    place: Neighbours | None = None  # Only in a list that is filtered, sorted or compared.
    has_lost_its_list: bool = False


@dataclass(frozen=True)
class ShownExcerpt:
    excerpt: Excerpt
    anchor: str
    label: str  # What the report calls it, such as 1.


@dataclass(frozen=True, kw_only=True)
class ItemPage:
    steps: Steps
    other_runs: list[tuple[OtherBatch, int, str]]  # With the key's position and status there.
    cause: str
    error: SafeString
    report: Rendered | None
    excerpts: list[ShownExcerpt]
    hits: Hits
    unmarked_passage: str  # One that the rendered report does not show, as in a link.
    figures_may_be_earlier: bool  # Its model, tokens and stop reason may be an earlier attempt's.

    @classmethod
    def read(cls, session: Session, links: Links, item: ItemDetail, query: QueryDict) -> Self:
        view = View.of(session, item.batch_id, query)
        phrases, hits = view.query.phrases, Hits()
        cause = cause_of(item.error or "")
        error = marked(item.error or "", phrases, hits)
        # Numbered, since a stored id is untrusted.
        anchors = {each.address: f"excerpt-{n}" for n, each in enumerate(item.excerpts, 1)}
        report = render_report(item.result or "", phrases, hits, anchors) if item.has_text else None
        labels = report.anchor_labels if report else {}
        unmarked = None if hits.count else passage(phrases, [item.result or ""])
        return cls(
            steps=_steps(session, links, item, view, ROW.parse(query.get(ROW.name))),
            other_runs=_other_runs(session, item, view.baseline_id),
            cause=cause if cause != item.error else "",
            error=error,
            report=report,
            excerpts=[
                ShownExcerpt(each, anchors[each.address], labels.get(each.address, ""))
                for each in item.excerpts
            ],
            hits=hits,
            unmarked_passage=marked(unmarked or "", phrases),
            figures_may_be_earlier=_may_have_earlier_figures(item),
        )


def _may_have_earlier_figures(item: ItemDetail) -> bool:
    if item.result or item.status == ItemStatus.SUCCEEDED:
        return False
    return not item.batch.is_a_file or item.attempt != 1


def _steps(session: Session, links: Links, item: ItemDetail, view: View, was_at: int) -> Steps:
    place, is_lost = None, False
    if view.parameters:
        try:
            with patient(PAGE_SECONDS):
                place = session.read_batch(
                    item.batch_id, neighbours_of, view.query, item.position, was_at
                )
        except (StillReading, InvalidRequest, NotFound):  # A cause or a baseline may be gone.
            is_lost = True
    index, total = (place.index, place.total) if place else (item.position, item.batch.total_items)
    to_the_hit = f"#{FIRST_MARK_ID}" if view.query.phrases else ""

    def url(position: int | None, row: int) -> str | None:
        if position is None:
            return None
        return view.item_url(links, item.batch_id, position, row) + to_the_hit

    offset = 0 if view.is_grouped else min(index, max(total - 1, 0)) // PAGE_ROWS * PAGE_ROWS
    following = index if place and not place.is_listed else index + 1
    return Steps(
        list_url=links.items(item.batch_id, view.changed(offset=offset).parameters),
        previous_url=url((place or item).previous_position, index - 1),
        next_url=url((place or item).next_position, following),
        place=place,
        has_lost_its_list=is_lost,
    )


def _other_runs(
    session: Session, item: ItemDetail, baseline_id: str | None
) -> list[tuple[OtherBatch, int, str]]:
    """Finds the same key in the batch that is compared with, and then in the owner's newest."""
    others = other_batches(session, item.batch, baseline_id)
    others.sort(key=lambda other: other.batch.id != baseline_id)
    found = session.read(statuses_of_key, item.item_key, [other.batch.id for other in others])
    runs = [(other, *found[other.batch.id]) for other in others if other.batch.id in found]
    return runs[:_OTHER_RUNS_SHOWN]
