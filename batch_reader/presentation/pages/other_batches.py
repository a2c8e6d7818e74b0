"""The batches with which one can be compared."""

from collections.abc import Iterable
from dataclasses import dataclass

from batch_reader.service.catalog.batches import BatchFilter, get_batches, list_batches
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.session import Session
from batch_reader.service.text.shortening import abridge

_BATCHES_OFFERED = 100
_TITLE_CHARS = 44
_KEPT_START_CHARS = 12
_KEPT_WORD_CHARS = 10  # Of the word in which two titles part.


@dataclass(frozen=True)
class OtherBatch:
    batch: BatchInfo
    short_title: str


def other_batches(
    session: Session, batch: BatchInfo, chosen: str | None = None
) -> list[OtherBatch]:
    """Lists the newest other batches of the same owner, and the chosen one however old."""
    own = BatchFilter(user_id=batch.user_id)
    found = list(session.read(list_batches, own, None, _BATCHES_OFFERED).batches)
    if chosen and all(each.id != chosen for each in found):
        found += session.read(get_batches, [chosen])
    titles = {batch.name, *(other.name for other in found)}
    return [OtherBatch(it, short_title(it.name, titles)) for it in found if it.id != batch.id]


def short_title(title: str, among: Iterable[str]) -> str:
    """Shortens a title. Reruns are titled alike, so this keeps the words that tell them apart."""
    if len(title) <= _TITLE_CHARS:
        return title
    shared = max((_shared_chars(title, it) for it in among if it != title), default=0)
    rest_chars = _TITLE_CHARS - _KEPT_START_CHARS - 1
    start = max(title.rfind(" ", 0, shared) + 1, shared - _KEPT_WORD_CHARS)
    if start <= _KEPT_START_CHARS:
        return abridge(title, _TITLE_CHARS)
    return f"{title[:_KEPT_START_CHARS]}…{abridge(title[start:], rest_chars)}"


def _shared_chars(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (ours, theirs) in pairs if ours != theirs), min(len(one), len(other)))
