"""What the form above an item list asks for, once it is sent."""

from contextlib import suppress

from django.http import QueryDict

from batch_reader.presentation.headings import labels_of
from batch_reader.presentation.pages.offers import Offers
from batch_reader.presentation.pages.view import View
from batch_reader.service import InvalidRequest
from batch_reader.service.language.naming import names_the_baseline
from batch_reader.service.language.query import Query

NEW_CONDITION = ("column", "operator", "value")
WAS_COMPARED = "compared"
PARAMETERS = (*NEW_CONDITION, WAS_COMPARED)

_NO_COLUMNS = ("item_key",)  # Every row has it anyway. With none, the first columns would return.


def submitted(view: View, offers: Offers, query: QueryDict) -> View | None:
    """None if the form was not sent."""
    if "operator" not in query:
        return None
    column, operator, value = (query.get(name, "").strip() for name in NEW_CONDITION)
    added = [_condition(view, offers, column, operator, value)] if column or value else []
    if set(view.chosen) == set(offers.first_columns(compared=WAS_COMPARED in query)):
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


def _condition(view: View, offers: Offers, name: str, operator: str, value: str) -> str:
    """A heading stands for its column, unless only the report's own text can meet the test."""
    test = f"{operator} {value}" if value else f'{operator} ""'
    if not name:
        return f"text {test}"
    columns = dict(offers.columns_by_label)
    with suppress(InvalidRequest):
        shown = zip(labels_of(view.query), view.query.spellings, strict=True)
        columns |= {label.casefold(): column for label, column in shown}
    condition = f"{columns.get(name.casefold(), name)} {test}"
    is_a_search = operator[:1].isalpha()
    is_a_field = any(name.casefold() == field.name.casefold() for field in offers.fields)
    if is_a_field and (is_a_search or not _is_valid(condition)):
        return f"{name} {test}"
    return condition


def _is_valid(condition: str) -> bool:
    try:
        Query.parse({"where": [condition]})
    except InvalidRequest:
        return False
    return True
