"""A field of dates."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self

from batch_reader.service.reports.entries import Place
from batch_reader.service.values import bounds
from batch_reader.service.values.kind import Test
from batch_reader.service.values.mentions import Mention
from batch_reader.service.values.stored import Times


@dataclass(frozen=True)
class Days(Times):
    is_checked = True
    unfit_note = "not_dates"

    day_comes_first: bool | None = None  # None unless the batch shows one order, and only one.

    @classmethod
    def of(cls, mentions: Mapping[Mention, int]) -> Self:
        days = (mention.day for mention in mentions if mention.day)
        orders = {bool(day.day_first) for day in days if not (day.day_first and day.month_first)}
        return cls(orders.pop() if len(orders) == 1 else None)

    def read(self, mention: Mention) -> datetime | None:
        day = mention.day
        if day is None or (not day.leads and mention.where.place >= Place.PART_OF_A_HEADING):
            return None
        if day.day_first is None or day.month_first is None or day.day_first == day.month_first:
            return day.day_first or day.month_first
        if self.day_comes_first is None:
            return None
        return day.day_first if self.day_comes_first else day.month_first

    def keys(self, value: datetime) -> Iterable[tuple[Hashable, Any]]:
        return [(value.date(), value.date())]

    def shown(self, value: datetime, mention: Mention) -> date:
        return value.date()

    def equal_to(self, literal: str) -> Test | None:
        return super().equal_to(literal) if bounds.span_of(literal) else None
