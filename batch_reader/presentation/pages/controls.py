"""What the form above an item list shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from batch_reader.presentation.pages.other_batches import OtherBatch
from batch_reader.presentation.pages.view import IDENTIFYING, View, first_columns
from batch_reader.service import arguments
from batch_reader.service.query.built_in import BUILT_IN
from batch_reader.service.query.operators import OPERATORS
from batch_reader.service.summary.findings import Outline

_BUILT_IN = tuple(column.name for column in BUILT_IN)
_FEW_VALUES = ("status", "acceptance", "stop_reason", "attempt", "model_name")
_USUAL_TOTALS = ("mean(total_tokens)", "mean(seconds)")


@dataclass(frozen=True)
class Controls:
    view: View
    outline: Outline
    baselines: Sequence[OtherBatch]

    operators = tuple(operator.name for operator in OPERATORS)
    choices = (("Status", arguments.STATUS), ("Acceptance", arguments.ACCEPTANCE))

    @property
    def _ours(self) -> list[str]:
        return [field.column for field in self.outline.fields]

    @property
    def _theirs(self) -> list[str]:
        columns = ("status", "acceptance", *self._ours) if self.view.baseline_id else ()
        return [f"baseline.{column}" for column in columns]

    @property
    def ticked(self) -> tuple[str, ...]:
        view = self.view
        if not view.chosen:
            return first_columns(self.outline, compared=bool(view.baseline_id))
        return (*view.chosen, *view.columns)

    @property
    def column_sets(self) -> list[tuple[str, list[str]]]:
        numbers = [field.column for field in self.outline.fields if field.kind == "number"]
        totals = [f"{total}({name})" for name in numbers for total in ("sum", "mean", "median")]
        is_grouped = bool(self.view.group_by)
        offered = {
            "Totals": [*totals, *_USUAL_TOTALS] if is_grouped else [],
            "From the reports": self._ours,
            "As numbers": [] if is_grouped else [f"number({name})" for name in numbers],
            "From the other batch": self._theirs,
            "Built in": [name for name in _BUILT_IN if name not in IDENTIFYING],
        }
        listed = {*IDENTIFYING, *(name for names in offered.values() for name in names)}
        offered["Yours"] = [name for name in dict.fromkeys(self.ticked) if name not in listed]
        return [(legend, names) for legend, names in offered.items() if names]

    @property
    def names(self) -> list[str]:
        return [*self._ours, *_BUILT_IN, *self._theirs]

    @property
    def group_by(self) -> str:
        return ", ".join(self.view.group_by)

    @property
    def groupings(self) -> list[str]:
        offered = (*self._ours, *_FEW_VALUES, *self._theirs, self.group_by)
        return list(dict.fromkeys(filter(None, offered)))

    @property
    def conditions(self) -> list[tuple[str, str]]:
        """Each with the link that removes it."""
        where = self.view.where
        return [(text, self.view.url(where=[it for it in where if it != text])) for text in where]
