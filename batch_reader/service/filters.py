"""Which items a listing, a search or an export is about."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from django.db.models import QuerySet

from batch_reader.service import arguments
from batch_reader.service.catalogue import get_batch, require_status
from batch_reader.service.findings import evidence_columns, examine, is_in_group
from batch_reader.service.scopes import Visible
from batch_reader.service.streams import ROWS_PER_FETCH, stream

if TYPE_CHECKING:
    from batches.models import BatchItem

FILTER_ARGUMENTS = (arguments.STATUS, arguments.ACCEPTANCE, arguments.TRUNCATED, arguments.GROUP)


@dataclass(frozen=True, kw_only=True)
class ItemFilter:
    status: str | None = None
    acceptance: str | None = None
    truncated: str | None = None
    group: str | None = None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        return cls(**{each.name: each.parse(given.get(each.name)) for each in FILTER_ARGUMENTS})

    def as_query(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if value}

    def narrow(self, visible: Visible, batch_id: str, after: int) -> "QuerySet[BatchItem]":
        """Apply what SQL can decide. The rest needs the verdict parsed: see `scan`."""
        items = visible.items(batch_id)
        if self.status:
            if self.status not in arguments.STATUS.values:
                get_batch(visible, batch_id)
                require_status(arguments.STATUS, self.status, items)
            items = items.filter(status=self.status)
        if self.truncated:
            items = items.filter(result_truncated=self.truncated == "true")
        return items.filter(position__gt=after)

    @property
    def needs_evidence(self) -> bool:
        return bool(self.acceptance or self.group)

    @contextmanager
    def scan(
        self, items: "QuerySet[BatchItem]", *columns: Any, per_fetch: int = ROWS_PER_FETCH
    ) -> Iterator[Iterator[tuple[bool, Any]]]:
        """Stream `columns` of narrowed items, each with whether the whole filter admits it."""
        extra = ("item_key", *evidence_columns()) if self.needs_evidence else ()
        width = len(columns)
        with stream(items.values_list(*columns, *extra), per_fetch) as rows:
            yield ((not extra or self._admits(*row[width:]), row[:width]) for row in rows)

    def _admits(self, item_key: str, *evidence: Any) -> bool:
        outcome, findings = examine(*evidence)
        if self.acceptance and outcome != self.acceptance:
            return False
        return not self.group or is_in_group(self.group, findings, item_key)


EVERY_ITEM = ItemFilter()
