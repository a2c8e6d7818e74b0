"""The columns that a batch's form offers, under the page's words for them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from batch_reader.presentation.headings import BUILT_IN_LABELS, as_written, then
from batch_reader.presentation.pages.view import View
from batch_reader.service.columns.built_in import BUILT_IN
from batch_reader.service.language.conditions import renamed
from batch_reader.service.session import Session
from batch_reader.service.summary.leading_fields import leading_among
from batch_reader.service.summary.report_fields import ReportField, report_fields

_COMPARED_AT_FIRST = 2  # Fields, each of which takes two columns.


class Offer(NamedTuple):
    label: str
    column: str  # As the language spells it.

    @property
    def theirs(self) -> "Offer":
        return Offer(then(self.label), f"baseline.{self.column}")


BUILT_IN_OFFERS = {
    it.name: Offer(BUILT_IN_LABELS.get(it.name, it.name), it.name) for it in BUILT_IN
}


@dataclass(frozen=True)
class Offers:
    fields: tuple[ReportField, ...]

    @classmethod
    def of(cls, session: Session, batch_id: str) -> Self:
        return cls(session.read_batch(batch_id, report_fields))

    @cached_property
    def of_reports(self) -> list[Offer]:
        best = [Offer(field.name, field.column) for field in self.fields]
        typed = [field.name for field in self.fields if field.column != field.name]
        return [*best, *(Offer(as_written(name), name) for name in typed)]

    @cached_property
    def of_the_baseline(self) -> list[Offer]:
        outcomes = (BUILT_IN_OFFERS["status"], BUILT_IN_OFFERS["acceptance"])
        return [offer.theirs for offer in (*outcomes, *self.of_reports)]

    @cached_property
    def columns_by_label(self) -> dict[str, str]:
        """The labels are in lower case. A name of the reports' own beats a word of the page."""
        offers = (*BUILT_IN_OFFERS.values(), *self.of_the_baseline, *self.of_reports)
        return {offer.label.casefold(): offer.column for offer in offers}

    def first_columns(self, *, compared: bool) -> tuple[str, ...]:
        """What the table shows until the reader chooses."""
        columns = [field.column for field in leading_among(self.fields)]
        if not compared:
            return tuple(columns)
        ours = columns[:_COMPARED_AT_FIRST]
        return (*(f"baseline.{column}" for column in ("status", *ours)), *ours)

    def understood(self, view: View) -> View:
        """With the language's names in place of words that only the page has, such as Execution."""
        return view.changed(
            where=tuple(renamed(condition, self._column) for condition in view.where),
            columns=self._columns(view.chosen),
            group_by=self._columns(view.group_by),
        )

    def _columns(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self._column, names))

    def _column(self, name: str) -> str:
        if any(name.casefold() == field.name.casefold() for field in self.fields):
            return name
        return self.columns_by_label.get(name.casefold(), name)
