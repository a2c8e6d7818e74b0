"""Scope, then read. This is the service's front door: no adapter imports from behind it.

`__all__` is public. The other names are for our own adapters.
"""

from batch_reader.service import arguments as arguments
from batch_reader.service.batches import (
    BatchFilter as BatchFilter,
    BatchInfo as BatchInfo,
    BatchPage,
)
from batch_reader.service.db.calls import (
    aperform as aperform,
    for_a_request as for_a_request,
    perform as perform,
)
from batch_reader.service.db.connections import with_connection as with_connection
from batch_reader.service.documents.items import (
    PUBLIC_FIELDS as PUBLIC_FIELDS,
    ItemDetail as ItemDetail,
)
from batch_reader.service.documents.windows import Window
from batch_reader.service.errors import (
    Busy as Busy,
    InvalidRequest,
    NotFound,
    ReaderError,
    RestartRequired,
    Unavailable,
    unavailable as unavailable,
)
from batch_reader.service.queries.across_batches import (
    BatchNeeded as BatchNeeded,
    Place as Place,
    Stretch as Stretch,
)
from batch_reader.service.queries.columns import BUILT_IN as BUILT_IN
from batch_reader.service.queries.exports import Export as Export
from batch_reader.service.queries.field_names import ReportField as ReportField
from batch_reader.service.queries.listing import ItemRow as ItemRow
from batch_reader.service.queries.query import Query as Query, passage as passage
from batch_reader.service.queries.search import Match as Match
from batch_reader.service.queries.table import PageRequest as PageRequest, Table
from batch_reader.service.reader import BatchReader
from batch_reader.service.reads import Neighbours as Neighbours, Reads as Reads
from batch_reader.service.reports.blocks import unwrapped as unwrapped
from batch_reader.service.reports.phrases import Phrase as Phrase
from batch_reader.service.scopes import Operator, Owner, Scope, Viewer as Viewer
from batch_reader.service.summary.examples import (
    abridge as abridge,
    cause_of as cause_of,
    clipped as clipped,
)
from batch_reader.service.summary.groups import (
    CriterionGroup as CriterionGroup,
    ErrorGroup as ErrorGroup,
)
from batch_reader.service.summary.progress import Progress as Progress, Standing as Standing
from batch_reader.service.summary.summary import Summary
from batch_reader.service.summary.timeline import Period as Period

__all__ = [
    "BatchPage",
    "BatchReader",
    "InvalidRequest",
    "NotFound",
    "Operator",
    "Owner",
    "ReaderError",
    "RestartRequired",
    "Scope",
    "Summary",
    "Table",
    "Unavailable",
    "Window",
]
