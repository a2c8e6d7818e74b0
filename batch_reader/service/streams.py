"""Many rows from one statement: one snapshot, in flat memory."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connections, transaction
from django.db.models import QuerySet

ROWS_PER_FETCH = 500  # Enough to hide the round trip; these rows never hold a report.


@contextmanager
def stream(rows: QuerySet[Any, Any], per_fetch: int = ROWS_PER_FETCH) -> Iterator[Iterator[Any]]:
    """The tuples of a `values_list`, as the driver gives them: JSON is still text."""
    connection = connections[rows.db]
    try:
        sql, params = rows.query.get_compiler(rows.db).as_sql()
    except EmptyResultSet:
        yield iter(())
        return
    with ExitStack() as stack:
        if connection.vendor == "postgresql":
            # PgBouncer keeps a server-side cursor only as long as its transaction.
            stack.enter_context(transaction.atomic(rows.db))
        cursor = stack.enter_context(connection.chunked_cursor())
        cursor.execute(sql, params)
        yield chain.from_iterable(iter(lambda: cursor.fetchmany(per_fetch), []))
