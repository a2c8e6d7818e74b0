"""What the reading commands share: their session, and a sign of progress."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from batch_reader import environment
from batch_reader.service import BatchReader, Operator
from batch_reader.service.scopes import Viewer
from batch_reader.service.session import Session


def connect(viewer: Viewer | None = None) -> Session:
    environment.set_up_django(environment.host_database_entry(), environment.reader_settings())
    return BatchReader().session(viewer or Operator())


@contextmanager
def progress(text: str, *, wanted: bool = True) -> Iterator[Callable[[str], None]]:
    """A line on standard error while work goes on, if that is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda text: None
        return
    from rich.console import Console

    with Console(stderr=True).status(text) as status:
        yield status.update
