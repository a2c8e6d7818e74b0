"""Who looked at whose items."""

import logging

from django.http import HttpRequest

from batch_reader.service.db.batch_info import BatchInfo

logger = logging.getLogger("batch_reader.audit")
_to_stderr = logging.StreamHandler()
_to_stderr.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s %(message)s"))


def record(request: HttpRequest, deed: str, batch: BatchInfo) -> None:
    _make_heard()
    # %r, so that a line break in a name cannot forge an entry.
    who = request.user.get_username()
    logger.info("%r %s of batch %r, owner %r", who, deed, batch.id, batch.user_id)


def _make_heard() -> None:
    """Django's default logging drops INFO. Unless a project takes ours, it goes to stderr."""
    if logger.level == logging.NOTSET:
        logger.setLevel(logging.INFO)
    ancestor: logging.Logger | None = logger
    while ancestor:
        if any(handler.level <= logging.INFO for handler in ancestor.handlers):
            return
        ancestor = ancestor.parent if ancestor.propagate else None
    logger.addHandler(_to_stderr)
