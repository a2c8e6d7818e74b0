"""What a summary is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from batch_reader.service import arguments
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.query.aggregates import is_a_total
from batch_reader.service.query.columns import Column, Namer


@dataclass(frozen=True)
class SummaryRequest:
    fields: tuple[Column, ...] = ()  # These lead, in place of those that the summary would find.
    baseline_batch_id: str | None = None
    against: str | None = None  # The baseline's column, where its name is not the first field's.

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        names, baseline, against = arguments.parse_all(arguments.SUMMARY, given).values()
        if against and not baseline:
            raise InvalidRequest(arguments.BASELINE.name, "given, since against is")
        namer = Namer(has_baseline=True)
        fields = tuple(dict.fromkeys(namer.counted(name, "fields") for name in names))
        if any(map(is_a_total, names)) or any(column.in_baseline for column in fields):
            raise InvalidRequest("fields", "columns of this batch, such as Risk or number(Cost)")
        return cls(fields, baseline, against)
