"""The tools for a process that is not a Django project: importing this sets Django up.

It is a guest there. It runs no query and raises nothing on import, since an exception would
cost DeerFlow all of its tools, and it leaves the time zone and logging alone. Where
`BATCH_READER_DATABASE_URL` names exports, the import loads them.
"""

import logging
import os

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from batch_reader import environment
from batch_reader.service import BatchReader, Operator, Owner, Scope
from batch_reader.tools import (
    GUIDANCE,
    BatchReaderToolkit,
    list_batch_items,
    list_batches,
    read_batch_result,
    search_batch_results,
    summarize_batch,
    tabulate_batch,
)

__all__ = [
    "GUIDANCE",
    "BatchReader",
    "BatchReaderToolkit",
    "Operator",
    "Owner",
    "Scope",
    "list_batch_items",
    "list_batches",
    "read_batch_result",
    "search_batch_results",
    "summarize_batch",
    "tabulate_batch",
]


def _set_up() -> None:
    awaits_project = "DJANGO_SETTINGS_MODULE" in os.environ
    if settings.configured or (awaits_project and not environment.variable("DATABASE_URL")):
        return  # A Django project after all, whose settings apply.
    try:
        host, reader = environment.host_database_entry(), environment.reader_settings()
    except ImproperlyConfigured as error:
        logging.getLogger("batch_reader").error("The batch tools are unavailable. %s", error)
        environment.set_up_django(None, {})
    else:
        environment.set_up_django(host, reader)


_set_up()
