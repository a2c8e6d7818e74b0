"""One item, and the way back to the list that led to it."""

from django.http import QueryDict

from batch_reader.presentation.markdown.marks import FIRST_MARK_ID, marked
from batch_reader.presentation.markdown.render import MAX_RENDERED_CHARS, render_report
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.view import PAGE_ROWS, View
from batch_reader.service.causes.examples import cause_of
from batch_reader.service.items.detail import ItemDetail
from batch_reader.service.reports.passages import passage
from batch_reader.service.session import Session
from batch_reader.service.table.neighbours import neighbours_of


class ItemPage:
    rendered_chars = MAX_RENDERED_CHARS

    def __init__(self, session: Session, links: Links, item: ItemDetail, query: QueryDict) -> None:
        view, batch_id = View.of(session, item.batch_id, query), item.batch_id
        phrases = view.query.phrases
        self.place = (
            session.read_batch(batch_id, neighbours_of, view.query, item.position)
            if view.parameters
            else None
        )
        steps, given = (self.place, view.parameters) if self.place else (item, {})
        fragment = f"#{FIRST_MARK_ID}" if phrases and self.place else ""
        self.previous_url, self.next_url = (
            None if position is None else links.item(batch_id, position, given) + fragment
            for position in (steps.previous_position, steps.next_position)
        )
        index = self.place.index if self.place else 0 if view.parameters else item.position
        offset = min(index, max(item.batch.total_items - 1, 0)) // PAGE_ROWS * PAGE_ROWS
        self.list_url = links.items(
            batch_id, view.parameters | ({"offset": offset} if offset else {})
        )
        self.report_url = links.report(batch_id, item.position)
        cause = cause_of(item.error or "")
        self.cause = cause if cause != item.error else ""
        self.error = marked(item.error or "", phrases)
        self.report = render_report(item.result, phrases) if item.result else None
        self.unmarked_passage = ""  # One that the rendered report does not show, as in a link.
        if self.report and not self.report.has_a_mark:
            self.unmarked_passage = marked(passage(phrases, [item.result or ""]) or "", phrases)
