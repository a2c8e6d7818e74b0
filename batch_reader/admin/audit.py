"""Who looked at whose items."""

import logging

from django.http import HttpRequest

from batch_reader.service.db.batch_info import BatchInfo

logger = logging.getLogger("batch_reader.audit")


def record(request: HttpRequest, deed: str, batch: BatchInfo) -> None:
    # %r, so that a line break in a name cannot forge an entry.
    who = request.user.get_username()
    logger.info("%r %s of batch %r, owner %r", who, deed, batch.id, batch.user_id)
