"""What the reading commands do first: connect, and find the batch that was meant."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from batch_reader import environment
from batch_reader.service import BatchReader, InvalidRequest, NotFound, Operator, arguments
from batch_reader.service.catalog.batches import BatchFilter, counted_batches, get_batches
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.reports.shortening import clipped
from batch_reader.service.scopes import Viewer
from batch_reader.service.session import Session

_CANDIDATES_SHOWN = 10
_NAME = arguments.Words("the batch", verbatim=True)


def connect(viewer: Viewer | None = None) -> Session:
    environment.set_up_django(environment.host_database_entry(), environment.reader_settings())
    return BatchReader().session(viewer or Operator())


def find_batch(session: Session, name: str) -> BatchInfo:
    if not (text := _NAME.parse(name.strip())):
        raise NotFound
    for batch in session.read(get_batches, [text]):
        return batch
    total, found = session.read(
        counted_batches, BatchFilter(text=text), limit=arguments.PAGE_SIZE.default
    )
    whole_titles = [batch for batch in found if batch.title.casefold() == text.casefold()]
    if total == 1 or (len(whole_titles) == 1 and total == len(found)):
        return (whole_titles or found)[0]
    if not total:
        raise NotFound
    lines = [
        f"\n  {batch.id}  {batch.created_at:%Y-%m-%d}  {clipped(' '.join(batch.title.split()), 70)}"
        for batch in found[:_CANDIDATES_SHOWN]
    ]
    more = "\n  …" * (total > len(lines))
    raise InvalidRequest("the batch", f"named uniquely, and {total} match:{''.join(lines)}{more}")


@contextmanager
def progress(text: str, *, wanted: bool = True) -> Iterator[Callable[[str], None]]:
    """A line on standard error while work goes on, if that is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda text: None
        return
    from rich.console import Console

    with Console(stderr=True).status(text) as status:
        yield status.update
