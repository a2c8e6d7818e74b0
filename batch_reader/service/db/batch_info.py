"""A batch's own row."""

from dataclasses import MISSING, dataclass, fields
from datetime import datetime
from typing import TYPE_CHECKING

from django.db import connections
from django.db.models import F, QuerySet

from batch_reader.service.db.visible import Visible
from batch_reader.service.errors import NotFound
from batches.statuses import FINISHED_BATCH

if TYPE_CHECKING:
    from batches.models import Batch

# In the `DATABASES` entry of loaded files: what each batch is known to lack, by its id.
GAPS = "GAPS"
# Also there: the ids of the batches whose files give no time.
WITHOUT_TIMES = "WITHOUT_TIMES"
TABLES = "TABLES"  # And those of the user's own tables.
ABOUT_THE_FILES = (GAPS, WITHOUT_TIMES, TABLES)


@dataclass(frozen=True, kw_only=True)
class BatchInfo:
    id: str
    user_id: str
    thread_id: str
    title: str
    subagent_type: str
    status: str
    total_items: int
    # For a file without times, these two only give it a place in the list.
    row_created_at: datetime
    row_updated_at: datetime
    completed_at: datetime | None
    gaps: str | None = None
    is_a_file: bool = False  # Its user and its thread are then made up.
    has_times: bool = True
    is_a_table: bool = False  # Its items are the rows of the user's own table, such as labels.

    @property
    def created_at(self) -> datetime | None:
        return self.row_created_at if self.has_times else None

    @property
    def updated_at(self) -> datetime | None:
        return self.row_updated_at if self.has_times else None

    @property
    def name(self) -> str:
        """For people, since a title may be blank."""
        return self.title.strip() or self.id

    @property
    def is_finished(self) -> bool:
        return self.status in FINISHED_BATCH


_TIMES = {"row_created_at": F("created_at"), "row_updated_at": F("updated_at")}
_COLUMNS = tuple(field.name for field in fields(BatchInfo) if field.default is MISSING)


def infos_of(batches: "QuerySet[Batch]", start: int = 0, end: int | None = None) -> list[BatchInfo]:
    database = connections[batches.db].settings_dict
    gaps, is_a_file = database.get(GAPS, {}), GAPS in database
    rows = batches.annotate(**_TIMES).values(*_COLUMNS)[start:end]
    without_times = database.get(WITHOUT_TIMES, ())
    return [
        BatchInfo(
            **row,
            gaps=gaps.get(row["id"]),
            is_a_file=is_a_file,
            has_times=row["id"] not in without_times,
            is_a_table=row["id"] in database.get(TABLES, ()),
        )
        for row in rows
    ]


def get_batch(visible: Visible, batch_id: str) -> BatchInfo:
    for batch in infos_of(visible.batches().filter(id=batch_id)):
        return batch
    raise NotFound
