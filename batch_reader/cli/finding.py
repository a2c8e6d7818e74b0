"""What the reading commands do first: connect, and find the batch that was meant."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from batch_reader import environment
from batch_reader.service import (
    BatchFilter,
    BatchInfo,
    BatchReader,
    InvalidRequest,
    NotFound,
    Operator,
    Reads,
    Viewer,
    arguments,
    clipped,
)

_CANDIDATES_SHOWN = 10
_NAME = arguments.Words("the batch", verbatim=True)


def connect(viewer: Viewer | None = None) -> Reads:
    environment.set_up_django(environment.host_database_entry(), environment.reader_settings())
    return BatchReader().reads(viewer or Operator())


def find_batch(reads: Reads, name: str) -> BatchInfo:
    if not (text := _NAME.parse(name.strip())):
        raise NotFound
    for batch in reads.batches_by_id([text]):
        return batch
    total, found = reads.counted_batches(BatchFilter(text=text), limit=arguments.PAGE_SIZE.default)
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
