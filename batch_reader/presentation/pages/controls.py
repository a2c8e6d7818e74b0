"""What the form above an item list shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from batch_reader.presentation.pages.offers import BUILT_IN_OFFERS, Offer, Offers
from batch_reader.presentation.pages.other_batches import OtherBatch
from batch_reader.presentation.pages.view import IDENTIFYING, View
from batch_reader.service import arguments
from batch_reader.service.language.operators import OPERATORS

_FEW_VALUES = ("status", "acceptance", "stop_reason", "attempt", "model_name")
_USUAL_TOTALS = ("mean(total_tokens)", "mean(seconds)")


@dataclass(frozen=True)
class Controls:
    view: View
    offers: Offers
    baselines: Sequence[OtherBatch]

    operators = tuple(operator.name for operator in OPERATORS)
    choices = (("Execution", arguments.STATUS), ("Acceptance", arguments.ACCEPTANCE))

    @property
    def _theirs(self) -> list[Offer]:
        return self.offers.of_the_baseline if self.view.baseline_id else []

    @property
    def ticked(self) -> tuple[str, ...]:
        view = self.view
        if not view.chosen:
            return self.offers.first_columns(compared=bool(view.baseline_id))
        return (*view.chosen, *view.columns)

    @property
    def column_sets(self) -> list[tuple[str, list[Offer]]]:
        offered = {
            "Totals": self._totals if self.view.group_by else [],
            "From the reports": self.offers.of_reports,
            "From the other batch": self._theirs,
            "Built in": [it for it in BUILT_IN_OFFERS.values() if it.column not in IDENTIFYING],
        }
        listed = {*IDENTIFYING, *(it.column for offers in offered.values() for it in offers)}
        offered["Yours"] = [Offer(it, it) for it in dict.fromkeys(self.ticked) if it not in listed]
        return [(legend, offers) for legend, offers in offered.items() if offers]

    @property
    def _totals(self) -> list[Offer]:
        of_reports = [
            Offer(f"{function}({field.name})", f"{function}({field.column})")
            for field in self.offers.fields
            if field.is_a_number
            for function in ("sum", "median")
        ]
        return [*of_reports, *(Offer(total, total) for total in _USUAL_TOTALS)]

    @property
    def labels(self) -> list[str]:
        offers = (*self.offers.of_reports, *BUILT_IN_OFFERS.values(), *self._theirs)
        return [offer.label for offer in offers]

    @property
    def group_by(self) -> str:
        return ", ".join(self.view.group_by)

    @property
    def groupings(self) -> list[Offer]:
        built_in = (BUILT_IN_OFFERS[name] for name in _FEW_VALUES)
        offers = [*self.offers.of_reports, *built_in, *self._theirs]
        if self.group_by and all(offer.column != self.group_by for offer in offers):
            offers.append(Offer(self.group_by, self.group_by))
        return offers

    @property
    def conditions(self) -> list[tuple[str, str]]:
        """Each with the link that removes it."""
        where = self.view.where
        return [(text, self.view.url(where=[it for it in where if it != text])) for text in where]
