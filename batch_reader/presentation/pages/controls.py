"""The form above an item list: what it offers, and what a submission means."""

from collections.abc import Iterable
from typing import Any

from django.http import QueryDict

from batch_reader.presentation.pages.view import IDENTIFYING, View
from batch_reader.service import arguments
from batch_reader.service.catalog.batches import BatchFilter, get_batches, list_batches
from batch_reader.service.columns.built_in import BUILT_IN
from batch_reader.service.db.batch_info import BatchInfo
from batch_reader.service.language.operators import OPERATORS
from batch_reader.service.session import Session
from batch_reader.service.summary.report_fields import report_fields

PARAMETERS = ("column", "operator", "value")  # Of a condition that is being added.

_BATCHES_OFFERED = 100
_FEW_VALUES = ("status", "acceptance", "stop_reason", "attempt", "model_name")


def submitted(view: View, query: QueryDict) -> dict[str, Any] | None:
    """The parameters of the view that the form asks for. None if it was not submitted."""
    if "operator" not in query:
        return None
    column, operator, value = (query.get(name, "").strip() for name in PARAMETERS)
    added = [f"{column or 'text'} {operator} {value or chr(34) * 2}"] if column or value else []
    where = [*view.parameters.get("where", ()), *added]
    return view.parameters | ({"where": where} if where else {})


class Controls:
    operators = tuple(operator.name for operator in OPERATORS)
    choices = (("Execution", arguments.STATUS), ("Acceptance", arguments.ACCEPTANCE))

    def __init__(self, session: Session, batch: BatchInfo, view: View) -> None:
        self.given = given = view.parameters
        fields = [field.name for field in session.read_batch(batch.id, report_fields)]
        theirs = []
        if baseline := given.get("baseline_batch_id"):
            theirs = [f"baseline.{name}" for name in ("status", "acceptance", *fields)]
        built_in = [column.name for column in BUILT_IN]
        totals = ["mean(total_tokens)", "mean(seconds)"] if view.group_by else []
        offered = {
            "Totals": totals,
            "From the reports": fields,
            "From the other batch": theirs,
            "Built in": [name for name in built_in if name not in IDENTIFYING],
        }
        chosen = (*given.get("columns", ()), *view.columns)
        listed = {name for names in offered.values() for name in names}
        offered["Yours"] = _unique(name for name in chosen if name not in listed)
        self.column_sets = [
            (label, [(name, name in chosen) for name in names])
            for label, names in offered.items()
            if names
        ]
        self.names = [*fields, *built_in, *theirs]
        self.group_by = ", ".join(view.group_by)
        self.groupings = _unique([*fields, *_FEW_VALUES, *theirs, *filter(None, [self.group_by])])
        own = BatchFilter(user_id=batch.user_id)
        others = session.read(list_batches, own, None, _BATCHES_OFFERED).batches
        if baseline and all(each.id != baseline for each in others):
            others += tuple(session.read(get_batches, [baseline]))
        self.baselines = [each for each in others if each.id != batch.id]
        where = given.get("where", ())
        self.conditions = [
            (text, view.url(where=[it for it in where if it != text])) for text in where
        ]
        self.changed_url = view.url(where=_unique([*where, "status != baseline.status"]))


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
