"""The typed fields with which a batch's page and its table open."""

from collections.abc import Sequence

from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.language.query import Query
from batch_reader.service.summary.report_fields import ReportField, report_fields
from batch_reader.service.table.matching import Matcher
from batch_reader.service.table.page import PageRequest, Table, page_of
from batch_reader.service.table.selection import select

MAX_LEADING_FIELDS = 5  # Each is looked for in every report.


def leading_fields(snapshot: Snapshot) -> tuple[ReportField, ...]:
    return leading_among(report_fields(snapshot))


def leading_among(fields: Sequence[ReportField]) -> tuple[ReportField, ...]:
    """The commonest. Among those, a scale such as low, medium and high comes first."""
    typed = [field for field in fields if field.column != field.name]
    return tuple(sorted(typed[:MAX_LEADING_FIELDS], key=lambda field: not field.ordered))


def tabulate_wider(snapshot: Snapshot, query: Query, wider: Query, request: PageRequest) -> Table:
    """The rows and notes of `query`, with the columns of `wider`.

    Columns that nobody asked for are read for one page only, so they cost no scan of the reports.
    """
    return page_of(Matcher(snapshot, wider), select(Matcher(snapshot, query)), request)
