"""What the form above an item list asks for, once it is sent."""

from django.http import QueryDict

from batch_reader.presentation.pages.view import View, first_columns
from batch_reader.service.query.columns import names_the_baseline
from batch_reader.service.query.spelling import as_value
from batch_reader.service.summary.findings import Outline

NEW_CONDITION = ("column", "operator", "value")
WAS_COMPARED = "compared"
FORM_FIELDS = (*NEW_CONDITION, WAS_COMPARED)

_NO_COLUMNS = ("item_key",)  # Every row has it anyway. With none, the first columns would return.


def submitted(view: View, outline: Outline, query: QueryDict) -> View | None:
    """None if the form was not sent."""
    if "operator" not in query:
        return None
    column, operator, value = (query.get(name, "").strip() for name in NEW_CONDITION)
    if not column:  # Nobody means a report that is equal to a word.
        operator = {"=": "contains", "!=": "not contains"}.get(operator, operator)
    added = [f"{column or 'text'} {operator} {value or as_value('')}"] if column or value else []
    if set(view.chosen) == set(first_columns(outline, compared=WAS_COMPARED in query)):
        view = view.changed(columns=None)
    elif not view.chosen and not view.is_grouped:
        view = view.changed(columns=_NO_COLUMNS)
    if WAS_COMPARED in query and not view.baseline_id:
        view = without_the_baseline(view)
    return view.changed(where=(*view.where, *added))


def without_the_baseline(view: View) -> View:
    """And without all that needs one."""
    lists = {"where": view.where, "columns": view.chosen, "group_by": view.group_by}
    kept = {name: [it for it in lists[name] if not names_the_baseline(it)] for name in lists}
    sort = view.parameters.get("sort", "")
    return view.changed(
        **kept, sort=None if names_the_baseline(sort) else sort, baseline_batch_id=None
    )
