"""A batch's items as a page: the form, the comparison and the table."""

from dataclasses import dataclass

from django.http import QueryDict

from batch_reader.presentation.pages.comparison import ComparisonPanel
from batch_reader.presentation.pages.controls import Controls
from batch_reader.presentation.pages.going_to import GO_TO, go_to
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.listing import Listing, read_listing
from batch_reader.presentation.pages.other_batches import other_batches
from batch_reader.presentation.pages.refusals import refusal_of
from batch_reader.presentation.pages.remarks import Remark, Way
from batch_reader.presentation.pages.submission import FORM_FIELDS, submitted, without_the_baseline
from batch_reader.presentation.pages.table_notes import warnings_of
from batch_reader.presentation.pages.view import ARGUMENTS, PAGE_SECONDS, View, first_columns
from batch_reader.service import InvalidRequest, NotFound, arguments
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.calls import patient
from batch_reader.service.errors import StillReading
from batch_reader.service.session import Session
from batch_reader.service.summary.changes import changes_since
from batch_reader.service.summary.findings import outline_of

PARAMETERS = (*(argument.name for argument in (*ARGUMENTS, GO_TO, arguments.OFFSET)), *FORM_FIELDS)


@dataclass
class ItemList:
    view: View
    controls: Controls
    problems: list[Remark]
    listing: Listing | None = None  # None where the view was refused, or is still being read.
    comparison: ComparisonPanel | None = None
    reading: StillReading | None = None

    @property
    def warnings(self) -> list[Remark]:
        return list(warnings_of(self.view))

    @property
    def without_comparing_url(self) -> str:
        return without_the_baseline(self.view).url()


def item_list(session: Session, links: Links, batch: BatchInfo, query: QueryDict) -> ItemList | str:
    """Or else the URL to which the request leads."""
    view = View.of(session, batch.id, query)
    offset = arguments.OFFSET.parse(query.get("offset"))
    destination = go_to(session, links, batch.id, view, offset, query)
    if isinstance(destination, str):
        return destination
    outline = session.read_batch(batch.id, outline_of)
    if asked := submitted(view, outline, query):
        return links.items(batch.id, asked.parameters)
    controls = Controls(view, outline, other_batches(session, batch, view.baseline_id))
    page = ItemList(view, controls, problems=[destination] if destination else [])
    try:
        with patient(PAGE_SECONDS):
            first = first_columns(outline, compared=bool(view.baseline_id))
            page.listing = read_listing(session, links, batch.id, view, first, offset)
            if view.baseline_id:
                changes = session.read_batch(batch.id, changes_since, view.baseline_id)
                page.comparison = ComparisonPanel(changes, batch, links)
    except StillReading as progress:
        page.reading = progress
    except InvalidRequest as error:
        page.problems.append(refusal_of(view, error))
    except NotFound:
        if not view.baseline_id:
            raise
        way = Way("Stop comparing", page.without_comparing_url)
        page.problems.append(Remark("The batch to compare with does not exist.", [way]))
    return page
