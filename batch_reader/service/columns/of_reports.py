"""Columns that a query makes: a report's field, a typed column, and the baseline's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import Column
from batch_reader.service.columns.kinds import DAY, NUMBER, TEXT, Kind, Ranks, as_text
from batch_reader.service.db.calls import checkpoint
from batch_reader.service.reports.choices import Choices
from batch_reader.service.reports.dates import leading_date
from batch_reader.service.reports.fields import Field, Report
from batch_reader.service.reports.names import Name


@dataclass(frozen=True, eq=False)
class Reading:
    """What a typed column reads out of a text."""

    kind: Kind
    read: Callable[[str], Any]
    starts: Callable[[str], bool]  # Whether a text starts with such a value.


def _starts_with_a_number(text: str) -> bool:
    amount = TEXT.amount(text)
    return amount is not None and not amount.in_prose


AS_A_NUMBER = Reading(NUMBER, TEXT.number, _starts_with_a_number)
AS_A_DATE = Reading(
    DAY,
    lambda text: (moment := TEXT.moment(text)) and moment.date(),
    lambda text: leading_date(TEXT.line(text)) is not None,
)


def as_a_choice(choices: Choices) -> Reading:
    leading = lru_cache(maxsize=256)(choices.leading)

    def read(text: str) -> str | None:
        return leading(TEXT.line(text))

    return Reading(Ranks(choices), read, lambda text: read(text) is not None)


def field_column(
    heading: str, names: Sequence[Name], reading: Reading | None, *, in_baseline: bool
) -> Column:
    """The text that a report gives one of these names."""

    def find(report: Report | None) -> Field | bool | None:
        if report is None:
            return None
        checkpoint()  # One hostile report can take longer than a thousand usual ones.
        field = report.find_typed(names, reading.starts) if reading else report.find(names)
        return field or False

    found = Column(heading, TEXT, (built_in.PARSED,), find)
    if in_baseline:
        found = of_the_baseline(heading, found)
    return Column(heading, TEXT, (found,), lambda it: it.value if it else None, found=found)


def typed_column(heading: str, inner: Column, reading: Reading) -> Column:
    text = Column(heading, TEXT, (inner,), lambda value: as_text(value) or None)
    return Column(
        heading,
        reading.kind,
        (text,),
        lambda value: None if value is None else reading.read(value),
        found=inner.found,
        read_from=text,
    )


def of_the_baseline(heading: str, inner: Column) -> Column:
    return Column(heading, inner.kind, (built_in.ITEM_KEY,), in_baseline=inner)


def first_with_a_value(heading: str, columns: Sequence[Column]) -> Column:
    def first(*values: Any) -> str | None:
        return next(filter(None, map(as_text, values)), None)

    return Column(heading, TEXT, tuple(columns), first)
