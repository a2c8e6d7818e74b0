"""The batch that a person means by a part of its id or title."""

from batch_reader.service import arguments
from batch_reader.service.catalog.batches import BatchFilter, counted_batches, get_batches
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.db.visible import Visible
from batch_reader.service.errors import InvalidRequest, NotFound
from batch_reader.service.text.shortening import clipped
from batches.stored import is_storable

_CANDIDATES_SHOWN = 10
_TITLE_CHARS = 70


def find_batch(visible: Visible, name: str) -> BatchInfo:
    """Its id wins, and then its whole title."""
    text = name.strip()
    if not text or len(text) > arguments.MAX_SEARCH_CHARS or not is_storable(text):
        raise NotFound
    for batch in get_batches(visible, [text]):
        return batch
    only = BatchFilter(text=text)
    titles = only.apply(visible).values_list("id", "title")
    whole = [batch_id for batch_id, title in titles if title.strip().casefold() == text.casefold()]
    if whole:
        total, found = len(whole), get_batches(visible, whole[:_CANDIDATES_SHOWN])
    else:
        total, found = counted_batches(visible, only, limit=_CANDIDATES_SHOWN)
    if not total:
        raise NotFound
    if total == 1:
        return found[0]
    lines = list(map(_as_a_line, found))
    listed = "\n".join(lines if total == len(lines) else [*lines, "  …"])
    raise InvalidRequest("the batch", f"named uniquely, and {total} match:\n{listed}")


def _as_a_line(batch: BatchInfo) -> str:
    day = f"{batch.created_at:%Y-%m-%d}  " if batch.created_at else ""
    return f"  {batch.id}  {day}{clipped(' '.join(batch.title.split()), _TITLE_CHARS)}"
