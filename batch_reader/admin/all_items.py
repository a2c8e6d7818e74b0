"""The item list before a batch is chosen."""

from django.http import QueryDict

from batch_reader.admin.base import session
from batch_reader.presentation.pages.batch_list import SEARCH
from batch_reader.presentation.pages.paging import here_with
from batch_reader.presentation.pages.previews import FETCHED_CHARS
from batch_reader.presentation.pages.view import ARGUMENTS
from batch_reader.service import arguments
from batch_reader.service.items.across_batches import (
    BatchNeeded,
    ItemAddress,
    Stretch,
    across_batches,
)

AFTER_BATCH = arguments.Token("after_batch", "a batch id")

_CHOOSE_A_BATCH = "Choose a batch first: paste its id, or start from the batch's page."


class AllItems:
    statuses = arguments.STATUS

    def __init__(self, query: QueryDict) -> None:
        cursor = (AFTER_BATCH, arguments.AFTER_POSITION)
        given = arguments.from_a_url((*ARGUMENTS, *cursor), query)
        after_batch, position = (given.pop(each.name) for each in cursor)
        text = given[SEARCH.name] = (given[SEARCH.name] or "").strip()
        after = ItemAddress(after_batch, position) if after_batch else None
        self.given, self.problem = given, ""
        try:
            if any(value for name, value in given.items() if name not in (SEARCH.name, "status")):
                raise BatchNeeded
            stretch = session.read(across_batches, text, given["status"], after, FETCHED_CHARS)
        except BatchNeeded:
            stretch = Stretch((), None)
            self.problem = f"This filter is too costly across all batches. {_CHOOSE_A_BATCH}"
        if text and not stretch.items and not self.problem:
            self.problem = f"No item has this id or key, and words need a batch. {_CHOOSE_A_BATCH}"
        self.items = stretch.items
        self.first_url = after and here_with(given)
        self.next_url = (place := stretch.resume_after) and here_with(
            given, after_batch=place.batch_id, after_position=str(place.position)
        )
