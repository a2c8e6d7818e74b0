"""A batch's own row."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.db import connections
from django.db.models import QuerySet

from batch_reader.service.db.compiled import Blank, CompiledQuery, batches_with_blanks
from batch_reader.service.db.visible import Visible
from batch_reader.service.scopes import identity_of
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


_FIELDS = tuple(field.name for field in fields(BatchInfo) if field.default is MISSING)
_COLUMNS = tuple(name.removeprefix("row_") for name in _FIELDS)


def infos_of(batches: "QuerySet[Batch]", start: int = 0, end: int | None = None) -> list[BatchInfo]:
    return [_info_of(row, batches.db) for row in batches.values_list(*_COLUMNS)[start:end]]


def get_batch(visible: Visible, batch_id: str) -> BatchInfo:
    identity = identity_of(visible.viewer)
    query = _query_of_one(visible.database, tuple(identity))
    params = query.params({"id": batch_id, **identity})
    with connections[visible.database].cursor() as cursor:
        cursor.execute(query.sql, params)
        return _info_of(query.converted(cursor.fetchone()), visible.database)


@lru_cache(maxsize=64)
def _query_of_one(database: str, identity: tuple[str, ...]) -> CompiledQuery:
    """Nearly every read starts with it, and a page makes several."""
    batches = batches_with_blanks(database, identity)
    return CompiledQuery(batches.filter(id=Blank("id")).values_list(*_COLUMNS))


def _info_of(row: Sequence[Any], database: str) -> BatchInfo:
    stored, settings = dict(zip(_FIELDS, row, strict=True)), connections[database].settings_dict
    return BatchInfo(
        **stored,
        gaps=settings.get(GAPS, {}).get(stored["id"]),
        is_a_file=GAPS in settings,
        has_times=stored["id"] not in settings.get(WITHOUT_TIMES, ()),
        is_a_table=stored["id"] in settings.get(TABLES, ()),
    )
